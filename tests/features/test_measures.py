from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import harness
from harness import features
from harness.data.pruning import first_posts

from ..helpers import cascade_of, evaluate, tree_of
from . import oracle

VIRAL = 100_000


@st.composite
def cascades(draw):
    size = draw(st.integers(1, 14))
    node = st.integers(0, size - 1)
    return cascade_of(size, draw(st.lists(st.tuples(node, node), max_size=4 * size)))


def assert_equals_networkx(cascade, snapshots=None):
    graph = cascade.to_networkx().to_undirected()
    assert_allclose(features.node_measures([cascade])[0], oracle.node_measures(graph), atol=1e-10)
    series = oracle.growth_series(graph, cascade.times, snapshots)
    assert_allclose(features.growth_series([cascade], snapshots)[0], series, atol=1e-10)


@settings(max_examples=250)
@given(cascades(), st.none() | st.integers(1, 20))
def test_small_graphs_equal_networkx(cascade, snapshots):
    assert_equals_networkx(cascade, snapshots)


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnp_random_graph(70, 0.25, seed=1),
        nx.barabasi_albert_graph(300, 1, seed=2),
        nx.powerlaw_cluster_graph(150, 3, 0.7, seed=3),
        nx.wheel_graph(66),
        nx.complete_graph(20),
        nx.complete_multipartite_graph(*[3] * 5),
    ],
    ids=str,
)
def test_larger_graphs_equal_networkx(graph):
    place = np.random.default_rng(0).permutation(len(graph)).tolist()
    assert_equals_networkx(
        cascade_of(len(graph), [(place[a], place[b]) for a, b in graph.edges]), 4
    )


def test_square_clustering_follows_the_current_definition():
    cascade = cascade_of(5, [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (3, 4)])
    column = features.NODE_MEASURES.index("square_clustering")
    assert_allclose(features.node_measures([cascade])[0][:, column], [0.2, 1, 0.2, 0.2, 0])


def test_kernels_run_where_no_cache_can_be_written():
    from harness.features.compiling import kernel

    # numba finds no place for the cache of a function that has no file.
    assert kernel()(eval("lambda number: number + 1"))(1) == 2


@given(st.lists(st.tuples(st.integers(0, 99), st.booleans()), max_size=25), st.randoms())
@settings(max_examples=60)
def test_forests_equal_networkx(links, random):
    place = random.sample(range(len(links) + 1), len(links) + 1)
    edges = [(place[n], place[pick % n]) for n, (pick, linked) in enumerate(links, 1) if linked]
    assert_equals_networkx(cascade_of(len(place), edges), 3)


def test_a_viral_star():
    star = tree_of(np.zeros(VIRAL - 1, int))
    leaves = VIRAL - 1
    assert_allclose(features.node_measures([star])[0][0], [1, 1, 1, 1, leaves, leaves, 0, 0, 1])
    assert_allclose(features.growth_series([star], 1)[0], [[0, 2, 1, 0, 0, leaves]])


def test_a_viral_chain():
    (table,) = features.node_measures([tree_of(np.arange(VIRAL - 1))])
    before = np.arange(VIRAL)
    after = before[::-1]
    harmonic_numbers = np.r_[0, np.cumsum(1 / before[1:])]
    distances = (before * (before + 1) + after * (after + 1)) / 2
    assert_allclose(table[:, 1], (VIRAL - 1) / distances, rtol=1e-12)
    assert_allclose(table[:, 2], 2 * before * after / (VIRAL - 1) / (VIRAL - 2), rtol=1e-12)
    assert_allclose(table[:, 4], harmonic_numbers[before] + harmonic_numbers[after], rtol=1e-11)


def test_a_triangle_costs_only_the_component_that_has_it():
    chain = tree_of(np.arange(VIRAL - 1))
    edges = np.vstack([np.delete(chain.edges, 2, axis=0), [(0, 2)]], dtype=np.int32)
    (table,) = features.node_measures([replace(chain, edges=edges)])
    assert table[:5, features.NODE_MEASURES.index("clustering")].tolist() == [1, 1, 1, 0, 0]


def test_a_viral_ring_is_refused_with_its_size_unless_it_is_cut():
    chain = tree_of(np.arange(VIRAL - 1))
    ring = replace(chain, edges=np.vstack([chain.edges, [(0, VIRAL - 1)]], dtype=np.int32))
    with pytest.raises(harness.InputError, match=r"100,000 nodes, 100,000 edges.* shortest paths"):
        features.node_measures([ring])
    with pytest.raises(harness.InputError, match="100,000 nodes are on or between cycles"):
        features.growth_series([ring])
    assert len(features.node_measures([first_posts(ring, 50)])[0]) == 50


def test_many_cliques_are_counted_exactly():
    cascade = cascade_of(33, nx.complete_multipartite_graph(*[3] * 11).edges)
    column = features.NODE_MEASURES.index("number_of_cliques")
    assert (features.node_measures([cascade])[0][:, column] == 3**10).all()


@pytest.mark.parametrize("name", ["gcn", "malstm_fcn"])
def test_exponentially_many_cliques_end_in_a_message_naming_the_cascade(name):
    graphs = {f"plain{size}": nx.path_graph(size, nx.DiGraph) for size in range(2, 14)}
    graphs["dense"] = nx.complete_multipartite_graph(*[3] * 33).to_directed()
    for graph in graphs.values():
        nx.set_node_attributes(graph, {node: node for node in graph}, "time")
    labels = {key: number % 2 for number, key in enumerate(graphs)}
    with pytest.raises(harness.InputError, match=r"cascade dense: .* maximal cliques"):
        evaluate(name, harness.from_networkx(graphs, labels, edges="spread"))
