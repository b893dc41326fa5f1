"""Input scaling, learned from the training part."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from ..data.cascade import Floats
from ..features import Named
from ..tabular.selection import Columns, in_pieces
from .graphs import Singles


@dataclass(frozen=True)
class Scaler:
    """Makes one finite table. Given a mean, it takes log(1 + x) and standardises each column.

    Users' own features may be negative, and `Columns` has already tamed them, so they get no log.
    """

    columns: Columns
    mean: Floats | None = None
    spread: Floats | None = None

    @classmethod
    def fit(cls, items: Sequence[Named], scale: bool) -> Self:
        columns = Columns.fit(items)
        if not scale:
            return cls(columns)
        count, (sums, squares) = 0, np.zeros((2, len(columns.own)))
        for piece in in_pieces(items):
            table = _logs(columns, piece)
            count += len(table)
            sums += table.sum(axis=0)
            squares += (table**2).sum(axis=0)
        mean = sums / count
        variance = squares / count - mean**2
        # The subtraction leaves a constant column with a rounding error, relative to its size.
        varies = variance > 1e-9 * np.maximum(mean**2, 1e-3)
        return cls(columns, mean, np.sqrt(np.where(varies, variance, 1)))

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Self:
        return cls(Columns(**saved["columns"]), saved["mean"], saved["spread"])

    def __call__(self, items: Sequence[Named]) -> list[Singles]:
        """A table for each item."""
        tables = []
        for piece in in_pieces(items):
            heights = (len(item.values) if item.values.ndim == 2 else 1 for item in piece)
            table, ends = self._table(piece), accumulate(heights, initial=0)
            tables += [table[start:end] for start, end in pairwise(ends)]
        return tables

    def _table(self, items: Sequence[Named]) -> Singles:
        if self.mean is None or self.spread is None:
            return self.columns.table(items).astype(np.float32)
        return ((_logs(self.columns, items) - self.mean) / self.spread).astype(np.float32)


def _logs(columns: Columns, items: Sequence[Named]) -> Floats:
    table = columns.table(items)
    built_in = table[:, ~columns.own]
    # None is negative, unless a plugin has edited its items.
    table[:, ~columns.own] = np.copysign(np.log1p(np.abs(built_in)), built_in)
    return table
