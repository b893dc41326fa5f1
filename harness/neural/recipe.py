"""The training recipe: scaled inputs, shuffled batches, rate cuts and early stopping."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..data.cascade import Floats, Integers
from ..features import Named
from ..plugin.examples import Examples
from .graphs import Singles
from .inputs import Inputs
from .scaling import Scaler
from .settings import TrainingParams

if TYPE_CHECKING:
    from .engine import Engine

Collate = Callable[[Sequence[Any], Singles, Singles], Any]


class _Scaled(NamedTuple):
    """An item with its inputs scaled, which training does once and not in every epoch."""

    item: Any
    rows: Singles
    context: Singles


@dataclass(frozen=True)
class Network:
    """`build(*arguments)` makes a Keras model that maps a batch to logits.

    Each item has `inputs`. `collate(items, rows, context)` is given those as two scaled tables,
    and returns the batch: a named tuple of arrays.
    """

    build: Callable[..., Any]
    arguments: tuple[Any, ...]
    collate: Collate
    params: TrainingParams
    scalers: Mapping[str, Scaler] = field(default_factory=dict)
    """One for each field of `Inputs`."""
    weights: Mapping[str, Any] = field(default_factory=dict)

    def fit(
        self, train: Examples, validation: Examples, seed: int, log: Callable[..., object]
    ) -> Network:
        """A copy holding the weights that had the best validation loss, or else their `average`.

        Early stopping also ends training if `log` returns true.
        """
        params = self.params
        scalers = {
            name: Scaler.fit(_inputs(train.items, name), params.scale) for name in Inputs._fields
        }
        scaled = replace(self, scalers=scalers)
        engine = scaled._engine(train.items)
        engine.restart(seed)
        ready = scaled._scaled(train.items)
        held_out = list(scaled._batches(validation.items))
        shuffler = np.random.default_rng(seed)
        plateau = Plateau(params, params.learning_rate)
        later = _Mean()
        for epoch in range(params.epochs):
            order = shuffler.permutation(len(train))
            loss = scaled._epoch(engine, ready, train.labels, order, plateau.rate)
            scores = engine.log_probabilities(held_out)
            validation_loss = -scores[np.arange(len(validation)), validation.labels].mean()
            if not np.isfinite(loss + validation_loss):
                raise FloatingPointError("the loss diverged; try a lower learning_rate")
            is_beaten = log(loss=loss, validation_loss=validation_loss)
            if params.average:
                if epoch >= params.epochs // 2:
                    later.add(engine.weights())
            elif plateau.improved(validation_loss):
                best = engine.weights()
            if plateau.exhausted or (is_beaten and not params.average):
                break
        return replace(scaled, weights=later.weights if params.average else best)

    def predict(self, items: Sequence[Any]) -> Floats:
        engine = self._engine(items)
        engine.set_weights(self.weights)
        return np.exp(engine.log_probabilities(self._batches(items)))

    def save(self) -> dict[str, Any]:
        """What was learned, as plain data."""
        return {
            "arguments": self.arguments,
            "scalers": {name: asdict(scaler) for name, scaler in self.scalers.items()},
            "weights": dict(self.weights),
        }

    @classmethod
    def load(
        cls,
        build: Callable[..., Any],
        collate: Collate,
        params: TrainingParams,
        saved: dict[str, Any],
    ) -> Network:
        scalers = {name: Scaler.load(scaler) for name, scaler in saved["scalers"].items()}
        return cls(build, tuple(saved["arguments"]), collate, params, scalers, saved["weights"])

    def _engine(self, items: Sequence[Any]) -> Engine:
        from .engine import shared_engine

        sample = next(self._batches(items[:1]))
        return shared_engine(self.build, self.arguments, sample, self.params.decay)

    def _scaled(self, items: Sequence[Any]) -> list[_Scaled]:
        rows, context = (self.scalers[name](_inputs(items, name)) for name in Inputs._fields)
        return list(map(_Scaled, items, rows, context))

    def _batch(self, members: Iterable[_Scaled]) -> Any:
        items, rows, context = zip(*members, strict=True)
        return self.collate(items, np.concatenate(rows), np.concatenate(context))

    def _batches(self, items: Sequence[Any]) -> Iterator[Any]:
        for start in range(0, len(items), self.params.batch_size):
            yield self._batch(self._scaled(items[start : start + self.params.batch_size]))

    def _epoch(
        self, engine: Engine, ready: list[_Scaled], labels: Integers, order: Integers, rate: float
    ) -> float:
        total = 0.0
        for start in range(0, len(order), self.params.batch_size):
            chosen = order[start : start + self.params.batch_size]
            batch = self._batch(ready[row] for row in chosen.tolist())
            total += len(chosen) * engine.step(batch, labels[chosen], rate)
        return total / len(order)


def _inputs(items: Sequence[Any], name: str) -> list[Named]:
    return [getattr(item.inputs, name) for item in items]


@dataclass
class _Mean:
    weights: dict[str, Singles] = field(default_factory=dict)
    count: int = 0

    def add(self, weights: Mapping[str, Singles]) -> None:
        self.count += 1
        for name, weight in weights.items():
            mean = self.weights.setdefault(name, np.zeros_like(weight))
            mean += (weight - mean) / self.count


@dataclass
class Plateau:
    """Follows the validation loss, to cut the rate and to stop."""

    params: TrainingParams
    rate: float
    best: float = math.inf
    stalled: int = 0

    def improved(self, loss: float) -> bool:
        if loss < self.best:
            self.best, self.stalled = loss, 0
            return True
        self.stalled += 1
        if self.stalled % self.params.rate_patience == 0:
            self.rate = min(self.rate, max(self.rate * self.params.rate_cut, self.params.min_rate))
        return False

    @property
    def exhausted(self) -> bool:
        return self.stalled >= max(1, self.params.patience)
