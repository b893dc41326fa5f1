"""Which training cascades a cascade's accounts also took part in.

Everything that the model learns from accounts passes through `Overlap`, which leaves a training
cascade's own group out. Training rows therefore look like test rows, and never see their label.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse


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
        matrix = _ones(account, cascade, (len(keys), len(audiences)))
        return cls(keys, matrix.indptr, matrix.indices, len(audiences))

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
        account = np.searchsorted(roster.keys, keys).clip(max=len(roster.keys) - 1)
        appearances = np.diff(roster.cascades_of.indptr)[account] * (roster.keys[account] == keys)
        if groups is not None:
            group = np.unique(groups, return_inverse=True)[1]
            in_group = group[cascade] * len(roster.keys) + account
            _, in_group, own = np.unique(in_group, return_inverse=True, return_counts=True)
            appearances -= own[in_group]

        known = appearances > 0
        self.size = len(audiences)
        self.members = np.bincount(cascade, minlength=self.size).clip(min=1)
        # These three have an entry per known account of each cascade.
        self.cascade = cascade[known]
        self.appearances = appearances[known]
        self.places = places[known]
        """The number of its first post in the cascade: 0 for the author."""

        self._select, used = _selector(account[known])
        self.cascades_of = roster.cascades_of[used]
        if groups is not None:
            # Subtracting the links within a group leaves those to other groups.
            same_group, _ = _selector(in_group[known])
            own_cascades = same_group.T @ self._pool(np.ones(len(self.cascade))).T
            self._select = sparse.hstack([self._select, -same_group], format="csr")
            self.cascades_of = sparse.vstack([self.cascades_of, own_cascades], format="csr")

    def known_accounts(self) -> np.ndarray:
        return np.bincount(self.cascade, minlength=self.size)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Per cascade, the sum of a number, or a row of numbers, given for each known account."""
        return self._pool(np.ones(len(self.cascade))) @ values

    def counts(self, one_hot_labels: np.ndarray) -> np.ndarray:
        """Per known account, its cascades of each class. Its own group's cancel exactly."""
        return self._select @ (self.cascades_of @ one_hot_labels)

    def links(self, weights: np.ndarray) -> sparse.csr_array:
        """Times `cascades_of`, this is the weighted overlap with each training cascade."""
        return self._pool(weights) @ self._select

    def _pool(self, weights: np.ndarray) -> sparse.csr_array:
        starts = np.r_[0, np.cumsum(self.known_accounts())]
        parts = weights.astype(np.float32), np.arange(len(weights)), starts
        return sparse.csr_array(parts, (self.size, len(weights)))


def _members(audiences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct account of each cascade: the cascade's number, the key, its first post."""
    keys, places = zip(*(np.unique(each, return_index=True) for each in audiences), strict=True)
    cascade = np.repeat(np.arange(len(keys)), [len(each) for each in keys])
    return cascade, np.concatenate(keys), np.concatenate(places)


def _selector(values: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """A matrix whose rows pick each value from among the distinct values, and those values."""
    distinct, column = np.unique(values, return_inverse=True)
    return _ones(np.arange(len(values)), column, (len(values), len(distinct))), distinct


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
