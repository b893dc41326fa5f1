"""Labelled items, as `fit` receives them."""

from __future__ import annotations

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data.cascade import Integers
from ..splits.assignment import Split, assign_folds, hold_out_validation


@dataclass(frozen=True, eq=False)
class Examples:
    items: tuple[Any, ...]
    """What `featurize` returned, in a shuffled order."""
    labels: Integers
    """Positions in `classes`."""
    groups: Integers
    """Equal for items that must stay on one side of any split."""

    def __post_init__(self) -> None:
        freeze((self.labels, self.groups))

    def __len__(self) -> int:
        return len(self.items)

    def take(self, rows: ArrayLike) -> Examples:
        """The examples at these positions, or under this boolean mask."""
        chosen = np.asarray(rows)
        if chosen.dtype == bool and chosen.shape != (len(self),):
            raise IndexError(f"a mask of shape {chosen.shape} cannot select from {len(self)} items")
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.int64)
        if (chosen < 0).any():
            raise IndexError("rows count from 0; a negative one would wrap round to the end")
        items = tuple(self.items[row] for row in chosen.tolist())
        return Examples(items, self.labels[chosen], self.groups[chosen])

    def part(self, index: int) -> Examples:
        """Where each item is a tuple, such as one entry per child: that entry of every item."""
        return Examples(tuple(item[index] for item in self.items), self.labels, self.groups)

    def folds(self, count: int, seed: int, every_class: bool = False) -> list[Split]:
        """Inner (train rows, test rows) pairs, stratified and true to `groups`.

        There are fewer than `count` if the groups are fewer. `every_class` leaves out those whose
        train rows lack a class, which another plugin's `fit` need not expect. None may be left.
        """
        if every_class and len(np.unique(self.groups)) < 2:
            return []
        fold_of = assign_folds(self.labels, self.groups, count, seed)
        return [
            (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
            for fold in np.unique(fold_of)
            if not every_class or np.isin(self.labels, self.labels[fold_of != fold]).all()
        ]

    def hold_out(self, seed: int) -> tuple[Examples, Examples]:
        """A training and a validation part, split as the harness splits them."""
        train, validation = hold_out_validation(self.labels, self.groups, seed)
        if not len(validation):
            # Each class has one group at most, so a group has to be split.
            train, validation = hold_out_validation(self.labels, np.arange(len(self)), seed)
        return self.take(train), self.take(validation)


def freeze(value: object) -> None:
    """Make the arrays inside a value read-only."""
    # Items often share a part, such as a long tuple of column names, which is visited once.
    waiting, seen = [value], {}
    while waiting:
        if isinstance(part := waiting.pop(), np.ndarray):
            part.setflags(write=False)
        elif id(part) in seen:
            continue
        elif isinstance(part, list | tuple | dict):
            seen[id(part)] = part
            waiting += part.values() if isinstance(part, dict) else part
        elif is_dataclass(part):
            held = (getattr(part, field.name) for field in fields(part))
            waiting += (each for each in held if isinstance(each, np.ndarray | tuple))
