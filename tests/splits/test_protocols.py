from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score, matthews_corrcoef
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

import harness
from harness.splits.assignment import assign_folds
from harness.splits.groups import Relation
from harness.splits.splitters import CrossValidation, Metadata

from ..helpers import evaluate, experiment, plugin

DAY, MONDAY = 86_400, 1_583_107_200  # 2 March 2020


def dated(dataset, days):
    return replace(dataset, starts=MONDAY + np.linspace(0, days * DAY - 1, len(dataset.ids)))


def with_events(dataset, count):
    return replace(dataset, events=[f"e{row % count}" for row in range(len(dataset.ids))])


def keeps_together(planned, keys):
    keys = np.asarray(keys)
    return all(not set(keys[fold.test]) & set(keys[fold.labelled]) for fold in planned.folds)


def test_the_default_keeps_events_together_and_few_events_make_few_folds(small):
    dataset = dated(with_events(small, 5), 200)
    planned = experiment(dataset, repeats=3)
    assert keeps_together(planned, dataset.events)
    assert planned.description == "5 folds that each test one event"
    assert "there is 1 repeat, not 3" in planned.notes[0]
    for fold in planned.folds:
        assert len(fold.validation) < 0.13 * len(fold.labelled)
        assert set(small.labels[fold.validation]) == {0, 1, 2}
    assert not keeps_together(experiment(dataset, split="stratified"), dataset.events)


@pytest.mark.parametrize(
    ("days", "period", "words"),
    [(140, 7, "keep each calendar week together"), (6, 1, "6 folds that each test one day")],
)
def test_without_events_the_default_keeps_periods_together(small, days, period, words):
    planned = experiment(dataset := dated(with_events(small, 1), days))
    assert keeps_together(planned, (dataset.starts - MONDAY) // (period * DAY))
    assert (words in planned.description, bool(planned.notes)) == (True, period == 1)


def test_data_from_one_day_gets_stratified_folds_and_a_note(small):
    planned = experiment(dated(small, 1))
    assert (planned.description, "too bunched" in planned.notes[0]) == ("10 stratified folds", True)


def test_the_note_on_bunched_dates_is_only_for_folds(small):
    parts = ["test" if row % 4 else "train" for row in range(len(small.ids))]
    for split in "time", "given":
        notes = experiment(replace(dated(small, 1), parts=parts), split=split).notes
        assert not any("too bunched" in note for note in notes)


def test_a_class_within_one_event_is_refused(small):
    events = ["first" if label == 0 else f"e{row % 5}" for row, label in enumerate(small.labels)]
    with pytest.raises(harness.InputError, match="no training cascade of class 5g"):
        evaluate("prior", replace(small, events=events))


@settings(max_examples=25)
@given(st.integers(12, 40), st.integers(0, 99))
def test_repeats_of_uneven_groups_are_new_partitions(count, seed):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), random.lognormal(2, 1, count).astype(int) + 2)
    labels = random.integers(2, size=len(groups))
    metadata = Metadata(np.arange(len(groups)), groups, groups * np.nan)
    repeats = list(CrossValidation(10, 10, seed, Relation("group", groups)).split(labels, metadata))
    assert len({frozenset(frozenset(groups[d.test]) for d in folds) for folds in repeats}) == 10
    for folds in repeats:
        assert sorted(np.concatenate([d.test for d in folds])) == list(range(len(groups)))
        assert (len(folds), sum(len(set(groups[d.test])) for d in folds)) == (10, count)


@given(st.lists(st.integers(5, 40), min_size=2, max_size=4), st.integers(2, 5), st.integers(0, 999))
def test_single_cascades_get_scikit_learns_folds(counts, folds, seed):
    labels = np.random.default_rng(seed).permutation(np.repeat(range(len(counts)), counts))
    fold_of = assign_folds(labels, np.arange(len(labels)), folds, seed)
    theirs = StratifiedKFold(folds, shuffle=True, random_state=seed).split(labels, labels)
    assert [(fold_of[rows] == fold).all() for fold, (_, rows) in enumerate(theirs)] == [
        True
    ] * folds


def test_groups_are_stratified_about_as_well_as_scikit_learn_does():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), random.lognormal(1, 1, 200).astype(int) + 1)
    labels, theirs = random.choice(3, 200, p=[0.2, 0.3, 0.5])[groups], np.empty(len(groups), int)
    for fold, (_, rows) in enumerate(StratifiedGroupKFold(5).split(labels, labels, groups)):
        theirs[rows] = fold

    def worst_share(fold_of):
        return max(
            np.abs(np.bincount(fold_of[labels == k]) / np.sum(labels == k) - 0.2).max()
            for k in range(3)
        )

    assert worst_share(assign_folds(labels, groups, 5, 0)) < worst_share(theirs) + 0.03


