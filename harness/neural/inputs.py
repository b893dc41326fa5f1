"""The numbers that a network takes from a cascade, by name."""

from typing import NamedTuple

import numpy as np

from ..data.cascade import Cascade
from ..features import NODE_MEASURES, node_context, node_measures
from ..features.context import chosen_inputs
from ..features.named import (
    GRAPH,
    PROFILES,
    TIMES,
    Named,
    cascade_features,
    column_name,
    node_features,
    numbered_columns,
)

_BUILT_IN = (
    *((GRAPH, measure) for measure in NODE_MEASURES),
    (TIMES, "time"),
    (PROFILES, "friends"),
    (PROFILES, "followers"),
)
NOTHING = Named((), np.empty(0))


class Inputs(NamedTuple):
    rows: Named
    """A row per node, or per snapshot."""
    context: Named = NOTHING
    """One row for the whole cascade."""


def node_inputs(cascade: Cascade, time: bool | None, profile: bool | None) -> Inputs:
    """The nine measures, the chosen times and profile counts, and users' own features."""
    sources, own = chosen_inputs(cascade, time, profile), node_features(cascade)
    columns = numbered_columns(
        tuple(column_name(source, name) for source, name in _BUILT_IN if source in sources),
        tuple((source, table.shape[1]) for source, table in own.items()),
    )
    context = node_context(cascade, time=time, profile=profile)
    table = np.hstack([*node_measures([cascade]), context, *own.values()], dtype=np.float32)
    return Inputs(Named(columns, table), cascade_features(cascade))
