"""The two plugins that are built on the cascade summaries."""

from dataclasses import replace

import numpy as np
import pytest
from harness_plugins.audience.evidence import Communities, FirstStep, history
from harness_plugins.audience.overlap import Overlap, Roster
from sklearn.metrics import roc_auc_score

import harness
from harness.spare_core import spare_core

from ..features.by_hand import cascade
from ..helpers import configured

INGREDIENTS = ("history", "communities", "summaries")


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


def test_history_of_a_worked_example():
    roster = Roster.of([np.array([1, 2]), np.array([2, 3, 3]), np.array([4, 2])])
    labels = np.eye(2)[[0, 1, 1]]
    overlap = Overlap(roster, [np.array([3, 2, 9, 0, 2])])
    # Account 3 votes (0, 1) / 3, once although it posted twice; account 2 votes (1, 2) / 5.
    votes = np.array([1 / 5, 1 / 3 + 2 / 5])
    # Two usual cascades are added to each record. Account 3 is the author, and 2 posts next.
    usual = np.array([0.5, 0.5])
    of_author, of_next = np.array([1, 2]) / 3, np.array([2, 3]) / 5
    evidence = np.log(of_author / usual * of_next / usual)
    early = (of_author - usual + (of_next - usual) * 5 / 6) / (1 + 5 / 6 + 0.5)
    expected = [
        *(*votes / (votes.sum() + 1), np.log(3), 2 / 4, np.log(2)),
        *(*evidence / 3, *evidence / 2, *np.arcsinh(evidence)),
        *(*np.log(of_author / usual), np.log(2), *early, (1 + 5 / 6) / np.log(5)),
    ]
    np.testing.assert_allclose(history(overlap, labels, usual), [expected])


def test_no_label_of_its_own_group_enters_a_training_row():
    random = np.random.default_rng(0)
    audiences = [random.choice(30, 8) for _ in range(40)]
    audiences[1] = audiences[0]
    groups = np.arange(40) // 3
    overlap = Overlap(Roster.of(audiences), audiences, groups)
    labels = random.integers(3, size=40)
    before = history(overlap, np.eye(3)[labels], np.full(3, 1 / 3))
    for group in np.unique(groups):
        own = groups == group
        after = history(overlap, np.eye(3)[(labels + own) % 3], np.full(3, 1 / 3))
        np.testing.assert_array_equal(after[own], before[own])
        assert (after[~own] != before[~own]).any()


def test_a_training_row_sees_what_it_would_if_its_group_were_held_out():
    random = np.random.default_rng(1)
    audiences = [random.choice(60, 8) for _ in range(20)]
    groups, values = np.arange(20) // 2, random.random((20, 40))
    inside = Overlap(Roster.of(audiences), audiences, groups)
    outside = Overlap(Roster.of(audiences[2:]), audiences[:2])
    np.testing.assert_allclose(
        (inside.links(1 / inside.appearances) @ inside.cascades_of @ values)[:2],
        outside.links(1 / outside.appearances) @ outside.cascades_of @ values[2:],
        atol=1e-6,
    )


def test_audiences_of_one_community_are_close_without_sharing_an_account():
    ring = [np.array([account, (account + 1) % 4]) for account in range(4)]
    audiences = [*ring, *(accounts + 10 for accounts in ring)]
    roster = Roster.of(audiences)
    communities = Communities.fit(
        FirstStep.of(Overlap(roster, audiences, np.arange(8)), np.arange(8))
    )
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


def test_audience_draws_on_cascades_beyond_those_that_it_fits_to(monkeypatch):
    monkeypatch.setattr("harness_plugins.audience.model.KERNEL_ROWS", 40)
    # Each account is in two cascades, and those of the new ones are only in the last.
    labels = np.arange(100) % 2
    cascades = [cascade(10 * (row // 4 * 2 + row % 2) + np.arange(5)) for row in range(100)]
    predict = trained("audience", cascades, labels, 2, fallback="prior")
    assert (predict(cascades[80:]).argmax(axis=1) == labels[80:]).all()


def test_a_spare_core_changes_no_prediction(data, models):
    with spare_core(True):
        found = trained("audience", data.cascades[:250], data.labels[:250])(data.cascades[250:])
    assert np.array_equal(found, models["audience"](data.cascades[250:]))
