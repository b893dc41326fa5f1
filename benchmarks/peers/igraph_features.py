"""Print igraph's seconds for the seven node measures that it has."""

import pickle
import sys
import time
from itertools import chain
from pathlib import Path

import igraph
import numpy as np


def measures(size, edges):
    graph = igraph.Graph(size, edges).simplify()
    return [
        graph.degree(),
        graph.closeness(),
        graph.betweenness(),
        graph.harmonic_centrality(normalized=False),
        np.bincount(list(chain.from_iterable(graph.maximal_cliques()))),
        graph.transitivity_local_undirected(mode="zero"),
        graph.knn()[0],
    ]


cascades = pickle.loads(Path(sys.argv[1]).read_bytes())["cascades"]
start = time.perf_counter()
for times, edges in cascades:
    measures(len(times), edges)
print(time.perf_counter() - start)
