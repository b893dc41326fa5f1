"""Many cascades, pickled as a few long arrays."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .cascade import Cascade, Integers


class Bundle(tuple[Cascade, ...]):
    """A tuple that pickles several times as fast, since a pickle's cost is per array.

    It unpickles as a plain tuple, whose cascades hold slices of arrays that all of them share.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (cascade.__reduce__()[1] for cascade in self)
        return _cascades, tuple(map(_joined, zip(*arguments, strict=True)))


class _Joined(NamedTuple):
    values: np.ndarray
    bounds: Integers

    def slices(self) -> list[np.ndarray]:
        # Slices inherit this, which is quicker than marking each.
        self.values.setflags(write=False)
        return [self.values[start:end] for start, end in pairwise(self.bounds.tolist())]


def _joined(column: Sequence[Any]) -> _Joined | Sequence[Any]:
    """One array, if slices of it would be just like these. A user's own cascades may differ."""
    if not all(type(each) is np.ndarray and each.ndim for each in column):
        return column
    if len({(each.dtype, each.shape[1:]) for each in column}) > 1:
        return column
    values = np.ascontiguousarray(np.concatenate(column, dtype=column[0].dtype))
    return _Joined(values, np.cumsum([0, *map(len, column)]))


def _cascades(*columns: _Joined | Sequence[Any]) -> tuple[Cascade, ...]:
    arguments = (each.slices() if isinstance(each, _Joined) else each for each in columns)
    return tuple(Cascade(*each) for each in zip(*arguments, strict=True))
