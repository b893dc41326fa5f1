import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.data import ids, limits
from harness.data.accounts import account_numbers, scramble
from harness.data.cascade import seen_digest
from harness.data.posts import Posts, build_from_posts

NAN = float("nan")


def build(rows, *columns, **more):
    """Rows of post, parent, time and the further columns."""
    names = ("post", "parent", "time", *columns)
    table = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    return build_from_posts("posts", Posts(**table | more))


def test_cascades_are_found_from_parents():
    rows = [
        ("c", "b", 1030, "ana", None),
        ("a", None, 1000, "ana", "fake"),
        ("x", "-1", 2000, "7", "real"),
        ("b", "a", 1010, "1234567890123456789", "fake"),
    ]
    dataset = build(rows, "account", "label")
    assert dict(zip(dataset.ids, dataset.starts, strict=True)) == {"a": 1000, "x": 2000}
    cascade = dataset.cascades[dataset.ids.index("a")]
    assert cascade.times.tolist() == [0, 10, 30]
    assert cascade.edges.tolist() == [[0, 1], [1, 2]]
    expected = scramble(account_numbers(["ana", "1234567890123456789", "ana"]))
    assert cascade.accounts.tolist() == expected.tolist()
    assert dataset.repairs == {}


def test_every_repair_is_counted():
    rows = [
        (1, None, 0),
        (2, 1, 10),
        (2, 1, 10),
        (2, 1, 11),
        (3, 2, 5),
        (4, 99, 20),
        (5, None, 30),
        (6, 7, 40),
        (7, 6, 50),
        (8, 7, NAN),
    ]
    dataset = build(rows, cascade=["c"] * len(rows))
    assert dataset.repairs == {
        "repeated posts merged": 1,
        "repeats of a post that differ from it, left out": 1,
        "posts earlier than their parent, moved to its time": 1,
        "posts whose parent is missing, joined to the source": 1,
        "further posts without a parent, joined to the source": 1,
        "cycles of parents, broken at their earliest post": 1,
        "posts without a time, given their parent's": 1,
    }
    (cascade,) = dataset.test_cascades
    assert cascade.times.tolist() == [0, 10, 10, 20, 30, 40, 50, 50]
    links = [[0, 10], [0, 20], [0, 30], [0, 40], [10, 10], [40, 50], [50, 50]]
    assert sorted(cascade.times[cascade.edges].tolist()) == links


def test_answers_to_one_missing_post_are_one_cascade():
    dataset = build([(2, 1, 10), (3, 1, 20), (5, 4, 30)])
    assert dataset.test_ids == ("1", "4")
    assert [cascade.size for cascade in dataset.test_cascades] == [2, 1]
    assert dataset.repairs["cascades whose source is missing, begun at a later post"] == 2


def test_articles_and_unknown_accounts_share_no_key():
    rows = [(0, None, NAN, None), (1, 0, 500, "ana"), (2, 0, 560, None), (3, 0, 570, "")] * 2
    rows[-1] = (3, 0, 570, "ben")
    dataset = build(rows, "account", cascade=list("aaaabbbb"))
    first, second = dataset.test_cascades
    assert first.times.tolist() == [0, 0, 60, 70]
    assert len({*first.accounts, *second.accounts}) == 7
    assert not dataset.has_authors


def test_plugins_see_nothing_of_dates_events_and_parts():
    def read(start, event, part):
        rows = [(1, None, NAN, None), (2, 1, start, "ana"), (3, 1, start, None)]
        return build(rows, "account", label=["x"] * 3, event=[event] * 3, part=[part] * 3)

    early, late = read(1e9, "flood", "train"), read(2e9, "fire", "test")
    assert pickle.dumps(early.cascades) == pickle.dumps(late.cascades)
    assert (early.fingerprint == late.fingerprint) and (early.digest != late.digest)


def test_articles_with_one_number_in_two_datasets_share_no_key():
    first, second = (build([(1, None, NAN, None), (2, 1, 5, name)], "account") for name in "ab")
    assert first.test_cascades[0].accounts[0] != second.test_cascades[0].accounts[0]


