"""The cascade summaries, against networkx, NumPy and worked examples."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import harness
from harness.data.pruning import prune
from harness.features import named_summaries, sharing_summaries, summaries, summary_rows

from .by_hand import cascade


@pytest.fixture(scope="module")
def data():
    return harness.simulate(cascades=600, seed=1)


def own_columns(one):
    (row,) = summary_rows([one])
    return {name.partition("/")[2]: value for name, value in zip(*row, strict=True)}


def test_summaries_of_a_worked_example():
    # The author and 1 follow each other, 2 follows 1, and 3 is linked to nobody.
    one = cascade(
        [10, 11, 12, 13],
        follows=[(1, 0), (0, 1), (2, 1)],
        times=[0, 1, 3, 15],
        friends=[4, 2, 8, 0],
        followers=[64, 2, 2, 32],
    )
    one = replace(one, edges=np.array([(0, 1), (1, 2)], np.int32))
    expected = {
        "size": 2,
        "follows": 2,
        "peer_follows_per_node": -1,
        "reciprocity": 2.5 / 5,
        "peer_reciprocity": 0.5 / 3,
        "components_per_node": 2 / 4,
        "largest_component": 3 / 4,
        "follows_author_mean": 1 / 3,
        "followed_by_author_mean": 1 / 3,
        "following_mean": 2 / 3,
        "isolated_mean": 1 / 3,
        "nearness_mean": 1.5 / 3,
        "children_mean": 1 / 3,
        "followers_present_author": 1 - 6,
        "time_mean": 7 / 3,
        "time_p25": 1.5,
        "gap_p100": np.log2(13),
        "friends_p0": 0,
        "followers_deviation": np.std([1, 1, 5]),
        "followers_per_friend_author": 4,
    }
    columns = named_summaries([one])
    assert {name: columns[name][0] for name in expected} == pytest.approx(expected)


def test_summaries_agree_with_networkx_and_numpy(data):
    cascades = [one for one in data.cascades[:40] if one.size > 1]
    columns = named_summaries(cascades)
    for row, one in enumerate(cascades):
        depths = nx.single_source_shortest_path_length(one.to_networkx(), 0)
        follows = nx.empty_graph(one.size, nx.DiGraph)
        follows.add_edges_from(one.follows.tolist())
        components = [len(nodes) for nodes in nx.weakly_connected_components(follows)]
        expected = {
            "depth": np.log2(1 + max(depths.values())),
            "reached_mean": (len(depths) - 1) / (one.size - 1),
            "components_per_node": len(components) / one.size,
            "largest_component": max(components) / one.size,
            "followed_author": np.log2(1 + follows.in_degree(0)),
            "follows_author_mean": follows.in_degree(0) / (one.size - 1),
            "time_p90": np.percentile(np.log2(1 + one.times[1:]), 90),
        }
        assert {name: columns[name][row] for name in expected} == pytest.approx(expected)


def test_a_summary_is_finite_and_ignores_the_rest_of_its_batch(data):
    odd = [cascade([1]), cascade([1, 2, 3]), cascade([1, 2, 2], [(1, 0), (2, 1)])]
    cascades = [*odd, *data.cascades, *odd, *data.cascades]
    together = summaries(cascades)
    assert np.isfinite(together).all()
    for row in (0, 1, 2, 3, len(data.cascades) + 3, 511, 512, -1):
        np.testing.assert_array_equal(together[row], summaries([cascades[row]])[0])


def test_summaries_of_a_conversation():
    # 11 and 12 answer the author, 10. Then 10 answers 11, 11 answers back, and adds to that.
    one = cascade(
        [10, 11, 12, 10, 11, 11],
        follows=[(1, 0), (2, 0), (3, 1), (4, 3), (5, 4)],
        times=[0, 1, 8, 16, 23, 7_200],
    )
    expected = {
        "accounts": np.log2(3),
        "most_posts": np.log2(3),
        "again": np.sqrt(3 / 5),
        "again_direct": 0,
        "by_author": np.sqrt(1 / 5),
        "to_author_again": np.sqrt(1 / 5),
        "to_self_indirect": np.sqrt(1 / 3),
        "answers_back": np.sqrt(2 / 5),
        "first_generation_passed_on": np.sqrt(1 / 2),
        "largest_branch": 4 / 5,
        "indirect_delay_p50": 4,
        "first_answer_p50": 4,
        "direct_gap_mean": 3,
        "time_to_10s": np.sqrt(2 / 5),
        "posts_by_60s": np.log2(6),
        "peak_minute_share": np.log2(5 / 6),
        "active_hours": 1,
    }
    columns = own_columns(one)
    assert {name: columns[name] for name in expected} == pytest.approx(expected)
    assert np.isnan(columns["sibling_gap_mean"])
    assert np.isnan(own_columns(replace(one, has_accounts=False))["again"])


@pytest.mark.parametrize("seed", range(8))
def test_summaries_of_trees_agree_with_networkx(seed):
    random = np.random.default_rng(seed)
    size = random.integers(3, 70)
    follows = [(node, random.integers(max(0, node - 2**seed), node)) for node in range(1, size)]
    # Times are coarse, so a reply often sorts before the post that it answers.
    times = np.r_[0, np.sort(random.integers(1, 12, size - 1))] * 1_000
    one = cascade(random.permutation(size), follows, times)
    graph = one.to_networkx()
    depths = nx.single_source_shortest_path_length(graph, 0)
    delays = np.log2([1 + one.times[child] - one.times[parent] for parent, child in graph.edges])
    expected = {
        "virality": np.log2(nx.average_shortest_path_length(graph.to_undirected())),
        "breadth": np.bincount([*depths.values()]).max() / size,
        "largest_branch": max(1 + len(nx.descendants(graph, n)) for n in graph[0]) / (size - 1),
        "hub_share": max(graph.out_degree(node) for node in range(1, size)) / (size - 1),
        "generation_mean": np.mean([np.log2(1 + depths[node]) for node in range(1, size)]),
        "delay_deviation": delays.std(),
        "delay_p90": np.percentile(delays, 90),
        "day_rhythm": abs(np.exp(2j * np.pi * one.times[1:] / 86_400).mean()),
        "peak_hour_share": np.log2(
            max(sum((t <= times) & (times <= t + 3_600)) for t in times) / size
        ),
    }
    columns = own_columns(one)
    assert {name: columns[name] for name in expected} == pytest.approx(expected, abs=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rule", ["spread", "literal", "none"])
def test_follow_edges_with_cycles_and_gaps_in_profiles_are_summarised(rule):
    random = np.random.default_rng(0)
    counts = np.where(random.random((40, 2, 9)) < np.linspace(0, 1, 40)[:, None, None], np.nan, 50)
    cascades = [
        prune(
            cascade(range(9), random.integers(9, size=(12, 2)), random.integers(3, size=9), *c),
            rule,
        )
        for c in counts
    ]
    assert np.abs(summaries(cascades)).max() < 100
    assert (named_summaries(cascades)["largest_branch"] <= 1).all()


def test_only_equal_calls_within_one_block_share_their_rows(data):
    some = data.cascades[:3]
    with sharing_summaries():
        first = summary_rows(some)[0]
        with sharing_summaries():
            assert summary_rows(list(some))[0] is first
        assert len(summary_rows(some, time=False)[0].columns) < len(first.columns)
        assert not np.array_equal(summary_rows(some[::-1])[0].values, first.values, equal_nan=True)
    assert summary_rows(some)[0] is not first
    assert not first.values.flags.writeable
