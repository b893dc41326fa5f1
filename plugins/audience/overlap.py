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
        cascade, accounts = _members(audiences)
        keys, account = np.unique(accounts, return_inverse=True)
        matrix = _ones(account, cascade, (len(keys), len(audiences)))
        return cls(keys, matrix.indptr, matrix.indices, len(audiences))

    @cached_property
    def cascades_of(self) -> sparse.csr_array:
        parts = np.ones(len(self.cascades)), self.cascades, self.starts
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
        cascade, keys = _members(audiences)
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
        # These two have an entry per known account of each cascade.
        self.cascade = cascade[known]
        self.appearances = appearances[known]

        self._select, used = _selector(account[known])
        self._cascades_of = roster.cascades_of[used]
        if groups is not None:
            # Subtracting the links within a group leaves those to other groups.
            same_group, _ = _selector(in_group[known])
            own_cascades = same_group.T @ self._pool(np.ones(len(self.cascade))).T
            self._select = sparse.hstack([self._select, -same_group], format="csr")
            self._cascades_of = sparse.vstack([self._cascades_of, own_cascades], format="csr")

    def known_accounts(self) -> np.ndarray:
        return np.bincount(self.cascade, minlength=self.size)

    def total(self, weights: np.ndarray) -> np.ndarray:
        """Per cascade, the sum of a number given for each known account."""
        return np.bincount(self.cascade, weights, minlength=self.size)

    def gather(self, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Per cascade, the sum of `values` (a row per training cascade) over its weighted links."""
        links = self._pool(weights) @ self._select
        gathered = np.empty((self.size, values.shape[1]), values.dtype)
        # A few columns at a time, because the intermediate has a row per account.
        for at in range(0, values.shape[1], 16):
            gathered[:, at : at + 16] = links @ (self._cascades_of @ values[:, at : at + 16])
        return gathered

    def votes(self, weights: np.ndarray, one_hot_labels: np.ndarray) -> np.ndarray:
        """`gather` for labels: whole counts come first, so the own group's cancel exactly."""
        return self._pool(weights) @ (self._select @ (self._cascades_of @ one_hot_labels))

    def _pool(self, weights: np.ndarray) -> sparse.csr_array:
        count = len(self.cascade)
        return sparse.csr_array((weights, (self.cascade, np.arange(count))), (self.size, count))


def _members(audiences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct account of each cascade: the cascade's number, and the key."""
    distinct = [np.unique(accounts) for accounts in audiences]
    cascade = np.repeat(np.arange(len(distinct)), [len(accounts) for accounts in distinct])
    return cascade, np.concatenate(distinct)


def _selector(values: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """A matrix whose rows pick each value from among the distinct values, and those values."""
    distinct, column = np.unique(values, return_inverse=True)
    return _ones(np.arange(len(values)), column, (len(values), len(distinct))), distinct


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
