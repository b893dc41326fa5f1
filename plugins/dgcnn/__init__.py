"""The paper's deep graph convolutional neural network, with SortPooling."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

import harness
from harness import neural

from .leaves import Merged, batch_merged, merge_leaves

# Fits share a traced network, but each starts it afresh from its own seed.
STATELESS = True
SELF_CONTAINED = True

# The second Conv1D needs five rows after pooling has halved them.
SMALLEST_K = 10
# The dense layer has 2,048 weights for each node that is kept.
LARGEST_DEFAULT_K = 10_000


class FeatureParams(neural.GraphInputs):
    normalisation: Literal["symmetric", "row"] = harness.Field(
        "row", description="How the adjacency matrix is normalised."
    )


class Params(neural.TrainingParams, FeatureParams):
    batch_size: int = harness.Field(256, ge=1, description="Cascades per training step.")
    dropout: float = harness.Field(0.2, ge=0, lt=1, description="Dropout after the dense layer.")
    k: int | None = harness.Field(
        None,
        ge=SMALLEST_K,
        description="Nodes that SortPooling keeps; by default, the 40th percentile of sizes.",
    )


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[Merged]:
    return list(map(merge_leaves, neural.graph_items(cascades, params)))


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    seed: int,
    log: Callable[..., None],
) -> neural.Network:
    from .network import DGCNN

    sizes = [len(item.stand_ins) for item in train.items]
    k = params.k or int(np.clip(np.percentile(sizes, 40), SMALLEST_K, LARGEST_DEFAULT_K))
    network = neural.Network(DGCNN, (len(classes), k, params.dropout), batch_merged, params)
    return network.fit(train, validation, seed, log)


@harness.hookimpl
def predict(state: neural.Network, items: Sequence[Merged]) -> np.ndarray:
    return state.predict(items)


@harness.hookimpl
def save(state: neural.Network) -> dict[str, Any]:
    return state.save()


@harness.hookimpl
def load(saved: dict[str, Any], params: Params) -> neural.Network:
    from .network import DGCNN

    return neural.Network.load(DGCNN, batch_merged, params, saved)
