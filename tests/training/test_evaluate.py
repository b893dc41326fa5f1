import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, matthews_corrcoef, roc_auc_score

import harness
from harness.data.dataset import build_dataset
from harness.training import decision

from ..helpers import evaluate, experiment, plugin, probabilities, softmax


def with_twins(dataset):
    """The first twenty cascades again, under conflicting labels."""
    from collections import Counter

    cascades = dict(zip(dataset.ids, dataset.cascades, strict=True))
    labels = {key: dataset.classes[n] for key, n in zip(dataset.ids, dataset.labels, strict=True)}
    for key, label in zip(dataset.ids[:20], dataset.labels, strict=False):
        cascades[f"{key}-twin"], labels[f"{key}-twin"] = cascades[key], dataset.classes[label - 1]
    return build_dataset("twins", cascades, labels, Counter()).pruned("spread")


@pytest.mark.parametrize("task", ["multiclass", "binary", "conspiracy"])
def test_scores_equal_scikit_learns(small, task):
    (result,) = evaluate(plugin(), small, task=task, repeats=2)
    repeats = [result.predictions.take(rows) for rows in result.predictions.repeats()]
    aucs = [
        roc_auc_score(
            r.labels, r.probabilities[:, slice(3) if task == "multiclass" else 1], multi_class="ovr"
        )
        for r in repeats
    ]
    assert result.auc == pytest.approx(np.mean(aucs))
    assert result.mcc == pytest.approx(
        np.mean([matthews_corrcoef(r.labels, r.predicted) for r in repeats])
    )
    assert (
        result.confusion == sum(confusion_matrix(r.labels, r.predicted) for r in repeats).tolist()
    )
    expected = {"multiclass": [12, 17, 71], "binary": [12, 88], "conspiracy": [29, 71]}
    assert np.bincount(result.cascades.labels).tolist() == expected[task]
    assert (repeats[0].fold + 3 != repeats[1].fold).any()


def test_each_cascade_keeps_its_own_label_and_prediction(small):
    echo = plugin(
        featurize=lambda cascades: [c.size for c in cascades],
        fit=lambda: "nothing",
        predict=lambda items: [[1 / size, 0, 1 - 1 / size] for size in items],
    )
    frame = evaluate(echo, small)[0].to_frame().set_index("cascade")
    for key, cascade in zip(small.ids, small.cascades, strict=True):
        assert frame.loc[key, "label"] == key.split("/")[0]
        assert frame.loc[key, "p_5g_corona_conspiracy"] == pytest.approx(1 / cascade.size)


@pytest.mark.parametrize("split", ["stratified", "author", "group"])
def test_folds_partition_the_data_and_keep_twins_and_groups_together(small, split):
    dataset = with_twins(small)
    groups = (
        {key: row // 3 for row, key in enumerate(sorted(dataset.ids)[::-1])}
        if split == "group"
        else None
    )
    folds = experiment(dataset, split=split, groups=groups, folds=4).folds
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(120))
    for fold in folds:
        parts = fold.train, fold.validation, fold.test
        assert sorted(np.concatenate(parts)) == list(range(120))
        ties = [[key.removesuffix("-twin") for key in dataset.ids]]
        ties += [[c.accounts[0] for c in dataset.cascades]] if split == "author" else []
        ties += [[groups[key] for key in dataset.ids]] if groups else []
        for tie in ties:
            assert sum(len({tie[row] for row in part}) for part in parts) == len(set(tie))


def test_default_protocol_is_the_papers():
    default = experiment(None)
    for fold in default.folds:
        assert np.bincount(default.task.labels[fold.test]).tolist() == [12, 17, 71]
        assert len(fold.validation) / 900 == pytest.approx(0.03, abs=0.004)


def test_folds_ignore_the_plugin_pruning_and_deadline_and_equal_the_export(small):
    results = [
        *evaluate([plugin(), "prior"], small),
        *evaluate("prior", small, prune="none", until="1s"),
    ]
    assert len({tuple(result.rows.fold) for result in results}) == 1
    assert evaluate("prior", small, seed=1)[0].rows.fold != results[0].rows.fold
    rows = csv.DictReader(harness.export_folds(small, folds=3).read_text().splitlines())
    exported = {row["cascade"]: int(row["fold"]) - 1 for row in rows if row["part"] == "test"}
    assert exported == dict(zip(small.ids, results[0].rows.fold, strict=True))


