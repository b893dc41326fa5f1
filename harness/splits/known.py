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
        self._row, self._account = np.divmod(distinct, len(self._keys))

    def of(self, rows: Integers) -> Integers:
        """The sorted keys of the accounts in these rows."""
        return self._keys[self._met_in(rows)]

    def among(self, keys: Integers) -> Integers:
        """For every row, how many of its accounts have one of these keys."""
        return self._count(np.isin(self._keys, keys, assume_unique=True))

    def known(self, training: Integers, asked: Integers) -> Integers:
        """For each asked row, how many of its accounts the training rows hold."""
        return self._count(self._met_in(training))[asked]

    def known_authors(self, training: Integers, asked: Integers) -> np.ndarray:
        """For each asked row, whether its author wrote one of the training rows."""
        return np.isin(self._authors[asked], self._authors[training])

    def _met_in(self, rows: Integers) -> np.ndarray:
        chosen, met = np.zeros(len(self._authors), bool), np.zeros(len(self._keys), bool)
        chosen[rows] = True
        met[self._account[chosen[self._row]]] = True
        return met

    def _count(self, is_known: np.ndarray) -> Integers:
        return np.bincount(self._row[is_known[self._account]], minlength=len(self._authors))
