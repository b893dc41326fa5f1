"""The columns that a model was trained on, picked by name and made fit to compute with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, groupby
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Floats, Integers
from ..errors import InputError, some
from ..features.named import BUILT_IN, PROFILES, TIMES, Named, source_of

_ROWS_FOR_MEDIANS = 20_000
_CELLS_PER_PIECE = 2**22
_SWITCHES = {TIMES: "time", PROFILES: "profile"}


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
        step = 1 + sum(item.values.size for item in items) // (_ROWS_FOR_MEDIANS * len(names) or 1)
        gaps, known = np.zeros((2, len(names)), bool)
        samples = []
        for piece in in_pieces(items):
            table = _pick(piece, names)
            missing = np.isnan(table)
            gaps |= missing.any(axis=0)
            known |= ~missing.all(axis=0)
            samples.append(table[::step].copy())
        # Nothing can be learned of a column that is never known, like an article's followers.
        sample = np.vstack(samples)[:, known]
        medians, units = np.array([*map(_median_and_unit, sample.T)]).reshape(-1, 2).T.copy()
        with_gaps = sorted({source_of(name) for name in compress(names, gaps & known)})
        return cls(list(compress(names, known)), medians, units, with_gaps)

    def table(self, items: Sequence[Named]) -> Floats:
        # Piece by piece, so that the steps in between need no copies of the whole table.
        height = sum(len(item.values) if item.values.ndim == 2 else 1 for item in items)
        table, start = np.empty((height, len(self._sources))), 0
        for part in map(self._table_of_piece, in_pieces(items)):
            table[start : start + len(part)] = part
            start += len(part)
        return table

    def _table_of_piece(self, items: Sequence[Named]) -> Floats:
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
        return np.array([*map(source_of, self.names), *self.with_gaps], str)

    def _places(self, source: str) -> Integers:
        return np.flatnonzero(self._sources[: len(self.names)] == source)


def in_pieces(items: Sequence[Named]) -> Iterator[Sequence[Named]]:
    """Runs of items whose table is small, since all nodes' vectors at once may not fit."""
    start = cells = 0
    for end, item in enumerate(items, 1):
        cells += item.values.size
        if cells >= _CELLS_PER_PIECE or end == len(items):
            yield items[start:end]
            start, cells = end, 0


def _pick(items: Sequence[Named], names: Sequence[str]) -> Floats:
    parts = []
    for columns, alike in groupby(items, lambda item: item.columns):
        place_of = {name: place for place, name in enumerate(columns)}
        if lacking := [name for name in names if name not in place_of]:
            raise _lack(lacking, columns)
        values = np.vstack([item.values for item in alike])
        parts.append(values.take([place_of[name] for name in names], axis=1))
    table = np.vstack(parts, dtype=float)
    # A summary of huge numbers can overflow.
    table[np.isinf(table)] = np.nan
    return table


def _lack(lacking: Sequence[str], present: Sequence[str]) -> InputError:
    needed, given = (dict.fromkeys(map(source_of, columns)) for columns in (lacking, present))
    message = f"it was trained with {some(needed)}, which these cascades lack"
    if set(needed) - set(BUILT_IN):
        taken = [source for source in given if source not in BUILT_IN]
        message += f" (they have {some(taken)})" if taken else ""
        return InputError(f"{message}; take the same --features as in training")
    switches = [f"--set {_SWITCHES[source]}=false" for source in needed if source in _SWITCHES]
    remedy = f"supply them, or train with {' '.join(switches)}" if switches else "train it again"
    return InputError(f"{message}; {remedy}")


def _median_and_unit(column: Floats) -> tuple[float, float]:
    """The unit is the usual distance from the median, of the values that differ from it."""
    known = column[~np.isnan(column)]
    median = float(np.median(known)) if len(known) else 0.0
    distances = np.abs(known[known != median] - median)
    return median, float(np.median(distances)) if len(distances) else 1.0
