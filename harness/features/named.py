"""Numbers that carry the names of their columns, so that a trained model can pick its own."""

from typing import NamedTuple

from ..data.cascade import Floats

# The inputs that a column can come from, as a message would name them.
GRAPH = "edges"
TIMES = "times"
PROFILES = "friend and follower counts"
BUILT_IN = (GRAPH, TIMES, PROFILES)


class Named(NamedTuple):
    """A row for a cascade, or a row for each of its nodes. NaN is a missing value."""

    columns: tuple[str, ...]
    values: Floats


def column_name(source: str, measure: str) -> str:
    """Model files hold these names, so a name must keep its meaning for good."""
    return f"{source}/{measure}"


def source_of(column: str) -> str:
    return column.rpartition("/")[0]
