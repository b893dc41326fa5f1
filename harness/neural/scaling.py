"""Input scaling, learned from the training part."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from .graphs import Singles


@dataclass(frozen=True)
class Scaler:
    """log(1 + x), standardised per column."""

    mean: Singles
    spread: Singles

    @classmethod
    def fit(cls, tables: Sequence[Singles]) -> Self:
        rows = np.concatenate(tables)
        np.log1p(rows, out=rows)
        mean, spread = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
        return cls(mean.astype(np.float32), np.where(spread > 1e-6, spread, 1).astype(np.float32))

    def __call__(self, features: Singles) -> Singles:
        return (np.log1p(features) - self.mean) / self.spread
