"""Which cascades are related, and so must stay on one side of a split."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Floats, Integers, twin_digest
from ..data.dataset import Dataset
from ..data.pruning import DAY
from ..data.readers.labels import read_groups
from ..errors import InputError, some
from ..mediaeval.tasks import Task

_FIRST_MONDAY = 4 * DAY
_FEWEST_PERIODS = 3
_LARGEST_PERIOD = 0.6


@dataclass(frozen=True)
class Relation:
    split: str
    """The `--split` that keeps these together."""
    keys: Sequence[Hashable]
    """One per labelled cascade, equal for related ones. None is related to no other."""
    note: str = ""

    @property
    def noun(self) -> str:
        return {"stratified": "duplicate", "week": "calendar week"}.get(self.split, self.split)


def relation(dataset: Dataset, task: Task, split: str | None, groups: Any) -> Relation:
    """What the user names, or else whatever the data says."""
    if groups is not None:
        return Relation("group", _given_groups(dataset, groups))
    if split == "stratified":
        return Relation(split, [None] * len(dataset.ids))
    if split == "author":
        if not dataset.has_authors:
            raise InputError(f"--split author needs authors, and {dataset.name} names none")
        return Relation(split, [int(cascade.accounts[0]) for cascade in dataset.cascades])
    if split in ("group", "event"):
        if dataset.events is None:
            raise InputError(
                f"{dataset.name} names no events; give --groups FILE, of cascade,group rows"
            )
        return _events(dataset)
    if split in ("week", "day"):
        if dataset.starts is None:
            raise InputError(f"--split {split} needs dates, and {dataset.name} has none")
        return _periods(dataset, split)
    return _default(dataset, task)


def _default(dataset: Dataset, task: Task) -> Relation:
    if len(set(dataset.events or ()) - {""}) > 1:
        return _events(dataset)
    if dataset.starts is None:
        return Relation("stratified", [None] * len(dataset.ids))
    if _can_be_folds(weeks := _periods(dataset, "week"), task):
        return weeks
    note = (
        "The dates are too bunched for folds of whole {}, so the score may not hold for later ones."
    )
    if _can_be_folds(days := _periods(dataset, "day"), task):
        return replace(days, note=note.format("weeks"))
    return Relation("stratified", [None] * len(dataset.ids), note.format("weeks or days"))


def _events(dataset: Dataset) -> Relation:
    """A cascade that is in no event goes with the others of its week, if it has a date."""
    weeks = [None] * len(dataset.ids) if dataset.starts is None else _periods(dataset, "week").keys
    pairs = zip(dataset.events or (), weeks, strict=True)
    return Relation("event", [event or week for event, week in pairs])


def _periods(dataset: Dataset, name: str) -> Relation:
    assert dataset.starts is not None
    numbers = (dataset.starts - _FIRST_MONDAY) // (7 * DAY if name == "week" else DAY)
    return Relation(name, [None if np.isnan(each) else int(each) for each in numbers])


def _can_be_folds(periods: Relation, task: Task) -> bool:
    groups = _numbered(periods.keys)
    sizes = np.unique(groups, return_counts=True)[1]
    return (
        len(sizes) >= _FEWEST_PERIODS
        and sizes.max() <= _LARGEST_PERIOD * len(groups)
        and all(np.ptp(groups[task.labels == label]) > 0 for label in range(len(task.classes)))
    )


def _given_groups(dataset: Dataset, groups: Any) -> list[str]:
    if isinstance(groups, str | os.PathLike):
        name, named = os.fspath(groups), read_groups(Path(groups).expanduser())
    else:
        name, named = "groups", {str(key): str(group) for key, group in groups.items()}
    if absent := [key for key in dataset.ids if key not in named]:
        raise InputError(f"{name} gives no group for cascade {some(sorted(absent))}")
    return [named[key] for key in dataset.ids]


def twin_sets(*datasets: Dataset) -> list[list[int]]:
    """Labelled rows with the same accounts at the same times, counted through all the datasets."""
    rows: defaultdict[object, list[int]] = defaultdict(list)
    cascades = [cascade for each in datasets for cascade in each.whole.cascades]
    # Twins have equal sums, which are far quicker to find than digests.
    sums = [int(cascade.accounts.sum()) for cascade in cascades]
    copies = Counter(sums)
    for row, (cascade, start) in enumerate(zip(cascades, starts_of(*datasets), strict=True)):
        if copies[sums[row]] == 1:
            continue
        # So few posts can coincide, which would tie two events together.
        may_coincide = cascade.size <= 3 and not np.isnan(start)
        rows[twin_digest(cascade), may_coincide and start].append(row)
    return [twins for twins in rows.values() if len(twins) > 1]


def starts_of(*datasets: Dataset) -> Floats:
    return np.concatenate(
        [np.full(len(d.ids), np.nan) if d.starts is None else d.starts for d in datasets]
    )


def count_twins(dataset: Dataset, others: Iterable[Cascade]) -> int:
    """How many of these whole cascades duplicate a labelled one."""
    labelled = set(map(twin_digest, dataset.whole.cascades))
    return sum(twin_digest(cascade) in labelled for cascade in others)


def number_groups(keys: Sequence[Hashable], twins: Iterable[Sequence[int]]) -> Integers:
    """Group numbers that join equal keys, and twins whatever their keys."""
    groups = _numbered(keys)
    joined_to = list(range(len(groups)))

    def root(group: int) -> int:
        while joined_to[group] != group:
            joined_to[group] = joined_to[joined_to[group]]
            group = joined_to[group]
        return group

    for rows in twins:
        roots = {root(groups[row]) for row in rows}
        for each in roots:
            joined_to[each] = min(roots)
    return np.unique([root(group) for group in groups.tolist()], return_inverse=True)[1]


def _numbered(keys: Sequence[Hashable]) -> Integers:
    """By the first row with each key, so that the numbers tell nothing of the keys."""
    first_row: dict[Hashable, int] = {}
    numbers = (row if k is None else first_row.setdefault(k, row) for row, k in enumerate(keys))
    return np.fromiter(numbers, np.int64, len(keys))
