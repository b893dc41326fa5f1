import json

import numpy as np
import pytest

import harness

from .features.test_measures import assert_equals_networkx
from .helpers import evaluate


@pytest.fixture(scope="module")
def wico(real_data):
    return harness.load(real_data / "wico.zip")


def test_wico_counts(real_data, cli):
    facts = json.loads(cli("inspect", "--data", real_data / "wico.zip", "--json").out)
    expected = {
        "cascades": 3511,
        "test_cascades": 0,
        "nodes": 214_915,
        "accounts": 159_274,
        "authors": 2398,
        "edges": 507_566,
        "edges_kept": 304_256,
        "edgeless_cascades": 19,
        "simultaneous_edges": 26,
        "reachable_share": pytest.approx(0.62, abs=0.005),
    }
    assert {key: facts[key] for key in expected} == expected
    assert list(facts["classes"].values()) == [412, 597, 2502]
    assert [len(twins["labels"]) for twins in facts["duplicates"]] == [2] * 18


def test_literal_pruning_counts(wico):
    facts = harness.inspect(wico, prune="literal")
    assert (facts["edges_kept"], round(facts["reachable_share"], 2)) == (203_336, 0.18)


def test_twitter16_counts(real_data):
    events = real_data / "twitter16-events.csv"
    facts = harness.inspect(real_data / "twitter16.zip", split="group", groups=events)
    assert facts["classes"] == {"false": 205, "non-rumor": 205, "true": 207, "unverified": 201}
    assert facts["repairs"]["trees whose ROOT line is not first"] == 10
    assert facts["repairs"]["trees whose root is not the tweet in the file name, kept"] == 9


def test_features_of_real_cascades_equal_networkx(wico, real_data):
    trees = [c for c in harness.load(real_data / "twitter16.zip").cascades if c.size < 200]
    densest = max(wico.cascades, key=lambda cascade: len(cascade.edges))
    for cascade in *wico.cascades[:60], *trees[:5], densest:
        assert_equals_networkx(cascade, snapshots=2)


def test_audience_works_and_finds_nothing_in_shuffled_labels(wico):
    from dataclasses import replace

    two_thirds = wico.subset(key for key in wico.ids if int(key.split("/")[1]) % 3)
    assert evaluate("audience", two_thirds)[0].mcc > 0.4
    labels = np.random.default_rng(0).permutation(two_thirds.labels)
    shuffled = replace(two_thirds, labels=labels)
    assert abs(evaluate("audience", shuffled, folds=2)[0].mcc) < 0.06
