"""What workers are asked to do. `evaluate`, `submit`, `train`, `predict` and `check` share it."""

import pickle
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Floats, Integers
from ..files import shareable
from ..plugin.contract import blaming
from ..plugin.examples import Examples, freeze
from ..running import watching
from ..running.packing import pack, unpack
from ..spare_core import spare_core
from .assembly import assemble
from .batch_leaks import PROBES, require_independent_predictions
from .file_leaks import FitFiles, files_of_this_fit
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
    probe: bool = False
    """Whether to make sure that a prediction does not depend on its batch."""
    has_spare_core: bool = False
    first_fit_began: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Outcome:
    probabilities: Floats
    """Of all batches, end to end."""
    validation_probabilities: Floats
    chosen: dict[str, str]
    curves: dict[str, list[float]]
    seconds: float
    saved: Saved | None
    files: FitFiles


def _items(learner: Learner, cascades: Sequence[Cascade], alone: bool) -> list[Any]:
    if alone:
        return [learner.featurize([cascade])[0] for cascade in cascades]
    return learner.featurize(cascades)


def featurize(
    model: AnyModel, cascades: Sequence[Cascade], alone: bool, outlined: Sequence[int]
) -> tuple[bytes, list[Any]]:
    """The packed items, and outlines of some. `alone` gives each cascade a call of its own."""
    learner = assemble(model)
    items = _items(learner, cascades, alone)
    packed = _packed(learner, items)
    with blaming(learner.name, "comparing what featurize returned"):
        return packed, [outline(items[row]) for row in outlined]


def fit_and_predict(model: AnyModel, fit: Fit, *features: bytes | mmap) -> Outcome:
    with spare_core(fit.has_spare_core):
        return _fit_and_predict(model, fit, features)


def _fit_and_predict(model: AnyModel, fit: Fit, features: Sequence[bytes | mmap]) -> Outcome:
    began, learner = time.time(), assemble(model)
    # Each job has its own objects, and writes to a copy of any array. So nothing that one fold
    # does to an item reaches the next.
    items = _unpacked(learner, features)
    train, validation = (
        Examples(tuple(items[row] for row in side.rows), side.labels, side.groups)
        for side in (fit.train, fit.validation)
    )
    validation_again, *batches = _untouched(learner, items, fit)
    probes = _packed(learner, train.items[:PROBES]) if fit.probe else None
    start = time.perf_counter()
    fitted = learner.fit(train, validation, fit.classes, fit.seed)
    on_validation = learner.predict(fitted, validation_again)
    saved = learner.save(fitted) if fit.save else None
    # A copy, as predicting may yet change what the state holds, such as a generator.
    saved = pickle.loads(pickle.dumps(saved))
    on_batches = [learner.predict(fitted, batch) for batch in batches]
    seconds = time.perf_counter() - start
    if probes:
        require_independent_predictions(learner, fitted, lambda: _unpacked(learner, [probes]))
    files = files_of_this_fit(learner.name, fit.first_fit_began, began)
    probabilities = np.concatenate(on_batches)
    return Outcome(
        probabilities, on_validation, fitted.chosen, fitted.curves, seconds, saved, files
    )


def _untouched(learner: Learner, items: Sequence[Any], fit: Fit) -> list[list[Any]]:
    """The items of the validation part and of each batch, as `featurize` made them.

    A hook may scale its items in place, so those that an earlier one is given are copied.
    """
    is_given = np.zeros(len(items), bool)
    is_given[fit.train.rows] = is_given[fit.validation.rows] = True
    batches = []
    for rows in fit.validation.rows, *fit.batches:
        batch = [items[row] for row in rows]
        if is_given[rows].any():
            batch = _unpacked(learner, [_packed(learner, batch)])
        is_given[rows] = True
        batches.append(batch)
    return batches


def predict(
    model: AnyModel, saved: Saved, batches: Sequence[Sequence[Cascade]], alone: bool
) -> list[Floats]:
    """The probabilities of each batch, as if it were the first since the state was loaded."""
    learner, state = assemble(model), pickle.dumps(saved)
    features = [_packed(learner, _items(learner, batch, alone)) for batch in batches]
    return [learner.predict(pickle.loads(state), _unpacked(learner, [each])) for each in features]


def debut(
    model: AnyModel, cascades: Sequence[Cascade], fit: Fit, *features: bytes | mmap
) -> tuple[Floats, list[str]]:
    """As a worker's first job: the probabilities of a fit that nothing came before, and what the
    plugin reads as it loads, fits, predicts and featurizes."""
    began = time.time()
    watching.watch_files()
    with watching.variables_read() as variables:
        probabilities = fit_and_predict(model, fit, *features).probabilities
        featurize(model, cascades, False, ())
    own = files_of_this_fit(model.plugin.name, fit.first_fit_began, began).restored
    # A file that it creates, like a database in memory, has no time yet.
    read = (each.path for each in watching.opened if each.reads and each.modified)
    found = [f"the file {shareable(path)}" for path in read if path not in own]
    found += (f"the variable {name}" for name in variables)
    return probabilities, list(dict.fromkeys(found))


def _packed(learner: Learner, items: Sequence[Any]) -> bytes:
    with blaming(learner.name, "pickling what featurize returned"):
        return pack(items)


def _unpacked(learner: Learner, features: Sequence[bytes | mmap]) -> list[Any]:
    with blaming(learner.name, "unpickling what featurize returned"):
        items = [item for part in features for item in unpack(part)]
    freeze(items)
    return items
