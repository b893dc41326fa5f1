"""The folds of an evaluation. They depend on the data, task, split and seed alone."""

from dataclasses import dataclass

import numpy as np

from ..data.cascade import Integers
from ..errors import InputError
from ..mediaeval.tasks import Task
from .assignment import assign_folds, derive_seed, hold_out_validation

MAX_REPEATS = 100


@dataclass(frozen=True)
class Fold:
    """Row numbers, each part in a shuffled order."""

    name: str
    train: Integers
    validation: Integers
    test: Integers
    seed: int


def require_valid_protocol(task: Task, folds: int, repeats: int, seed: int) -> None:
    if folds < 2 or not 1 <= repeats <= MAX_REPEATS or seed < 0:
        raise InputError(
            f"use at least 2 folds, 1 to {MAX_REPEATS} repeats and a seed of at least 0 "
            f"(given: {folds}, {repeats} and {seed})"
        )
    for name, count in zip(task.classes, np.bincount(task.labels), strict=True):
        if count < folds:
            raise InputError(
                f"class {name} has {count} cascades, too few for {folds} folds; "
                "use fewer folds or more data"
            )


def plan_folds(task: Task, groups: Integers, folds: int, repeats: int, seed: int) -> list[Fold]:
    """Every fold of the first repeat, then of the second, and so on."""
    planned = []
    for repeat in range(repeats):
        fold_of = assign_folds(task.labels, groups, folds, derive_seed(seed, repeat))
        for fold in range(folds):
            name = f"fold {fold + 1}" + (f" of repeat {repeat + 1}" if repeats > 1 else "")
            rest, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
            planned.append(
                plan_fold(name, task, groups, rest, test, derive_seed(seed, repeat, fold))
            )
    return planned


def plan_fold(
    name: str, task: Task, groups: Integers, labelled: Integers, test: Integers, seed: int
) -> Fold:
    if not len(test):
        raise InputError(f"{name} would be empty, as the groups are few or uneven; use fewer folds")
    train, validation = hold_out_validation(task.labels[labelled], groups[labelled], seed)
    train, validation = labelled[train], labelled[validation]
    if absent := set(range(len(task.classes))) - set(task.labels[train].tolist()):
        raise InputError(
            f"{name} would have no training cascade of class {task.classes[min(absent)]}, "
            "which lies in too few groups"
        )
    shuffled = np.random.default_rng(seed).permutation
    return Fold(name, shuffled(train), shuffled(validation), shuffled(test), seed)
