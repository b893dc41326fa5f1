"""The columns that a model was trained on, picked by name and made fit to compute with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Floats, Integers
from ..errors import InputError, some
from ..features.named import BUILT_IN, Named, source_of

_ROWS_FOR_MEDIANS = 20_000


@dataclass(frozen=True)
class Columns:
    """Turns named values into a finite table. Columns that training did not have are ignored.

    A missing value becomes the training median. Each input that had gaps in training adds a last
    column, which says how much of it is missing. Users' own features may have any sign, scale and
    tail, so they become asinh((x - median) / unit): linear near the median, logarithmic far out.
    """

    names: list[str]
    medians: Floats
    units: Floats
    with_gaps: list[str]

    @classmethod
    def fit(cls, items: Sequence[Named]) -> Self:
        layouts = [set(columns) for columns, _ in groupby(item.columns for item in items)]
        names = [name for name in items[0].columns if all(name in each for each in layouts)]
        table = _pick(items, names)
        gaps = np.flatnonzero(np.isnan(table).any(axis=0))
        sample = table[:: 1 + len(table) // _ROWS_FOR_MEDIANS]
        medians, units = np.array([_median_and_unit(column) for column in sample.T]).T.copy()
        return cls(names, medians, units, sorted({source_of(names[place]) for place in gaps}))

    def table(self, items: Sequence[Named]) -> Floats:
        table = _pick(items, self.names)
        missing = np.isnan(table)
        np.copyto(table, self.medians, where=missing)
        own = np.flatnonzero(self.own[: len(self.names)])
        table[:, own] = np.arcsinh((table[:, own] - self.medians[own]) / self.units[own])
        gaps = [missing[:, self._places(source)].mean(axis=1) for source in self.with_gaps]
        return np.column_stack([table, *gaps]) if gaps else table

    @cached_property
    def own(self) -> NDArray[np.bool_]:
        """Which of the table's columns come from users' own features."""
        return ~np.isin(self._sources, BUILT_IN)

    def shares(self) -> Floats:
        """Each column's part in a squared distance, such that a wide vector drowns nothing.

        The built-in columns together have 1. So have the features, each an equal part of it.
        """
        kinds = np.where(self.own, self._sources, "")
        _, kind, widths = np.unique(kinds, return_inverse=True, return_counts=True)
        feature_count = len(set(kinds[self.own]))
        return 1 / (widths[kind] * np.where(self.own, feature_count, 1))

    @cached_property
    def _sources(self) -> NDArray[np.str_]:
        return np.array([*map(source_of, self.names), *self.with_gaps])

    def _places(self, source: str) -> Integers:
        return np.flatnonzero(self._sources[: len(self.names)] == source)


def _pick(items: Sequence[Named], names: Sequence[str]) -> Floats:
    parts = []
    for columns, alike in groupby(items, lambda item: item.columns):
        place_of = {name: place for place, name in enumerate(columns)}
        if lacking := [name for name in names if name not in place_of]:
            raise InputError(
                f"it was trained with {some(dict.fromkeys(map(source_of, lacking)))}, "
                "which these cascades lack; supply the same inputs, or train without them"
            )
        values = np.vstack([item.values for item in alike], dtype=float)
        parts.append(values.take([place_of[name] for name in names], axis=1))
    return parts[0] if len(parts) == 1 else np.vstack(parts)


def _median_and_unit(column: Floats) -> tuple[float, float]:
    """The unit is the usual distance from the median, of the values that differ from it."""
    known = column[~np.isnan(column)]
    median = float(np.median(known)) if len(known) else 0.0
    distances = np.abs(known[known != median] - median)
    return median, float(np.median(distances)) if len(distances) else 1.0
