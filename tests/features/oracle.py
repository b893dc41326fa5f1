"""The paper's features in plain networkx: the truth for tests, and the benchmark's reference.

It also runs on the reference environment's Python 3.8 and networkx 2.5.
"""

import math

import networkx as nx
import numpy as np


def node_measures(graph):
    cliques = dict.fromkeys(graph, 0)
    for clique in nx.find_cliques(graph):
        for node in clique:
            cliques[node] += 1
    columns = [
        nx.degree_centrality(graph),
        nx.closeness_centrality(graph),
        nx.betweenness_centrality(graph),
        nx.load_centrality(graph),
        nx.harmonic_centrality(graph),
        cliques,
        nx.clustering(graph),
        nx.square_clustering(graph),
        nx.average_neighbor_degree(graph),
    ]
    return np.array([[column[node] for column in columns] for node in range(len(graph))], float)


def growth_series(graph, times, snapshots=None):
    size = len(graph)
    snapshots = snapshots or size
    wanted = [math.ceil(step * size / snapshots) for step in range(1, snapshots + 1)]
    grown, rows = nx.Graph(), {}
    for node in range(size):
        grown.add_node(node)
        grown.add_edges_from((node, other) for other in graph[node] if other < node)
        if node + 1 in wanted:
            rows[node + 1] = [
                nx.average_clustering(grown),
                max(map(len, nx.find_cliques(grown))),
                nx.number_connected_components(grown),
                nx.local_efficiency(grown),
                nx.number_of_isolates(grown),
                times[node],
            ]
    return np.array([rows[count] for count in wanted], float)
