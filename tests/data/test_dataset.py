import json
from dataclasses import replace

import numpy as np
import pytest

import harness
from harness.data.cascade import seen_digest
from harness.data.posts import Posts, build_from_posts

from ..helpers import write_zip
from .corpora import pheme, upfd

LABELS = {"a": "fake", "b": "real", "c": "satire", "d": None}


def build(labels=LABELS, **changes):
    """Each cascade is a source and two answers, and depends on its id alone."""
    rows = [(key, ord(key) * 10 + step, step) for key in labels for step in range(3)]
    columns = {
        "post": [post for _, post, _ in rows],
        "parent": [post - 1 if step else None for _, post, step in rows],
        "time": np.array([1e9 + ord(key) * (step + 1) for key, _, step in rows]),
        "account": [post for _, post, _ in rows],
        "cascade": [key for key, _, _ in rows],
        "label": [labels[key] for key, _, _ in rows],
        "event": [key.upper() for key, _, _ in rows],
        "node_features": {"score": np.array([post / 7 for _, post, _ in rows])},
    }
    return build_from_posts("posts", Posts(**columns | changes))


@pytest.mark.parametrize("cut", [{}, {"until": 100}, {"first": 1, "rule": "literal"}])
def test_a_subset_or_relabelling_is_as_if_it_had_been_read(cut):
    dataset = build().pruned(**cut)
    expected = build({key: LABELS[key] for key in "acd"}).pruned(**cut)
    assert dataset.subset(["d", "c", "a"]).digest == expected.digest
    expected = build({"a": "fake", "b": None, "c": "fake", "d": "real"}).pruned(**cut)
    relabelled = dataset.relabel({"satire": "fake"}, cascades={"b": None, "d": "real"})
    assert (relabelled.classes, relabelled.test_ids) == (("fake", "real"), ("b",))
    assert relabelled.fingerprint == expected.fingerprint
    assert [*map(seen_digest, relabelled.cascades)] == [*map(seen_digest, expected.cascades)]


def test_unknown_ids_and_classes_are_named():
    with pytest.raises(harness.InputError, match="has no cascade z"):
        build().subset(["a", "z"])
    with pytest.raises(harness.InputError, match="Did you mean satire"):
        build().relabel({"satyre": "fake"})
    with pytest.raises(harness.InputError, match="use subset"):
        replace(build(), cascades=build().cascades[:1])


def test_the_digest_covers_all_that_can_change_a_result():
    dataset = build()
    later = tuple(replace(c, times=c.times * 2) for c in dataset.test_cascades)
    same_labelled_cascades = [
        dataset,
        replace(dataset, test_cascades=later),
        replace(dataset, events=("A",) * 3),
        replace(dataset, starts=dataset.starts + 1),
        replace(dataset, parts=("test",) * 3),
        replace(dataset, annotations={"veracity": {"a": "true"}}),
        dataset.pruned(until=100),
        dataset.pruned(first=2),
        dataset.pruned("literal"),
    ]
    others = [
        replace(dataset, labels=dataset.labels[::-1]),
        dataset.with_features([]),
        build(node_features={"score": np.zeros(12)}),
    ]
    variants = same_labelled_cascades + others
    assert len({each.digest for each in variants}) == len(variants)
    assert len({each.fingerprint for each in variants}) == 1 + len(others)
    assert build().digest == dataset.digest


def test_taking_a_feature_keeps_the_order_of_rows():
    assert build().ids == build(node_features={}).ids


def test_an_edited_copy_and_its_original_are_two_datasets(small):
    edgeless = tuple(replace(c, edges=c.edges[:0]) for c in small.cascades)
    copy = replace(small, cascades=edgeless)
    assert copy.fingerprint != small.fingerprint
    assert not any(len(c.edges) for c in copy.pruned(until="1h").subset(copy.ids[:9]).cascades)
    with pytest.raises(harness.InputError, match="prune first, and then edit"):
        copy.pruned("none")


def test_inspect_lists_events_dates_features_and_repairs(cli):
    path = write_zip("pheme.zip", pheme())
    facts = json.loads(cli("inspect", "--data", path, "--json").out)
    assert facts["groups"] == 2
    assert facts["events"]["flood"] == {"non-rumour": 0, "rumour": 1}
    assert facts["dates"] == {"cascades": 2, "earliest": "2017-07-14", "latest": "2017-07-14"}
    assert facts["annotations"] == {"veracity": {"false": 1}}
    shown = cli("inspect", "--data", path).out
    for text in "flood", "2017-07-14", "verified", "posts whose parent is missing":
        assert text in shown


def test_inspect_counts_neither_articles_nor_unknown_accounts(cli):
    facts = harness.inspect(write_zip("upfd.zip", upfd()), features="bert")
    assert (facts["accounts"], facts["authors"], facts["groups"]) == (2, 0, 0)
    assert facts["features"] == {"taken": ["bert"], "left": ["profile"]}
    assert facts["parts"] == {"train": 1, "test": 1}
    facts = harness.inspect(write_zip("bare.zip", upfd(None)))
    assert (facts["accounts"], facts["times"], facts["dates"]) == (0, False, None)
    assert "it has no times" in cli("inspect", "--data", "bare.zip").out
