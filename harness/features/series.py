"""The paper's six measures of a growing cascade."""

from collections.abc import Iterable

import numpy as np

from ..data.cascade import Cascade, Floats
from ..errors import InputError

SERIES_MEASURES = (
    "average_clustering",
    "graph_clique_number",
    "number_connected_components",
    "local_efficiency",
    "number_of_isolates",
    "time",
)


def growth_series(cascades: Iterable[Cascade], snapshots: int | None = None) -> list[Floats]:
    """For each cascade, a row per snapshot with the columns in `SERIES_MEASURES`.

    Of n nodes, snapshot i (from 1) holds the first ceil(i * n / snapshots); by default there is
    one per node. Time is that of the latest node, in seconds.
    """
    from .cliques import maximal_cliques
    from .graph import STEP_LIMIT, peel, too_dense, undirected
    from .growth import clustering_and_efficiency, components_and_isolates

    tables = []
    for cascade in cascades:
        if not cascade.has_times:
            raise InputError(
                "it follows each cascade's growth in time, and this dataset has no times"
            )
        graph = undirected(cascade)
        peeled = peel(graph)
        table = np.empty((cascade.size, len(SERIES_MEASURES)))
        table[:, 1] = np.maximum.accumulate(maximal_cliques(cascade, graph, peeled)[1])
        table[:, 2], table[:, 4] = components_and_isolates(*graph)
        (table[:, 0], table[:, 3]), finished = clustering_and_efficiency(
            *graph, peeled.in_core, STEP_LIMIT
        )
        if not finished:
            raise too_dense(cascade, "follow its local efficiency")
        table[:, 5] = cascade.times
        if snapshots:
            table = table[(np.arange(1, snapshots + 1) * cascade.size - 1) // snapshots]
        tables.append(table)
    return tables
