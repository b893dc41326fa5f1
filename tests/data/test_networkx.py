import pickle
from datetime import timedelta

import networkx as nx
import numpy as np
import pytest

import harness
from harness.data.cascade import seen_digest

from ..helpers import write_zip
from .corpora import fakenewsnet, pheme, upfd, weibo


def story():
    graph = nx.DiGraph([("ana", "ben"), ("ben", "cid")], length=120, y=1, title="A story")
    graph.add_node("cid", time=90, age=None, text=np.array([5, 6], np.float32), place="Oslo")
    graph.add_node("ben", time=30, age=41, followers=7)
    graph.add_node("ana", time=0, age=29.5, text=np.array([1, 2], np.float32))
    return graph


def read(graph, **options):
    return harness.from_networkx({"c": graph}, edges="spread", **options)


def there_and_back(dataset, carry=lambda graph: graph, edges="spread"):
    pairs = zip(dataset.ids, dataset.cascades, dataset.labels, strict=True)
    graphs, labels = {}, {}
    for key, cascade, label in pairs:
        graphs[key], labels[key] = carry(cascade.to_networkx()), dataset.classes[label]
    return harness.from_networkx(graphs, labels, edges=edges)


def test_only_named_attributes_become_features():
    assert read(story()).features == ()
    assert read(story()).features_left == ("age", "length", "text", "y")
    dataset = read(story(), features=["age", "text", "length"])
    assert dataset.features_left == ("y",)
    (cascade,) = dataset.test_cascades
    np.testing.assert_array_equal(cascade.node_features["age"], [29.5, 41, np.nan])
    np.testing.assert_array_equal(cascade.node_features["text"], [[1, 2], [np.nan] * 2, [5, 6]])
    np.testing.assert_array_equal(cascade.followers, [np.nan, 7, np.nan])
    assert cascade.cascade_features == {"length": 120}


@pytest.mark.parametrize("cut", [{"until": 60}, {"first": 2}, {"until": 30, "prune": "literal"}])
def test_features_survive_cutting_and_pickling(cut):
    dataset = harness.load(read(story(), features="age,text,length"), **cut)
    cascade = pickle.loads(pickle.dumps(dataset.test_cascades[0]))
    assert cascade.node_features["age"].tolist() == [29.5, 41]
    assert (cascade.node_features["text"].shape, cascade.cascade_features["length"]) == (
        (2, 2),
        120,
    )
    with pytest.raises(ValueError, match="read-only"):
        cascade.node_features["age"][0] = 0


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"age": "old"}, "node ben: age is not a number"),
        ({"age": np.inf}, "node ben: the feature age is infinite"),
        ({"text": [1, 2, 3]}, "node ben: text is not a vector of 2 numbers"),
        ({"time": None}, "node ben: time is missing"),
        ({"time": "2020-01-01T00:00:00"}, "node ben: cascade c mixes"),
        ({"account": None}, "node ben: account is missing"),
        ({"followers": -1}, "node ben: followers -1 is not a whole number"),
    ],
)
def test_faulty_attributes_are_named(attributes, message):
    graph = story()
    graph.add_node("ben", **attributes)
    with pytest.raises(harness.InputError, match=f"cascade c, {message}"):
        read(graph, features="age,text")


def test_a_graph_without_times_is_refused():
    with pytest.raises(harness.InputError, match="cascade c, node a: time is missing"):
        read(nx.DiGraph([("a", "b")]))


def test_times_may_state_their_unit_and_give_start_dates():
    graph = nx.DiGraph([("a", "b")])
    nx.set_node_attributes(graph, {"a": 1_600_000_000_000, "b": 1_600_000_001_500}, "time_ms")
    dataset = harness.from_networkx({1: graph}, {1: "x"}, edges="spread")
    assert (dataset.cascades[0].times.tolist(), dataset.starts.tolist()) == ([0, 1.5], [1.6e9])


def test_times_may_be_durations():
    graph = nx.DiGraph([("a", "b")])
    nx.set_node_attributes(graph, {"a": timedelta(0), "b": timedelta(minutes=2)}, "time")
    assert read(graph).test_cascades[0].times.tolist() == [0, 120]


def test_an_account_may_post_twice():
    graph = story()
    graph.add_node("cid", account="ana")
    accounts = read(graph).test_cascades[0].accounts
    assert accounts[0] == accounts[2] != accounts[1]


def through_graphml(graph):
    return nx.parse_graphml("".join(nx.generate_graphml(graph)))


def through_gml(graph):
    return nx.parse_gml(nx.generate_gml(graph))


def test_a_round_trip_gives_the_same_cascades(small):
    whole = small.pruned("none").subset(small.ids[:20])
    assert there_and_back(whole).digest == there_and_back(whole, through_graphml).digest
    assert there_and_back(whole, through_gml).fingerprint == whole.fingerprint
    assert there_and_back(whole, nx.reverse, "follows").fingerprint == whole.fingerprint
    again = there_and_back(small)
    for key, cascade in zip(small.ids, small.cascades, strict=True):
        copy = again.cascades[again.ids.index(key)]
        for name in "accounts", "times", "friends", "followers", "edges":
            assert np.array_equal(getattr(copy, name), getattr(cascade, name))


@pytest.mark.parametrize(
    ("files", "features"),
    [
        (pheme(), "verified"),
        (upfd(), "bert"),
        (upfd(None), "profile"),
        (fakenewsnet(), "bot_score,sentiment"),
        (weibo(), "author_friends"),
    ],
)
def test_a_round_trip_keeps_features_articles_and_absent_times(files, features):
    dataset = harness.load(write_zip("data.zip", files), features=features)
    again = there_and_back(dataset)
    assert [*map(seen_digest, again.cascades)] == [*map(seen_digest, dataset.cascades)]


def test_a_node_added_to_an_export_joins_its_account():
    graph = read(story()).test_cascades[0].to_networkx()
    graph.add_node("ana", time=100)
    accounts = read(graph).test_cascades[0].accounts
    assert accounts[0] == accounts[3]


def test_only_a_missing_label_leaves_a_graph_unlabelled():
    labels = dict(enumerate(["None", "NA", 1.0, None, np.nan]))
    dataset = harness.from_networkx(dict.fromkeys(labels, story()), labels, edges="spread")
    assert (dataset.classes, dataset.test_ids) == (("1", "NA", "None"), ("3", "4"))
