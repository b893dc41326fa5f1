"""The bundled plugins on data with more, or less, than WICO has."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import harness
from harness.data.untimed import NO_TIMES
from harness.features import Named, summaries, summary_rows
from harness.tabular import Columns

from ..helpers import tree_of
from .hooks import fit, hooks, predict, with_features

PRIOR = SimpleNamespace(
    featurize=lambda cascades: [None] * len(cascades),
    fit=lambda train, validation, classes, seed: np.bincount(train.labels) / len(train),
    predict=lambda shares, items: np.tile(shares, (len(items), 1)),
)
FEATURE_USERS = {
    "structure": {"trees": 20},
    "audience": {"fallback": PRIOR},
    **{name: {"epochs": 1} for name in ("gcn", "dgcnn", "gat")},
}


def changed(cascades, **fields):
    return [replace(one, **fields) for one in cascades]


@pytest.mark.parametrize("name", FEATURE_USERS)
def test_each_feature_is_used_and_a_lacking_one_is_named(small, name):
    plugin, cascades = hooks(name, **FEATURE_USERS[name]), with_features(small.cascades[:80])
    _, state = fit(plugin, cascades, small.labels[:80])
    usual = predict(plugin, state, cascades[:20])
    assert_allclose(usual.sum(axis=1), 1)
    assert_allclose(predict(plugin, state, cascades[7:8]), usual[7:8], atol=1e-6)
    for level in "node_features", "cascade_features":
        for feature in getattr(cascades[0], level):
            negated = [
                replace(one, **{level: {**own, feature: -own[feature]}})
                for one in cascades[:20]
                for own in [getattr(one, level)]
            ]
            assert np.abs(predict(plugin, state, negated) - usual).max() > 1e-4, feature

    one = cascades[0]
    more = replace(one, node_features={**one.node_features, "added": np.ones(one.size)})
    assert_allclose(predict(plugin, state, [more]), usual[:1], atol=1e-6)
    wider = replace(one, node_features={**one.node_features, "text": np.ones((one.size, 6))})
    with pytest.raises(harness.InputError, match=r"'text' of 5 numbers, .* 'text' of 6 numbers"):
        predict(plugin, state, [wider])
    with pytest.raises(harness.InputError, match="with the cascade feature 'length'"):
        predict(plugin, state, [replace(one, cascade_features={})])


@pytest.mark.parametrize("level", ["node_features", "cascade_features"])
def test_one_telling_number_is_found_beside_a_wide_vector_of_noise(level):
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    rows = (4,) if level == "node_features" else ()
    cascades = [
        replace(
            tree_of([0, 0, 1]),
            **{
                level: {
                    "clue": 1e-4 * (6 * label - 9 + random.normal(size=rows)),
                    "noise": 1e4 * random.normal(size=(*rows, 100)),
                }
            },
        )
        for label in labels
    ]
    plugin = hooks("structure", trees=20)
    _, state = fit(plugin, cascades, labels, "ab")
    assert np.mean(predict(plugin, state, cascades[150:]).argmax(axis=1) == labels[150:]) > 0.9


def test_summaries_skip_missing_values_as_numpy_does(small):
    cascades = with_features([one for one in small.cascades if one.size > 9][:20])
    for one, row in zip(cascades, summary_rows(cascades), strict=True):
        tone, text = one.node_features["tone"], one.node_features["text"]
        followers = np.log2(np.maximum(one.followers[1:], 1))
        expected = {
            "friend and follower counts/followers_p25": np.nanpercentile(followers, 25),
            "the node feature 'tone'/0_author": tone[0],
            "the node feature 'tone'/0_mean": np.nanmean(tone[1:]),
            "the node feature 'tone'/0_p100": np.nanmax(tone[1:]),
            "the node feature 'text' of 5 numbers/3_deviation": np.nanstd(text[1:, 3]),
            "the cascade feature 'topic' of 3 numbers/2": one.cascade_features["topic"][2],
        }
        assert_allclose([row.values[row.columns.index(n)] for n in expected], [*expected.values()])
        assert_array_equal(summary_rows([one])[0].values, row.values)
    assert np.isfinite(summaries(changed(cascades, times=NO_TIMES, friends=None))).all()


def test_gaps_are_filled_from_the_training_part():
    names = ("edges/a", "edges/never", "own/b")
    training = [[1, np.nan, 10], [2, np.nan, 12], [9, np.nan, 16], [4, np.nan, np.nan]]
    columns = Columns.fit([Named(names, np.array(row)) for row in training])
    table = columns.table([Named(names, np.array([[np.nan, 5, 15], [7, 5, np.nan]]))])
    # b has the median 12 and lies 2 and 4 away from it, so its unit is 3.
    assert_allclose(table, [[3, np.arcsinh(1), 0], [7, 0, 1]])


@pytest.mark.parametrize(
    ("switch", "lack", "cause"),
    [
        ("time", {"times": NO_TIMES}, "times"),
        ("profile", {"friends": None, "followers": None}, "friend and follower counts"),
    ],
)
def test_a_model_uses_what_training_had_and_names_what_it_misses(small, switch, lack, cause):
    full, labels = small.cascades[:60], small.labels[:60]
    bare, plugin = changed(full, **lack), hooks("structure", trees=5)
    on_bare = fit(plugin, bare, labels)[1]
    assert_array_equal(predict(plugin, on_bare, full), predict(plugin, on_bare, bare))
    with pytest.raises(harness.InputError, match=f"with {cause}, which .* --set {switch}=false"):
        predict(plugin, fit(plugin, full, labels)[1], bare)

    without = hooks("structure", trees=5, **{switch: False})
    on_full = fit(without, full, labels)[1]
    assert_array_equal(predict(without, on_full, bare), predict(plugin, on_bare, bare))

    assert hooks("gat").call("featurize", cascades=bare)
    for name in "structure", "gcn", "gat":
        with pytest.raises(harness.InputError, match=f"it needs {cause}"):
            hooks(name, **{switch: True}).call("featurize", cascades=bare)


def test_growth_needs_times(small):
    with pytest.raises(harness.InputError, match="has no times"):
        hooks("malstm_fcn").call("featurize", cascades=changed(small.cascades, times=NO_TIMES))


@pytest.mark.parametrize(("in_training", "later"), [(False, False), (False, True), (True, False)])
def test_audience_is_its_fallback_without_accounts(small, in_training, later):
    plugin, labels = hooks("audience", fallback=PRIOR), small.labels[:80]
    _, state = fit(plugin, changed(small.cascades[:80], has_accounts=in_training), labels)
    state = plugin.call("load", saved=plugin.call("save", state=state))
    predicted = predict(plugin, state, changed(small.cascades[:5], has_accounts=later))
    assert_allclose(predicted, [np.bincount(labels[:60]) / 60] * 5)


@pytest.mark.parametrize("name", ["structure", "audience"])
def test_lone_posts_beside_viral_cascades(name):
    viral = [tree_of(np.zeros(50_000, int)), tree_of(np.arange(50_000))]
    cascades = [*viral, *[tree_of(np.zeros(0, int)), tree_of([0, 0, 1])] * 20]
    plugin = hooks(name, **FEATURE_USERS[name])
    items, state = fit(plugin, cascades, np.array([1, 1, *[0, 1] * 20]), "ab")
    assert plugin.call("predict", state=state, items=items[:4]).argmax(axis=1).tolist() == [
        1,
        1,
        0,
        1,
    ]


def test_an_edge_that_an_edited_cascade_repeats_is_one_relation(small):
    once = max(small.cascades, key=lambda one: len(one.edges))
    twice = replace(once, edges=once.edges.repeat(2, axis=0))
    expected, found = hooks("gat").call("featurize", cascades=[once, twice])
    assert found.kinds.tolist() == expected.kinds.tolist()