def test_a_published_split_is_used_with_its_validation_part(small):
    parts = [("train", "train", "validation", "test", "")[row % 5] for row in range(100)]
    dataset = replace(with_events(small, 4), parts=parts)
    (fold,) = experiment(dataset, split="given").folds
    for name in "train", "validation", "test":
        assert sorted(getattr(fold, name)) == [row for row in range(100) if parts[row] == name]
    (result,) = evaluate(plugin(), dataset, split="given", repeats=2)
    assert (result.tested, len(result.to_frame())) == (20, 40)
    assert result.split.notes == [
        "There are no more partitions: repeats test the same cascades again.",
        "80 of 100 cascades are in no test part.",
        "20 of 20 test cascades (100%) share their event with training cascades.",
    ]
    assert len(harness.train("prior", dataset, split="given").labeller.accounts) == len(
        {account for row in fold.labelled for account in small.cascades[row].accounts}
    )


def test_exported_folds_give_the_same_result_again(small):
    (crossed,) = evaluate(plugin(), small, repeats=2)
    (again,) = evaluate(plugin(), small, parts=harness.export_folds(small, folds=3, repeats=2))
    assert (again.rows, again.spec.split) == (crossed.rows, "given")


def test_cascade_fold_rows_train_on_all_the_rest(small):
    rows = "".join(f"{key},{row % 2}\n" for row, key in enumerate(small.ids[:90]))
    Path("folds.csv").write_text(f"cascade,fold\n{rows}gone,1\n")
    planned = experiment(small, parts="folds.csv")
    assert [(len(fold.test), len(fold.labelled)) for fold in planned.folds] == [(45, 55)] * 2
    assert [note[:6] for note in planned.notes] == ["1 casc", "10 of "]


def test_a_split_by_time_trains_on_no_post_of_the_test_period(small):
    dataset = dated(small, 5)
    planned = experiment(dataset, split="time")
    (fold,) = planned.folds
    begins = dataset.starts[fold.test].min()
    assert (sorted(fold.test), sorted(fold.labelled)) == (list(range(80, 100)), list(range(80)))
    for row, (seen, whole) in enumerate(zip(planned.cascades, small.cascades, strict=True)):
        before = np.count_nonzero(dataset.starts[row] + whole.times <= begins)
        assert seen.size == (whole.size if row >= 80 else before)
    sizes = evaluate("prior", dataset, split="time")[0].cascades.sizes
    assert sizes == [c.size for c in planned.cascades] != [c.size for c in small.cascades]


def test_another_dataset_is_tested_with_its_classes_mapped_and_overlap_removed(small):
    other = small.subset(small.ids[60:]).relabel(
        {"other_conspiracy": "odd", "non_conspiracy": "no"}
    )
    other = replace(
        other, cascades=[replace(c, friends=None, followers=None) for c in other.cascades]
    )
    with pytest.raises(harness.InputError, match="--classes no="):
        evaluate(plugin(), small, test=other)
    (result,) = evaluate(plugin(), small, test=other, classes={"no": "non_conspiracy", "odd": ""})
    kept = [key for key in small.ids[60:] if not key.startswith("other")]
    frame, (fold,) = result.to_frame(), result.folds
    assert (sorted(frame.cascade), fold.train + fold.validation) == (sorted(kept), 60)
    assert (frame.label == frame.cascade.str.split("/").str[0]).all()
    assert result.mcc == pytest.approx(matthews_corrcoef(frame.label, frame.predicted))
    assert result.f1 == pytest.approx(f1_score(frame.label, frame.predicted, average="macro"))


def test_a_source_collected_again_leaves_the_training_side(small):
    shorter = small.subset(small.ids[:30]).pruned(first=2)
    again = replace(shorter, first=None)
    assert set(experiment(small, test=again).dataset.ids) == set(small.ids[30:])


def test_less_training_or_fewer_posts_keep_the_test_folds(small):
    whole, half, tenth, cut, more = (
        experiment(small, folds=3, **change).folds
        for change in (
            {},
            {"train_size": 0.5},
            {"train_size": 0.1},
            {"first": 3},
            {"validation": 0.2},
        )
    )
    for folds in zip(whole, half, tenth, cut, more, strict=True):
        assert len({frozenset(fold.test) for fold in folds}) == 1
        assert set(folds[2].labelled) < set(folds[1].labelled) < set(folds[0].labelled)
        assert len(folds[1].labelled) == pytest.approx(len(folds[0].labelled) / 2, abs=2)
        assert len(folds[4].validation) == pytest.approx(0.2 * len(folds[4].labelled), abs=3)


def test_inspect_sets_other_cascades_beside_the_labelled_ones(small):
    facts = harness.inspect(small, test=small.subset(small.ids[:7]))
    assert (facts["test_cascades"], facts["test_part"]["twins_of_labelled"]) == (7, 7)
