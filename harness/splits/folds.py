"""From a splitter's division of the rows to a fold that can be trained on."""

from dataclasses import dataclass

import numpy as np

from ..data.cascade import Integers
from ..errors import InputError
from ..mediaeval.tasks import Task
from ..spec import Spec
from .assignment import Split, derive_seed, hold_out_validation, subsample
from .splitters import Division, Metadata

_FEWEST_INNER_GROUPS = 3
_VALIDATION_SLACK = 0.1


@dataclass(frozen=True)
class Fold:
    """Row numbers, each part in a shuffled order."""

    name: str
    repeat: int
    train: Integers
    validation: Integers
    test: Integers
    groups: Integers
    """For every row: what a plugin must keep together if it splits its training data."""
    seed: int

    @property
    def labelled(self) -> Integers:
        return np.r_[self.train, self.validation]


def plan_fold(
    name: str,
    repeat: int,
    division: Division,
    task: Task,
    metadata: Metadata,
    spec: Spec,
    seed: int,
) -> Fold:
    labels, train, validation = task.labels, division.train, division.validation
    if absent := set(range(len(task.classes))) - set(labels[train].tolist()):
        raise InputError(
            f"{name} would have no training cascade of class {task.classes[min(absent)]}; "
            "choose another split, or leave the class out with --classes"
        )
    if spec.train_size < 1:
        train = train[subsample(labels[train], spec.train_size, derive_seed(seed, 0, 0))]
    if not len(validation):
        train, validation = _with_validation(train, labels, metadata, spec.validation, seed)
    can_be_split = len(np.unique(metadata.groups[train])) >= _FEWEST_INNER_GROUPS
    shuffled = np.random.default_rng(seed).permutation
    return Fold(
        name,
        repeat,
        shuffled(train),
        shuffled(validation),
        shuffled(division.test),
        metadata.groups if can_be_split else metadata.twins,
        seed,
    )


def _with_validation(
    rows: Integers, labels: Integers, metadata: Metadata, share: float, seed: int
) -> Split:
    """Whole groups if that costs little more than the share, and no class is left without."""
    own = labels[rows]
    train, held = hold_out_validation(own, metadata.groups[rows], seed, share)
    classes = len(np.unique(own))
    lacks_a_class = min(len(np.unique(own[train])), len(np.unique(own[held]))) < classes
    if lacks_a_class or len(held) > (share + _VALIDATION_SLACK) * len(rows):
        train, held = hold_out_validation(own, metadata.twins[rows], seed, share)
    if not len(held) or len(np.unique(own[train])) < classes:
        raise InputError("too few independent cascades to keep any for validation")
    return rows[train], rows[held]
