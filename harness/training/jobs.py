"""What workers are asked to do. `evaluate`, `submit`, `train`, `predict` and `check` share it."""

import pickle
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Floats, Integers
from ..plugin.contract import blaming
from ..plugin.examples import Examples, freeze
from .assembly import assemble, pickle_items
from .model import AnyModel
from .outline import outline
from .state import Learner, Saved


@dataclass(frozen=True)
class Side:
    """Rows of the features, with their labels and groups."""

    rows: Integers
    labels: Integers
    groups: Integers


@dataclass(frozen=True)
class Fit:
    """Holds no label of a test row."""

    classes: tuple[str, ...]
    seed: int
    train: Side
    validation: Side
    batches: Sequence[Integers]
    """The rows of each call of `predict`."""
    save: bool = False


@dataclass(frozen=True)
class Outcome:
    probabilities: Floats
    """Of all batches, end to end."""
    validation_probabilities: Floats
    chosen: dict[str, str]
    curves: dict[str, list[float]]
    seconds: float
    saved: Saved | None


def _items(learner: Learner, cascades: Sequence[Cascade], alone: bool) -> list[Any]:
    if alone:
        return [learner.featurize([cascade])[0] for cascade in cascades]
    return learner.featurize(cascades)


def featurize(
    model: AnyModel, cascades: Sequence[Cascade], alone: bool, outlined: Sequence[int]
) -> tuple[bytes, list[Any]]:
    """The pickled items, and outlines of some. `alone` gives each cascade a call of its own."""
    learner = assemble(model)
    items = _items(learner, cascades, alone)
    pickled = pickle_items(learner.name, items)
    with blaming(learner.name, "comparing what featurize returned"):
        return pickled, [outline(items[row]) for row in outlined]


def fit_and_predict(model: AnyModel, fit: Fit, *features: bytes) -> Outcome:
    learner = assemble(model)
    # Each job has its own copy, so nothing that one fold does to an item reaches the next.
    items = _unpickled(learner, features)
    train, validation = (
        Examples(tuple(items[row] for row in side.rows), side.labels, side.groups)
        for side in (fit.train, fit.validation)
    )
    start = time.perf_counter()
    fitted = learner.fit(train, validation, fit.classes, fit.seed)
    on_validation = learner.predict(fitted, validation.items)
    on_batches = [learner.predict(fitted, [items[row] for row in rows]) for rows in fit.batches]
    return Outcome(
        np.concatenate([np.empty((0, len(fit.classes))), *on_batches]),
        on_validation,
        fitted.chosen,
        fitted.curves,
        time.perf_counter() - start,
        learner.save(fitted) if fit.save else None,
    )


def predict(
    model: AnyModel, saved: Saved, batches: Sequence[Sequence[Cascade]], alone: bool
) -> Any:
    """The probabilities of each batch."""
    learner = assemble(model)
    features = [pickle_items(learner.name, _items(learner, batch, alone)) for batch in batches]
    return [learner.predict(saved, _unpickled(learner, [each])) for each in features]


def _unpickled(learner: Learner, features: Sequence[bytes]) -> list[Any]:
    with blaming(learner.name, "unpickling what featurize returned"):
        items = [item for part in features for item in pickle.loads(part)]
    freeze(items)
    return items
