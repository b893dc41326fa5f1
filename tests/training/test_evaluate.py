import csv
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, matthews_corrcoef, roc_auc_score

import harness
from harness.data.dataset import build_dataset
from harness.metrics import scores
from harness.splits.experiment import Experiment
from harness.training import decision

from ..helpers import evaluate, journal, plugin, probabilities, softmax, write_plugin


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
    pooled = [np.array(repeat.probabilities) for repeat in result.repeats]
    aucs = [
        roc_auc_score(result.labels, p if task == "multiclass" else p[:, 1], multi_class="ovr")
        for p in pooled
    ]
    assert result.auc == pytest.approx(np.mean(aucs))
    assert result.mcc == pytest.approx(
        np.mean([matthews_corrcoef(result.labels, r.predicted) for r in result.repeats])
    )
    assert (
        result.confusion
        == sum(confusion_matrix(result.labels, r.predicted) for r in result.repeats).tolist()
    )
    expected = {"multiclass": [12, 17, 71], "binary": [12, 88], "conspiracy": [29, 71]}
    assert np.bincount(result.labels).tolist() == expected[task]
    assert result.repeats[0].fold_of != result.repeats[1].fold_of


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
    folds = Experiment(dataset, "multiclass", split, groups, 4, 1, 0).folds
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
    experiment = Experiment(harness.load(), "multiclass", "stratified", None, 10, 1, 0)
    for fold in experiment.folds:
        assert np.bincount(experiment.task.labels[fold.test]).tolist() == [12, 17, 71]
        assert len(fold.validation) / 900 == pytest.approx(0.03, abs=0.004)


def test_folds_ignore_the_plugin_pruning_and_deadline_and_equal_the_export(small):
    results = [
        *evaluate([plugin(), "prior"], small),
        *evaluate("prior", small, prune="none", until="1s"),
    ]
    assert len({tuple(result.repeats[0].fold_of) for result in results}) == 1
    assert evaluate("prior", small, seed=1)[0].repeats[0].fold_of != results[0].repeats[0].fold_of
    rows = csv.DictReader(harness.export_folds(small, folds=3).read_text().splitlines())
    exported = {row["cascade"]: int(row["fold"]) - 1 for row in rows if row["part"] == "test"}
    assert exported == dict(zip(small.ids, results[0].repeats[0].fold_of, strict=True))


def test_predictions_do_not_depend_on_the_number_of_workers(small, monkeypatch):
    path = write_plugin()
    alone = evaluate(path, small, params={"journal": "journal"})[0]
    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")
    parallel = evaluate(path, small, jobs=2, params={"journal": "journal"})[0]
    assert len(journal()) == 6
    assert journal()[0] not in journal()[3:]
    assert (probabilities(alone) == probabilities(parallel)).all()


def test_a_folds_predictions_ignore_its_test_labels(small):
    from dataclasses import replace

    from harness.running.backend import open_backend
    from harness.training.configure import configure
    from harness.training.jobs import train_folds

    experiment = Experiment(small, "multiclass", "stratified", None, 3, 1, 0)
    task, fold = experiment.task, experiment.folds[0]
    altered = task.labels.copy()
    altered[fold.test] = (altered[fold.test] + 1) % 3
    learner = configure(["gcn"], {"epochs": 2})[0].learner
    items, seen = learner.featurize(small.cascades), []
    with open_backend(1, None) as backend:
        for each in task, replace(task, labels=altered):

            def keep(fold, outcome, each=each):
                seen.append(
                    (
                        outcome.probabilities.tolist(),
                        outcome.rule("mcc", each, fold).offsets.tolist(),
                    )
                )

            train_folds(backend, learner, items, each, experiment.groups, [fold], keep)
    assert seen[0] == seen[1]


def test_prior_scores_chance_and_is_flagged(cli):
    done = cli("evaluate", "--plugin", "prior", "--jobs", 1)
    (result,) = harness.read_results()
    assert (result.mcc, result.accuracy, result.auc) == (0, 0.71, pytest.approx(0.5))
    assert "prior predicts only one class" in done.out
    assert "SIMULATED" in done.out


def test_auc_is_undefined_without_a_class():
    assert scores.auc(np.array([0, 1, 0]), np.full((3, 3), 1 / 3)) is None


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
    (repeat,) = evaluate(plugin(), small, decision="argmax")[0].repeats
    assert repeat.predicted == np.argmax(repeat.probabilities, axis=1).tolist()


def test_finished_work_is_reused_and_changed_work_is_not(small):
    path, settings = write_plugin(), {"params": {"journal": "journal"}, "out": "results"}
    first = evaluate(path, small, **settings)
    assert evaluate(path, small, **settings) == first
    evaluate(path, small, decision="argmax", **settings)
    assert len(journal()) == 3
    for fits, change in enumerate(
        [{"repeats": 2}, {"prune": "none"}, {"until": "1h"}, {"seed": 1}], 2
    ):
        evaluate(path, small, **settings, **change)
        assert len(journal()) == 3 * fits


def test_audit_counts_equal_plain_sets(small):
    dataset = with_twins(small)
    (result,) = evaluate("prior", dataset)
    fold_of = result.repeats[0].fold_of
    known, authors = [], 0
    for cascade, fold in zip(dataset.cascades, fold_of, strict=True):
        others = [c for c, other in zip(dataset.cascades, fold_of, strict=True) if other != fold]
        known.append(len(set(cascade.accounts) & {a for c in others for a in c.accounts.tolist()}))
        authors += cascade.accounts[0] in {c.accounts[0] for c in others}
    assert result.repeats[0].known_accounts == known
    facts = harness.inspect(dataset, folds=3)
    assert facts["fold_overlap"] == {
        "cascades": 120,
        "share_author": authors,
        "share_accounts": np.count_nonzero(known),
    }
    assert [len(twins["labels"]) for twins in facts["duplicates"]] == [2] * 20


def test_audit_notices_a_test_part_that_differs(small):
    from dataclasses import replace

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
        (lambda text: json.dumps(json.loads(text) | {"ids": []}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"classes": ["a"]}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"audit": {}}), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2}), "upgrade cascade-harness"),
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