def test_an_authors_unanswered_posts_are_no_duplicates():
    rows = [(1, None, 0, "ana", "fake"), (2, None, 900, "ana", "real")]
    assert harness.inspect(build(rows, "account", "label"))["duplicates"] == []


def test_rows_that_disagree_on_a_label_are_named():
    with pytest.raises(harness.InputError, match="row 2: cascade 1 has the label 'b' here"):
        build([(1, None, 0, "a"), (2, 1, 5, "b")], "label")


@pytest.mark.parametrize(
    "use", [np.diff, len, list, lambda t: t[-1], lambda t: t / 60, lambda t: t.max(), np.asarray]
)
def test_any_use_of_absent_times_is_refused(use):
    dataset = build([(3, 2, 0), (2, 1, 0), (1, None, 0)], time=None)
    cascade = pickle.loads(pickle.dumps(dataset.test_cascades[0]))
    assert (cascade.has_times, cascade.edges.tolist()) == (False, [[0, 1], [1, 2]])
    with pytest.raises(harness.InputError, match="no times"):
        use(cascade.times)


def test_a_cascade_past_the_limit_is_refused_with_its_true_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NODES", 10)
    with pytest.raises(harness.InputError, match="cascade 1: 25 nodes; the limit is 10"):
        build([(post, post - 1, post) for post in range(1, 26)])


@pytest.mark.parametrize("shape", ["chain", "star"])
def test_a_million_posts(shape):
    posts = np.arange(1, 1_000_001)
    parents = posts - 1 if shape == "chain" else np.minimum(posts - 1, 1)
    dataset = build_from_posts(shape, Posts(posts, parents, posts * 1.0))
    assert np.array_equal(dataset.test_cascades[0].edges + 1, np.column_stack((parents, posts))[1:])
    assert dataset.pruned(until=99).test_cascades[0].size == 100


POST = st.integers(1, 12)
TIME = st.sampled_from([0, 1, 2, 3, NAN])
ROW = st.tuples(POST, st.none() | POST, TIME, st.sampled_from(["a", "b", None]), st.integers(1, 2))


@settings(max_examples=150)
@given(st.lists(ROW, min_size=1, max_size=16), st.booleans(), st.randoms())
def test_any_table_gives_trees_whatever_its_order(rows, is_named, random):
    def read():
        score = np.array([hash(row[:2]) % 3 for row in rows], float)
        unnamed = {} if is_named else {"cascade": None}
        return build(rows, "account", "cascade", node_features={"score": score}, **unnamed)

    dataset = read()
    posts = {(row[0], row[4] if is_named else 0) for row in rows}
    assert sum(cascade.size for cascade in dataset.test_cascades) == len(posts)
    for cascade in dataset.test_cascades:
        graph = cascade.to_networkx()
        assert nx.is_arborescence(graph)
        assert graph.in_degree(0) == cascade.times[0] == 0
        assert (np.diff(cascade.times) >= 0).all()
        assert (np.diff(cascade.times[cascade.edges]) >= 0).all()
    random.shuffle(rows)
    again = read()
    assert (again.test_ids, again.repairs) == (dataset.test_ids, dataset.repairs)
    assert [*map(seen_digest, again.test_cascades)] == [*map(seen_digest, dataset.test_cascades)]


IDS = st.text(max_size=20) | st.text("ab\0", max_size=18) | st.integers(-9, 10**19).map(str)


@given(st.lists(IDS, min_size=1), st.lists(IDS))
def test_columns_of_ids_agree_with_single_ids(posts, parents):
    texts = [text for text in posts + parents + posts if text]
    column = ids.as_array(["not in the slice", *texts])[1:]
    assert ids.account_column(column).tolist() == account_numbers(texts).tolist()
    numbers = np.concatenate(ids.post_columns(column[: len(posts)], column[len(posts) :]))
    assert len(set(texts)) == len(set(numbers)) == len(set(zip(texts, numbers, strict=True)))
