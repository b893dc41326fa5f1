"""Columns on one scale, so that distances between rows mean something."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data.cascade import Floats

_MOST_DEVIATIONS = 4
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Standardiser:
    mean: Floats
    spread: Floats
    weights: Floats

    @classmethod
    def fit(cls, table: Floats, shares: Floats | None = None) -> Self:
        """`shares` are each column's part in a squared distance; by default, equal parts of 1."""
        if shares is None:
            shares = np.full(table.shape[1], 1 / table.shape[1])
        spread = table.std(axis=0)
        return cls(table.mean(axis=0), np.where(spread > _ROUNDING, spread, 1), np.sqrt(shares))

    def __call__(self, table: Floats) -> Floats:
        standard = (table - self.mean) / self.spread
        return standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) * self.weights