def test_a_folds_predictions_ignore_its_test_labels(small):
    parts = {key: "test" if row % 3 else "train" for row, key in enumerate(small.ids)}
    altered = small.labels.copy()
    altered[1::3] = (altered[1::3] + 1) % 3
    first, second = (
        evaluate(plugin(), dataset, parts=parts)[0]
        for dataset in (small, replace(small, labels=altered))
    )
    assert first.rows == second.rows
    assert first.mcc != second.mcc


def test_prior_scores_chance_and_is_flagged(cli):
    done = cli("evaluate", "--plugin", "prior", "--jobs", 1)
    (result,) = harness.read_results()
    assert (result.mcc, result.accuracy, result.auc) == (0, 0.71, pytest.approx(0.5))
    assert "prior predicts only one class" in done.out
    assert "SIMULATED" in done.out


@pytest.mark.parametrize("strength", [0.3, 0.7, 1.5])
def test_decision_rule_is_near_the_best_with_or_without_class_weights(strength):
    random, shares = np.random.default_rng(0), np.array([0.12, 0.17, 0.71])
    labels = random.choice(3, 60_000, p=shares)
    evidence = random.normal(size=(len(labels), 3)) + strength * np.eye(3)[labels]
    posterior = softmax(strength * evidence + np.log(shares))
    powers = [
        matthews_corrcoef(labels, (posterior / shares**a).argmax(axis=1))
        for a in (0, 0.25, 0.5, 0.75, 1)
    ]
    for model in posterior, softmax(strength * evidence):
        rule = decision.fit_rule("mcc", labels, labels[:63], model[:63])
        assert matthews_corrcoef(labels, rule.decide(model)) > max(powers) - 0.005


def test_argmax_is_an_option(small):
    rows = evaluate(plugin(), small, decision="argmax")[0].rows
    assert rows.predicted == np.argmax(rows.probabilities, axis=1).tolist()


def test_audit_counts_equal_plain_sets(small):
    dataset = with_twins(small)
    (result,) = evaluate("prior", dataset)
    fold_of = result.rows.fold
    known, authors = [], 0
    for cascade, fold in zip(dataset.cascades, fold_of, strict=True):
        others = [c for c, other in zip(dataset.cascades, fold_of, strict=True) if other != fold]
        known.append(len(set(cascade.accounts) & {a for c in others for a in c.accounts.tolist()}))
        authors += cascade.accounts[0] in {c.accounts[0] for c in others}
    assert result.rows.known_accounts == known
    facts = harness.inspect(dataset, folds=3)
    assert facts["fold_overlap"] == {
        "cascades": 120,
        "share_author": authors,
        "share_accounts": np.count_nonzero(known),
    }
    assert [len(twins["labels"]) for twins in facts["duplicates"]] == [2] * 20


def test_audit_notices_a_test_part_that_differs(small):
    def differing(dataset):
        return [each["differs"] for each in harness.inspect(dataset)["test_part"]["medians"]]

    assert not any(differing(small))
    assert all(differing(replace(small, test_cascades=small.pruned(until="5m").test_cascades)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-200], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"predicted": [2', '"predicted": [1'), "checksum"),
        (lambda text: json.dumps(json.loads(text) | {"folds": []}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"classes": ["a"]}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"audit": {}}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 3}), "upgrade cascade-harness"),
    ],
)
def test_damaged_or_newer_results_are_named_and_left_alone(small, cli, damage, message):
    evaluate("prior", small, out="results")
    (path,) = Path("results").iterdir()
    path.write_text(damaged := damage(path.read_text()))
    for command in "compare", "report":
        done = cli(command)
        assert (done.code, path.name in done.err, message in done.err) == (2, True, True)
    with pytest.raises(harness.InputError, match=message):
        evaluate("prior", small, out="results")
    assert path.read_text() == damaged


@pytest.mark.parametrize("is_named", [True, False])
def test_a_data_frame_is_read_by_its_columns(small, is_named):
    sound, headings = plugin(), list(small.classes) if is_named else [0, 1, 2]

    def predict(state, items):
        import pandas as pd

        return pd.DataFrame(sound.predict(state, items), columns=headings).iloc[:, [2, 0, 1]]

    plain, framed = (evaluate(each, small)[0] for each in (sound, plugin(predict=predict)))
    np.testing.assert_allclose(probabilities(framed), probabilities(plain))


def test_objects_in_the_place_of_results_and_paths_get_a_message(small):
    results = evaluate("prior", small)
    with pytest.raises(harness.InputError, match="join several lists"):
        harness.compare([results, results])
    with pytest.raises(harness.InputError, match="path of a run file"):
        harness.score(results[0])
    with pytest.raises(harness.InputError, match="would hold CSV"):
        harness.predict(harness.train("prior", small), small, out="labels.xlsx")
