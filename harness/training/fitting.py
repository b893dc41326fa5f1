"""Starting the fit of a fold, and turning its outcome into a decision rule."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Integers, seen_digest
from ..mediaeval.tasks import Task
from ..running.backend import Bulk
from ..running.serving import Reply
from ..splits.folds import Fold
from .decision import Rule, fit_rule
from .jobs import Fit, Outcome, Side, fit_and_predict
from .runner import ModelRunner

_POSTS_PER_BATCH = 1_000_000
_CASCADES_PER_BATCH = 20_000


def plan_fit(task: Task, fold: Fold, batches: Sequence[Integers], **options: Any) -> Fit:
    # Fresh numbers, so that gaps between them tell nothing of the test part.
    groups = np.unique(fold.groups[fold.labelled], return_inverse=True)[1]
    train = Side(fold.train, task.labels[fold.train], groups[: len(fold.train)])
    validation = Side(fold.validation, task.labels[fold.validation], groups[len(fold.train) :])
    return Fit(task.classes, fold.seed, train, validation, batches, **options)


def start_fit(run: ModelRunner, fit: Fit, *features: Bulk, fresh: bool = False) -> Future[Reply]:
    return run.start(fit_and_predict, fit, bulk=features, trains=True, fresh=fresh)


def rule_of(outcome: Outcome, decision: str, task: Task, fold: Fold) -> Rule:
    labels = task.labels[fold.train], task.labels[fold.validation]
    return fit_rule(decision, *labels, outcome.validation_probabilities)


def batches_of(cascades: Sequence[Cascade]) -> list[Integers]:
    """New cascades reach a plugin in batches that fit in memory, and in an order that says nothing
    about their ids. Rounding can depend on the batch, so all commands use the same ones."""
    digests = list(map(seen_digest, cascades))
    order = np.array(sorted(range(len(cascades)), key=digests.__getitem__), np.int64)
    return [order[rows] for rows in consecutive_batches([cascades[row] for row in order])]


def consecutive_batches(cascades: Sequence[Cascade]) -> list[Integers]:
    sizes = np.array([cascade.size for cascade in cascades])
    load = sizes / _POSTS_PER_BATCH + 1 / _CASCADES_PER_BATCH
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(np.floor(load.cumsum()))) + 1)
