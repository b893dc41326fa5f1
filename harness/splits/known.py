"""How many of a cascade's accounts a model has met in training."""

from collections.abc import Sequence

import numpy as np

from ..data.cascade import Cascade, Integers


class Accounts:
    """Who appears in which of these cascades. An account counts once, however often it posts."""

    def __init__(self, cascades: Sequence[Cascade]) -> None:
        sizes = [cascade.size for cascade in cascades]
        everyone = np.concatenate([cascade.accounts for cascade in cascades])
        self._keys, account = np.unique(everyone, return_inverse=True)
        self._authors = account[np.cumsum([0, *sizes[:-1]])]
        pairs = np.sort(np.repeat(np.arange(len(sizes)), sizes) * len(self._keys) + account)
        distinct = pairs[np.r_[True, pairs[1:] != pairs[:-1]]]
        # The distinct accounts of one row after another, and how many each row has.
        row, self._account = np.divmod(distinct, len(self._keys))
        self._counts = np.bincount(row)

    def of(self, rows: Integers) -> Integers:
        """The sorted keys of the accounts in these rows."""
        return self._keys[self._met_in(rows)]

    def among(self, keys: Integers) -> Integers:
        """For every row, how many of its accounts have one of these keys."""
        is_known = np.isin(self._keys, keys, assume_unique=True)
        return self._count(is_known, np.arange(len(self._counts)))

    def known(self, training: Integers, asked: Integers) -> Integers:
        """For each asked row, how many of its accounts the training rows hold."""
        return self._count(self._met_in(training), asked)

    def known_authors(self, training: Integers, asked: Integers) -> np.ndarray:
        """For each asked row, whether its author wrote one of the training rows."""
        return np.isin(self._authors[asked], self._authors[training])

    def _accounts_in(self, rows: Integers) -> Integers:
        """In ascending order of row."""
        chosen = np.zeros(len(self._counts), bool)
        chosen[rows] = True
        return self._account[chosen.repeat(self._counts)]

    def _met_in(self, rows: Integers) -> np.ndarray:
        met = np.zeros(len(self._keys), bool)
        met[self._accounts_in(rows)] = True
        return met

    def _count(self, is_known: np.ndarray, rows: Integers) -> Integers:
        ascending, place = np.unique(rows, return_inverse=True)
        counts = self._counts[ascending]
        found = is_known[self._accounts_in(ascending)]
        return np.add.reduceat(found, counts.cumsum() - counts, dtype=np.int64)[place]
