"""Numbers that carry the names of their columns, so that a trained model can pick its own."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Cascade

# The inputs that a column can come from, as a message would name them. The rest are features.
GRAPH = "edges"
TIMES = "times"
PROFILES = "friend and follower counts"
BUILT_IN = (GRAPH, TIMES, PROFILES)

Values = NDArray[np.floating]


class Named(NamedTuple):
    """A row for a cascade, or a row for each of its nodes. NaN is a missing value."""

    columns: tuple[str, ...]
    values: Values


_NO_COLUMNS = Named((), np.empty(0))


def column_name(source: str, measure: str) -> str:
    """Model files hold these names, so a name must keep its meaning for good."""
    return f"{source}/{measure}"


def source_of(column: str) -> str:
    return column.rpartition("/")[0]


def node_features(cascade: Cascade) -> dict[str, Values]:
    """By source, a table with a row per node."""
    tables = {n: values.reshape(cascade.size, -1) for n, values in cascade.node_features.items()}
    return {_source("node", name, table.shape[1]): table for name, table in tables.items()}


def cascade_features(cascade: Cascade) -> Named:
    if not cascade.cascade_features:
        return _NO_COLUMNS
    rows = {
        _source("cascade", name, values.size): values.ravel()
        for name, values in cascade.cascade_features.items()
    }
    columns = numbered_columns((), tuple((source, len(row)) for source, row in rows.items()))
    return Named(columns, np.concatenate([np.empty(0), *rows.values()]))


@lru_cache(maxsize=64)
def numbered_columns(
    first: tuple[str, ...], widths: tuple[tuple[str, int], ...]
) -> tuple[str, ...]:
    """`first`, then each source's columns. Cached, so that all items share one copy."""
    numbered = (column_name(source, str(n)) for source, width in widths for n in range(width))
    return (*first, *numbered)


def _source(level: Literal["node", "cascade"], name: str, width: int) -> str:
    """A vector of another length is another feature, whose columns mean something else."""
    return f"the {level} feature '{name}'" + (f" of {width} numbers" if width != 1 else "")
