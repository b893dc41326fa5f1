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
    from .graph import undirected
    from .neighbourhoods import neighbourhood_measures
    from .paths import path_centralities

    tables = []
    for cascade in cascades:
        graph = undirected(cascade)
        table = np.empty((cascade.size, len(NODE_MEASURES)))
        # Cliques come first: they are what refuses a graph that is too dense.
        table[:, 5] = maximal_cliques(cascade, graph)[0]
        table[:, 1:5] = path_centralities(*graph).T
        local = neighbourhood_measures(*graph)
        table[:, 0], table[:, 6:] = local[0], local[1:].T
        tables.append(table)
    return tables
