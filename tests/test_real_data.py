import json

import numpy as np
import pytest

import harness

from .features.test_measures import assert_equals_networkx
from .helpers import evaluate


@pytest.fixture(scope="module")
def mediaeval(real_data):
    return harness.load(real_data / "mediaeval.zip")


def test_mediaeval_counts(real_data, cli):
    facts = json.loads(cli("inspect", "--data", real_data / "mediaeval.zip", "--json").out)
    expected = {
        "cascades": 2341,
        "test_cascades": 1170,
        "nodes": 142_124,
        "accounts": 112_811,
        "authors": 1720,
        "edges": 339_951,
        "edges_kept": 203_881,
        "edgeless_cascades": 14,
        "simultaneous_edges": 11,
        "reachable_share": pytest.approx(0.63, abs=0.005),
    }
    assert {key: facts[key] for key in expected} == expected
    assert list(facts["classes"].values()) == [275, 398, 1668]
    assert [len(twins["labels"]) for twins in facts["duplicates"]] == [2] * 12


def test_literal_pruning_counts(mediaeval):
    facts = harness.inspect(mediaeval, prune="literal")
    assert (facts["edges_kept"], round(facts["reachable_share"], 2)) == (136_081, 0.18)


def test_twitter16_counts(real_data):
    events = real_data / "twitter16-events.csv"
    facts = harness.inspect(real_data / "twitter16.zip", split="group", groups=events)
    assert facts["classes"] == {"false": 205, "non-rumor": 205, "true": 207, "unverified": 201}
    assert facts["repairs"]["trees whose ROOT line is not first"] == 10
    assert facts["repairs"]["trees whose root is not the tweet in the file name, kept"] == 9


def test_features_of_real_cascades_equal_networkx(mediaeval, real_data):
    trees = [c for c in harness.load(real_data / "twitter16.zip").cascades if c.size < 200]
    densest = max(mediaeval.cascades, key=lambda cascade: len(cascade.edges))
    for cascade in *mediaeval.cascades[:60], *trees[:5], densest:
        assert_equals_networkx(cascade, snapshots=2)


def test_audience_works_and_finds_nothing_in_shuffled_labels(mediaeval):
    from dataclasses import replace

    assert evaluate("audience", mediaeval)[0].mcc > 0.4
    labels = np.random.default_rng(0).permutation(mediaeval.labels)
    shuffled = replace(mediaeval, labels=labels)
    assert abs(evaluate("audience", shuffled, folds=2)[0].mcc) < 0.06
