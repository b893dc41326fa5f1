"""Which training cascades a cascade's accounts also took part in.

Everything that the model learns from accounts passes through `Overlap`, which leaves a training
cascade's own group out. Training rows therefore look like test rows, and never see their label.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

# Arrays with an entry per post take most of a fit's memory, so they are all of 32 bits.
_INDEX = np.int32


@dataclass(frozen=True)
class Roster:
    """Account `keys[i]` took part in the training cascades `cascades[starts[i]:starts[i + 1]]`."""

    keys: np.ndarray
    starts: np.ndarray
    cascades: np.ndarray
    cascade_count: int

    @classmethod
    def of(cls, audiences: Sequence[np.ndarray]) -> Self:
        cascade, accounts, _ = _members(audiences)
        keys, account = np.unique(accounts, return_inverse=True)
        matrix = _ones(account.astype(_INDEX), cascade, (len(keys), len(audiences)))
        return cls(keys, matrix.indptr, matrix.indices, len(audiences))

    def look_up(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each key's row, and in how many training cascades it is. At 0, the row is another's."""
        # In order, each search finds what it needs in the processor's cache.
        order, rows = keys.argsort(), np.empty(len(keys), _INDEX)
        rows[order] = np.searchsorted(self.keys, keys[order]).clip(max=len(self.keys) - 1)
        return rows, np.diff(self.cascades_of.indptr)[rows] * (self.keys[rows] == keys)

    @cached_property
    def cascades_of(self) -> sparse.csr_array:
        parts = np.ones(len(self.cascades), np.float32), self.cascades, self.starts
        matrix = sparse.csr_array(parts, (len(self.keys), self.cascade_count))
        # The arrays may come from a file, and SciPy's products trust every index.
        matrix.check_format(full_check=True)
        return matrix


class Overlap:
    """Links cascades to training cascades, with one link per account that both contain.

    A cascade-by-cascade matrix would grow with the square of the busiest account's activity.
    This keeps its two sparse factors instead, which grow with the number of nodes.
    """

    def __init__(
        self, roster: Roster, audiences: Sequence[np.ndarray], groups: np.ndarray | None = None
    ) -> None:
        """Give `groups` if, and only if, these are the audiences that the roster was made from."""
        cascade, keys, places = _members(audiences)
        self.size = len(audiences)
        self.members = np.bincount(cascade, minlength=self.size).clip(min=1)
        account, appearances = roster.look_up(keys)
        del keys
        if groups is not None:
            group = np.unique(groups, return_inverse=True)[1]
            in_group = _numbered(group[cascade] * len(roster.keys) + account)
            appearances -= np.bincount(in_group)[in_group]

        known = appearances > 0
        # These three have an entry per known account of each cascade.
        self.cascade = cascade[known]
        self.appearances = appearances[known]
        self.places = places[known]
        """The number of its first post in the cascade: 0 for the author."""

        self._pool = _ones_in_runs(self.known_accounts())
        self._select = _selector(account[known])
        self.cascades_of = roster.cascades_of[np.flatnonzero(np.bincount(account[known]))]
        if groups is not None:
            # Subtracting the links within a group leaves those to other groups.
            same_group = _selector(in_group[known])
            own_cascades = (self._pool @ same_group).T.tocsr()
            self._select = sparse.hstack([self._select, -same_group], format="csr")
            self.cascades_of = sparse.vstack([self.cascades_of, own_cascades], format="csr")

    def known_accounts(self) -> np.ndarray:
        return np.bincount(self.cascade, minlength=self.size)

    def first(self, count: int) -> "Overlap":
        """That of the first cascades alone, to all training cascades."""
        part, end = copy(self), self.cascade.searchsorted(count)
        part.size, part.members = min(count, self.size), self.members[:count]
        part.cascade, part.appearances, part.places = (
            each[:end].copy() for each in (self.cascade, self.appearances, self.places)
        )
        part._pool = _ones_in_runs(part.known_accounts())
        select = self._select[:end]
        used = np.flatnonzero(np.bincount(select.indices))
        part._select, part.cascades_of = select[:, used], self.cascades_of[used]
        return part

    def total(self, values: np.ndarray) -> np.ndarray:
        """Per cascade, the sum of a number, or a row of numbers, given for each known account."""
        return self._pool @ values

    def counts(self, one_hot_labels: np.ndarray) -> np.ndarray:
        """Per known account, its cascades of each class. Its own group's cancel exactly."""
        return self._select @ (self.cascades_of @ one_hot_labels)

    def links(self, weights: np.ndarray) -> sparse.csr_array:
        """Times `cascades_of`, this is the weighted overlap with each training cascade."""
        parts = weights.astype(np.float32), self._pool.indices, self._pool.indptr
        return sparse.csr_array(parts, self._pool.shape) @ self._select


def _members(audiences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct account of each cascade: the cascade's number, the key, its first post."""
    sizes = np.array([len(each) for each in audiences])
    cascade = np.repeat(np.arange(len(sizes), dtype=_INDEX), sizes)
    places = np.concatenate([each.argsort(kind="stable") for each in audiences], dtype=_INDEX)
    keys = np.concatenate(audiences)[np.repeat(sizes.cumsum() - sizes, sizes) + places]
    is_first = np.ones(len(keys), bool)
    is_first[1:] = (keys[1:] != keys[:-1]) | (cascade[1:] != cascade[:-1])
    return cascade[is_first], keys[is_first], places[is_first]


def _numbered(values: np.ndarray) -> np.ndarray:
    """Each value's place among the distinct values, in order."""
    return np.unique(values, return_inverse=True)[1].astype(_INDEX)


def _selector(values: np.ndarray) -> sparse.csr_array:
    """A matrix whose rows pick each of these small numbers from among the distinct ones."""
    is_present = np.bincount(values) > 0
    column = np.cumsum(is_present, dtype=_INDEX)[values] - 1
    return _ones(np.arange(len(values), dtype=_INDEX), column, (len(values), is_present.sum()))


def _ones_in_runs(lengths: np.ndarray) -> sparse.csr_array:
    """A matrix whose rows sum one run of values after another."""
    starts = np.r_[0, np.cumsum(lengths)].astype(_INDEX)
    parts = np.ones(starts[-1], np.float32), np.arange(starts[-1], dtype=_INDEX), starts
    return sparse.csr_array(parts, (len(lengths), starts[-1]))


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
