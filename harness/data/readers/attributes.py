"""The attributes of many nodes, or of many graphs, as columns."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import InputError
from .. import tables
from ..cascade import tidied


class Attributes:
    def __init__(self, rows: Sequence[Mapping[Any, Any]], locate: Callable[[int], str]) -> None:
        self._rows, self.locate = rows, locate
        self.names = {name for name in set().union(*rows) if isinstance(name, str)}

    def values(self, name: str) -> list[Any]:
        return [row.get(name) for row in self._rows]

    def has(self, name: str) -> list[bool]:
        return [name in row for row in self._rows]

    def column(self, name: str) -> tables.Column:
        """As a table would hold it, so that times and counts are read as they are there."""
        values = self.values(name)
        with suppress(pa.ArrowException, OverflowError):
            cells = pa.array(values)
            if cells.type in (pa.int64(), pa.float64()) or pa.types.is_duration(cells.type):
                return tables.Column(name, cells, self.locate)
        texts = ("" if value is None else str(value) for value in values)
        return tables.Column(name, pa.array(texts, pa.large_string()), self.locate)

    def numeric(self) -> set[str]:
        """The names whose first value is a number or a vector."""
        return {name for name in self.names if _as_numbers(self._first(name)) is not None}

    def _first(self, name: str) -> Any:
        return next((row[name] for row in self._rows if not _is_missing(row.get(name))), np.nan)

    def feature(self, name: str) -> np.ndarray:
        """A row for each, with NaN where the attribute is missing."""
        first = np.asarray(self._first(name))
        dtype = np.float32 if first.dtype == np.float32 else np.float64
        column = np.full((len(self._rows), *first.shape), np.nan, dtype)
        expected = f"a vector of {first.size} numbers" if first.ndim else "a number"
        for row, value in enumerate(self.values(name)):
            if _is_missing(value):
                continue
            numbers = _as_numbers(value)
            if numbers is None or numbers.shape != first.shape:
                raise InputError(
                    f"{self.locate(row)}: {name} is not {expected}, as it is elsewhere"
                )
            column[row] = numbers
        for row in np.nonzero(np.isinf(column))[0][:1]:
            raise InputError(f"{self.locate(row)}: the feature {name} is infinite")
        return tidied(column)


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def _as_numbers(value: Any) -> np.ndarray | None:
    with suppress(TypeError, ValueError, RuntimeError):
        if isinstance(value, list | tuple):
            value = [np.nan if each is None else each for each in value]
        numbers = np.asarray(value)
        if numbers.dtype.kind in "biuf" and numbers.ndim <= 1 and numbers.size:
            return numbers
    return None
