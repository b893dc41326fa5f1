"""Which cascades must stay on one side of every split."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..data.cascade import Cascade, Integers, twin_digest
from ..data.dataset import Dataset
from ..data.readers.labels import read_groups
from ..errors import InputError, require_choice, some
from ..files import StrPath

SPLITS = ("stratified", "author", "group")

Groups = StrPath | Mapping[str, object] | None


def group_keys(dataset: Dataset, split: str, groups: Groups) -> list[Hashable]:
    """A key per labelled cascade, equal for those that the split ties together."""
    require_choice("split", split, SPLITS)
    if (split == "group") != (groups is not None):
        raise InputError("--split group and --groups FILE (of cascade,group rows) go together")
    if split == "author":
        return [int(cascade.accounts[0]) for cascade in dataset.cascades]
    if groups is None:
        return list(range(len(dataset.ids)))
    if isinstance(groups, Mapping):
        name, named = "groups", {str(key): str(group) for key, group in groups.items()}
    else:
        name, named = os.fspath(groups), read_groups(Path(groups))
    if absent := [key for key in dataset.ids if key not in named]:
        raise InputError(f"{name} gives no group for cascade {some(sorted(absent))}")
    return [named[key] for key in dataset.ids]


def twin_sets(dataset: Dataset) -> list[list[int]]:
    """Rows with the same accounts at the same times."""
    rows: defaultdict[bytes, list[int]] = defaultdict(list)
    for row, cascade in enumerate(dataset.whole.cascades):
        rows[twin_digest(cascade)].append(row)
    return [twins for twins in rows.values() if len(twins) > 1]


def count_twins(dataset: Dataset, others: Iterable[Cascade]) -> int:
    """How many of these whole cascades duplicate a labelled one."""
    labelled = set(map(twin_digest, dataset.whole.cascades))
    return sum(twin_digest(cascade) in labelled for cascade in others)


def number_groups(dataset: Dataset, keys: Sequence[Hashable]) -> Integers:
    """Group numbers that join equal keys, and twins whatever their keys."""
    first_row: dict[Hashable, int] = {}
    groups = np.array([first_row.setdefault(key, row) for row, key in enumerate(keys)])
    for twins in twin_sets(dataset):
        if len(set(joined := groups[twins])) > 1:
            groups[np.isin(groups, joined)] = joined.min()
    return np.unique(groups, return_inverse=True)[1]
