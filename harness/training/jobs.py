"""Fit on one part, predict another: the one path that `evaluate` and `submit` both take."""

import pickle
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np

from ..data.cascade import Cascade, Floats, Integers
from ..errors import CascadeError, HarnessError, InputError
from ..mediaeval.tasks import Task
from ..plugin.contract import blaming
from ..plugin.examples import Examples, freeze
from ..running.backend import Backend
from ..splits.folds import Fold
from .decision import Rule, fit_rule
from .model import Learner, pickle_items

# Seeding and thread limits are process-wide, and a Dask worker may run jobs in several threads.
_ONE_JOB_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class _Job:
    """Holds no label of a test row."""

    learner: Learner
    classes: tuple[str, ...]
    fold: Fold
    labels: tuple[Integers, Integers]
    groups: tuple[Integers, Integers]


@dataclass(frozen=True)
class Outcome:
    probabilities: Floats
    validation_probabilities: Floats
    chosen: dict[str, Any]
    curves: dict[str, list[float]]
    seconds: float

    def rule(self, name: str, task: Task, fold: Fold) -> Rule:
        labels = task.labels[fold.train], task.labels[fold.validation]
        return fit_rule(name, *labels, self.validation_probabilities)


def featurize(learner: Learner, ids: Sequence[str], cascades: Sequence[Cascade]) -> list[Any]:
    try:
        return learner.featurize(cascades)
    except CascadeError as error:
        named = (key for key, c in zip(ids, cascades, strict=True) if c is error.cascade)
        where = f"cascade {next(named, 'of its own making')}"
        raise InputError(f"plugin {learner.plugin.name}: {where}: {error}") from None


def train_folds(
    backend: Backend,
    learner: Learner,
    items: Sequence[Any],
    task: Task,
    groups: Integers,
    folds: Sequence[Fold],
    keep: Callable[[Fold, Outcome], None],
) -> None:
    """Hand each outcome to `keep` as it arrives, then raise the first failure, if any."""
    jobs = []
    for fold in folds:
        labels = task.labels[fold.train], task.labels[fold.validation]
        # Fresh numbers, so that gaps between them tell nothing of the test part.
        numbers = np.unique(groups[np.r_[fold.train, fold.validation]], return_inverse=True)[1]
        parts = numbers[: len(fold.train)], numbers[len(fold.train) :]
        jobs.append(pickled(learner, _Job(learner, task.classes, fold, labels, parts)))
    failures = []
    for index, outcome in backend.run(_run, jobs, pickle_items(learner.plugin.name, items)):
        if isinstance(outcome, HarnessError):
            failures.append(type(outcome)(f"{learner.plugin.name}, {folds[index].name}: {outcome}"))
        else:
            keep(folds[index], outcome)
    if failures:
        raise failures[0]


def pickled(learner: Learner, value: object) -> bytes:
    with blaming(learner.plugin.name, "pickling"):
        return bytes(cloudpickle.dumps(value))


def _run(pickled_job: bytes, features: bytes) -> Outcome:
    from threadpoolctl import threadpool_limits

    with _ONE_JOB_AT_A_TIME:
        job: _Job = pickle.loads(pickled_job)
        # Each job has its own copy, so nothing that one fold does to an item reaches the next.
        items = pickle.loads(features)
        freeze(items)
        fold, learner = job.fold, job.learner
        train, validation = (
            Examples(tuple(items[row] for row in rows), labels, groups)
            for rows, labels, groups in zip(
                (fold.train, fold.validation), job.labels, job.groups, strict=True
            )
        )
        start = time.perf_counter()
        # One thread everywhere, so that sums, and so predictions, do not depend on the workers.
        with threadpool_limits(1):
            fitted = learner.fit(train, validation, job.classes, fold.seed)
            on_validation = learner.predict(fitted, validation.items)
            on_test = learner.predict(fitted, [items[row] for row in fold.test])
        seconds = time.perf_counter() - start
        return Outcome(on_test, on_validation, fitted.chosen, fitted.curves, seconds)
