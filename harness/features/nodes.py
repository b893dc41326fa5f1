"""The paper's nine node measures, as networkx defines them on the undirected pruned graph."""

from collections.abc import Iterable

import numpy as np

from ..data.cascade import Cascade, Floats

NODE_MEASURES = (
    "degree_centrality",
    "closeness_centrality",
    "betweenness_centrality",
    "load_centrality",
    "harmonic_centrality",
    "number_of_cliques",
    "clustering",
    "square_clustering",
    "average_neighbor_degree",
)


def node_measures(cascades: Iterable[Cascade]) -> list[Floats]:
    """For each cascade, a row per node with the columns in `NODE_MEASURES`."""
    from .cliques import maximal_cliques
    from .graph import peel, undirected
    from .neighbourhoods import neighbourhood_measures
    from .paths import path_centralities, require_searchable

    tables = []
    for cascade in cascades:
        graph = undirected(cascade)
        peeled = peel(graph)
        require_searchable(cascade, graph, peeled)
        table = np.empty((cascade.size, len(NODE_MEASURES)))
        # Cliques come first, since they too can refuse a graph.
        table[:, 5] = maximal_cliques(cascade, graph, peeled)[0]
        table[:, 1:5] = path_centralities(graph, peeled).T
        local = neighbourhood_measures(*graph, peeled.in_core)
        table[:, 0], table[:, 6:] = local[0], local[1:].T
        tables.append(table)
    return tables
