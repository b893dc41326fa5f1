"""What a PyTorch Geometric plugin needs besides its network and its training loop.

Nothing else in the harness imports this module, so PyTorch stays optional.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import torch
from torch_geometric.data import Batch, Data

from .data.cascade import Cascade, Floats
from .errors import InputError
from .features.context import chosen_inputs, node_context
from .features.named import (
    GRAPH,
    PROFILES,
    TIMES,
    Named,
    cascade_features,
    column_name,
    node_features,
    numbered_columns,
)
from .neural.scaling import Scaler
from .plugin.examples import Examples

__all__ = ["Classifier", "get_weights", "set_weights", "to_data"]

Build = Callable[[int, int], torch.nn.Module]

_BUILT_IN = (
    (GRAPH, "is_source"),
    (GRAPH, "out_degree"),
    (GRAPH, "in_degree"),
    (TIMES, "time"),
    (PROFILES, "friends"),
    (PROFILES, "followers"),
)
_GRAPHS_PER_BATCH = 64


@dataclass(frozen=True)
class _Columns:
    """PyG would take a bare tuple for an edge attribute, in a graph with as many edges."""

    names: tuple[str, ...]


def to_data(
    cascade: Cascade,
    *,
    built_in: bool | None = None,
    time: bool | None = None,
    profile: bool | None = None,
) -> Data:
    """Unscaled `x` with NaN for missing values, the names of its `columns`, and `edge_index`.

    By default, the built-in columns are there only if the cascade has no node features.
    `time` and `profile` choose among them, as in `node_context`; insisting on one brings them in.
    """
    own, shared = node_features(cascade), cascade_features(cascade)
    if built_in is None:
        built_in = bool(time or profile or not own)
    if not (built_in or own or shared.columns):
        raise InputError("it needs features of the data's own; name some with --features")
    names: tuple[str, ...] = ()
    tables = []
    if built_in:
        sources = chosen_inputs(cascade, time, profile)
        names = tuple(column_name(source, name) for source, name in _BUILT_IN if source in sources)
        degrees = (np.bincount(ends, minlength=cascade.size) for ends in cascade.edges.T)
        is_source = np.arange(cascade.size) == 0
        tables = [is_source, *degrees, node_context(cascade, time=time, profile=profile)]
    widths = tuple((source, table.shape[1]) for source, table in own.items())
    repeated = np.tile(shared.values, (cascade.size, 1))
    return Data(
        x=torch.from_numpy(np.column_stack([*tables, *own.values(), repeated]).astype(np.float32)),
        edge_index=torch.from_numpy(cascade.edges.T.astype(np.int64, order="C")),
        columns=_Columns(numbered_columns(names, widths) + shared.columns),
    )


def get_weights(network: torch.nn.Module) -> dict[str, np.ndarray]:
    """A copy of the parameters and buffers, as plain arrays."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def set_weights(network: torch.nn.Module, weights: Mapping[str, np.ndarray]) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


@dataclass(frozen=True)
class Classifier:
    """A network on its device, with the scaling of its inputs.

    `build(inputs, classes)` is given the width of `x` and the number of classes. The network that
    it returns maps a `Batch` to a row of logits, or of log-probabilities, per graph.
    """

    network: torch.nn.Module
    _scaler: Scaler
    _class_count: int

    @classmethod
    def create(cls, build: Build, train: Examples, classes: Sequence[str]) -> Self:
        """Learns the scaling from `train`. The network is not trained yet."""
        scaler = Scaler.fit([_named(item) for item in train.items], scale=True)
        return cls._built(build, scaler, len(classes))

    @classmethod
    def load(cls, build: Build, saved: dict[str, Any]) -> Self:
        classifier = cls._built(build, Scaler.load(saved["scaler"]), saved["classes"])
        set_weights(classifier.network, saved["weights"])
        return classifier

    @classmethod
    def _built(cls, build: Build, scaler: Scaler, class_count: int) -> Self:
        network = build(len(scaler.columns.own), class_count)
        return cls(network.to(_device()), scaler, class_count)

    @property
    def device(self) -> torch.device:
        return _device()

    def graphs(self, examples: Examples) -> list[Data]:
        """Copies of the items for a `DataLoader`, with `x` scaled and the label as `y`."""
        graphs = [self._scaled(item) for item in examples.items]
        for graph, label in zip(graphs, examples.labels, strict=True):
            graph.y = torch.tensor([int(label)])
        return graphs

    def loss(self, examples: Examples) -> float:
        """The mean cross-entropy, for early stopping."""
        scores = self._log_probabilities(examples.items)
        return float(-scores[np.arange(len(scores)), examples.labels].mean())

    def predict(self, items: Sequence[Data]) -> Floats:
        return np.exp(self._log_probabilities(items))

    def save(self) -> dict[str, Any]:
        return {
            "scaler": asdict(self._scaler),
            "classes": self._class_count,
            "weights": get_weights(self.network),
        }

    def _scaled(self, item: Data) -> Data:
        graph = copy(item)
        graph.x = torch.from_numpy(self._scaler([_named(item)])[0])
        del graph.columns
        return graph

    @torch.no_grad()
    def _log_probabilities(self, items: Sequence[Data]) -> Floats:
        modes = {module: module.training for module in self.network.modules()}
        self.network.eval()
        rows = []
        for start in range(0, len(items), _GRAPHS_PER_BATCH):
            graphs = [self._scaled(item) for item in items[start : start + _GRAPHS_PER_BATCH]]
            logits = self.network(Batch.from_data_list(graphs).to(self.device))
            rows.append(logits.cpu().double().log_softmax(dim=1).numpy())
        # A training loop that asks for the validation loss must not lose its dropout.
        for module, training in modes.items():
            module.training = training
        return np.vstack(rows)


def _device() -> torch.device:
    """A worker sees a GPU only if its plugin declares that it can use one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _named(item: Data) -> Named:
    """An `x` that the plugin made or widened itself counts as one feature of the user's."""
    values = item.x.numpy(force=True).reshape(len(item.x), -1)
    columns, width = getattr(item, "columns", None), values.shape[1]
    if isinstance(columns, _Columns) and len(columns.names) == width:
        return Named(columns.names, values)
    return Named(numbered_columns((), ((f"an x of {width} columns", width),)), values)
