"""The cascade summaries, and the two plugins built on them."""

from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from harness_plugins.audience.evidence import Communities, history
from harness_plugins.audience.overlap import Overlap, Roster
from sklearn.metrics import roc_auc_score

import harness
from harness.data.cascade import build_cascade
from harness.features import named_summaries, summaries

from ..helpers import configured

INGREDIENTS = ("history", "communities", "summaries")


def cascade(accounts, follows=(), times=None, friends=None, followers=None):
    times = np.arange(len(accounts)) if times is None else times
    counts = [None if given is None else np.array(given, float) for given in (friends, followers)]
    columns = np.array(accounts), np.array(times, float), np.array(follows, int)
    return build_cascade("by hand", *columns, *counts, repairs=Counter())


def renamed(cascades):
    return [replace(one, accounts=~one.accounts) for one in cascades]


def trained(plugin, cascades, labels, classes=3, **params):
    """A function from cascades to probabilities."""
    model = configured(plugin, **params)
    train = harness.Examples(tuple(model.featurize(cascades)), labels, np.arange(len(labels)))
    state = model.fit(train, train.take([]), [str(label) for label in range(classes)], seed=0)
    return lambda unseen: model.predict(state, model.featurize(unseen))


@pytest.fixture(scope="module")
def data():
    return harness.simulate(cascades=600, seed=1)


@pytest.fixture(scope="module")
def models(data):
    training = data.cascades[:250], data.labels[:250]
    return {plugin: trained(plugin, *training) for plugin in ("structure", "audience")}


def auc(data, probabilities):
    return roc_auc_score(data.labels[250:], probabilities, multi_class="ovr")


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


def test_history_of_a_worked_example():
    roster = Roster.of([np.array([1, 2]), np.array([2, 3, 3]), np.array([4, 2])])
    labels = np.eye(2)[[0, 1, 1]]
    overlap = Overlap(roster, [np.array([3, 2, 9, 0, 2])])
    # Account 3 votes (0, 1) / 3, once although it posted twice; account 2 votes (1, 2) / 5.
    votes = np.array([1 / 5, 1 / 3 + 2 / 5])
    expected = [*votes / (votes.sum() + 1), np.log(3), 2 / 4, np.log(2)]
    np.testing.assert_allclose(history(overlap, labels), [expected])


def test_no_label_of_its_own_group_enters_a_training_row():
    random = np.random.default_rng(0)
    audiences = [random.choice(30, 8) for _ in range(40)]
    audiences[1] = audiences[0]
    groups = np.arange(40) // 3
    overlap = Overlap(Roster.of(audiences), audiences, groups)
    labels = random.integers(3, size=40)
    before = history(overlap, np.eye(3)[labels])
    for group in np.unique(groups):
        own = groups == group
        after = history(overlap, np.eye(3)[(labels + own) % 3])
        np.testing.assert_array_equal(after[own], before[own])
        assert (after[~own] != before[~own]).any()


def test_a_training_row_sees_what_it_would_if_its_group_were_held_out():
    random = np.random.default_rng(1)
    audiences = [random.choice(60, 8) for _ in range(20)]
    groups, values = np.arange(20) // 2, random.random((20, 40))
    inside = Overlap(Roster.of(audiences), audiences, groups)
    outside = Overlap(Roster.of(audiences[2:]), audiences[:2])
    np.testing.assert_allclose(
        inside.gather(1 / inside.appearances, values)[:2],
        outside.gather(1 / outside.appearances, values[2:]),
    )


def test_audiences_of_one_community_are_close_without_sharing_an_account():
    ring = [np.array([account, (account + 1) % 4]) for account in range(4)]
    audiences = [*ring, *(accounts + 10 for accounts in ring)]
    roster = Roster.of(audiences)
    communities = Communities.fit(Overlap(roster, audiences, np.arange(8)), np.arange(8))
    first, second, foreign, unknown = communities.place(
        Overlap(roster, [np.array([account]) for account in (0, 2, 10, 99)])
    )
    assert first @ second > 0.5
    assert first @ foreign == 0
    assert not unknown.any()


def test_audience_beats_structure_which_beats_chance(data, models):
    scores = {name: auc(data, predict(data.cascades[250:])) for name, predict in models.items()}
    assert scores["audience"] > scores["structure"] > 0.6


@pytest.mark.parametrize("plugin", ["structure", "audience"])
def test_a_prediction_ignores_the_other_test_cascades(data, models, plugin):
    unseen = data.cascades[250:]
    alone = np.vstack([models[plugin]([one]) for one in unseen[:5]])
    np.testing.assert_allclose(models[plugin](unseen)[:5], alone, atol=1e-7)


@pytest.mark.parametrize("plugin", ["structure", "audience"])
def test_renaming_every_account_changes_nothing(data, models, plugin):
    cascades = renamed(data.cascades)
    predict = trained(plugin, cascades[:250], data.labels[:250])
    expected = models[plugin](data.cascades[250:])
    np.testing.assert_allclose(predict(cascades[250:]), expected, atol=0.01)


def test_audience_is_structure_when_no_account_is_known(data, models):
    unseen = data.cascades[250:]
    by_structure = models["structure"](unseen)
    np.testing.assert_allclose(models["audience"](renamed(unseen)), by_structure)
    assert np.abs(models["audience"](unseen) - by_structure).max() > 0.1


@pytest.mark.parametrize("ingredient", INGREDIENTS)
def test_each_ingredient_alone_finds_only_what_it_is_meant_to(ingredient):
    # All cascades have one shape; each class has its own pool of accounts.
    random = np.random.default_rng(2)
    labels = np.arange(120) % 4
    cascades = [cascade(100 * label + random.permutation(12)[:5]) for label in labels]
    switches = {name: name == ingredient for name in INGREDIENTS}
    predict = trained("audience", cascades[:80], labels[:80], 4, fallback="prior", **switches)
    accuracy = np.mean(predict(cascades[80:]).argmax(axis=1) == labels[80:])
    assert accuracy == (0.25 if ingredient == "summaries" else 1)


def test_audience_refuses_to_run_with_no_ingredient():
    with pytest.raises(harness.InputError, match="leave one of"):
        configured("audience", **dict.fromkeys(INGREDIENTS, False))


@pytest.mark.parametrize("plugin", ["structure", "audience"])
def test_a_few_bare_cascades_with_no_shared_account_and_an_absent_class(plugin):
    labels = np.arange(20) % 2 * 2
    cascades = [cascade(10 * row + np.arange(1 + label)) for row, label in enumerate(labels)]
    probabilities = trained(plugin, cascades, labels)([cascade([900]), cascade([901, 902, 10])])
    assert probabilities.argmax(axis=1).tolist() == [0, 2]
    assert not probabilities[:, 1].any()
