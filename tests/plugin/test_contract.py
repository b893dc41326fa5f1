"""The contract, from the plugin's side and from the harness's."""

import json
import shlex
from dataclasses import fields
from pathlib import Path
from typing import Literal

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.svm import SVC

import harness

from ..helpers import (
    PLUGIN_FILE,
    evaluate,
    journal,
    models,
    plugin,
    probabilities,
    write_files,
    write_plugin,
)


def test_plugins_see_no_ids_no_class_order_and_cannot_write(small):
    def featurize(cascades):
        names = [field.name for field in fields(cascades[0])]
        assert names[:6] == ["accounts", "times", "friends", "followers", "follows", "edges"]
        assert names[6:] == ["node_features", "cascade_features", "has_accounts"]
        assert not any(getattr(cascades[0], name).flags.writeable for name in names[:6])
        return [c.times.copy() for c in cascades]

    def fit(train, validation):
        for array in train.items[0], train.labels, validation.groups:
            assert not array.flags.writeable
        assert (np.diff(train.labels) < 0).any()
        return 1

    evaluate(
        plugin(featurize=featurize, fit=fit, predict=lambda items: [[1, 0, 0]] * len(items)), small
    )
    assert np.count_nonzero(np.diff(small.labels)) > 25


@pytest.mark.parametrize("rows", [[-1], [True, False], [True] * 4])
def test_examples_refuse_rows_that_numpy_would_misread(rows):
    with pytest.raises(IndexError):
        harness.Examples(("a", "b", "c"), np.arange(3), np.arange(3)).take(rows)


def test_one_folds_changes_to_items_do_not_reach_the_next(small):
    def fit(train):
        assert not any(train.items)
        for item, label in zip(train.items, train.labels, strict=True):
            item["label"] = label
        return 1

    def predict(items):
        return [[1, 0, 0] if "label" in item else [0, 0, 1] for item in items]

    scribbler = plugin(featurize=lambda cascades: [{} for _ in cascades], fit=fit, predict=predict)
    assert set(evaluate(scribbler, small)[0].rows.predicted) == {2}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("params, seed):", "params, seed=0):", "fit gives 'seed' a default"),
        ("params, seed):", "params, *, seed):", "fit must name plain arguments"),
        ("@harness.hookimpl\ndef predict", "def predict", "predict lacks @harness.hookimpl"),
        ("def featurize", "def featurise", "unknown hook 'featurise'"),
        ("fit(train,", "fit(train, test_labels,", "hook 'fit'.*test_labels"),
        ("Params(harness.Params)", "Params", "Params must be a subclass"),
    ],
)
def test_wrong_declarations_are_refused_at_load(small, old, new, message):
    with pytest.raises(harness.InputError, match=f"plugin model: .*{message}"):
        evaluate(write_plugin(old=old, new=new), small)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("time.sleep(params.pause)", "1 / 0", "fit crashed"),
        ("time.sleep(params.pause)", "raise SystemExit", "fit crashed"),
        ("return centres +", "centres +", "fit returned None"),
        ("return scores /", "return np.nan * scores /", "predict returned NaN"),
        ("return scores /", "return 2 * scores /", "not probabilities"),
        ("keepdims=True)", "keepdims=True) @ np.ones(3)", "predict returned shape"),
    ],
)
def test_a_failing_plugin_is_named_and_the_others_finish(cli, small_zip, old, new, message):
    path = write_plugin(old=old, new=new)
    done = cli(
        "evaluate",
        "--plugin",
        path,
        "--plugin",
        "prior",
        "--data",
        small_zip,
        "--jobs",
        1,
        "--json",
    )
    assert done.code == 1
    assert "model, fold 1" in done.err
    assert message in done.err
    assert ('model.py", line' in done.err) == ("crashed" in message)
    assert [row["plugin"] for row in json.loads(done.out)["results"]] == ["prior"]
    assert [result.plugin for result in harness.read_results()] == ["prior"]


LAZY_HELPER = PLUGIN_FILE.replace(
    "    return [np.log1p(len", "    from knob import POWER\n    return [POWER * np.log1p(len"
)


def test_two_plugins_each_get_their_own_helper(small):
    for folder, power in ("a", 0), ("b", 1):
        write_files(folder, {"model.py": LAZY_HELPER, "knob.py": f"POWER = {power}"})
    results = evaluate(["a/model.py", "b/model.py"], small)
    spread = {r.spec.plugin: np.ptp(probabilities(r)) > 0.01 for r in results}
    assert spread == {"a/model.py": False, "b/model.py": True}
    assert {entry.label for entry in harness.compare(results).boards[0].entries} == spread.keys()


def test_an_estimators_settings_are_checked_before_training(small):
    model = harness.from_estimator(ExtraTreesClassifier(2), lambda c: [c.size])
    assert evaluate(model, small, grid={"max_depth": np.arange(1, 3)})[0].model.params[
        "max_depth"
    ] == {"grid": [1, 2]}
    with pytest.raises(harness.InputError, match="'max_depth' parameter"):
        evaluate(model, small, params={"max_depth": "deep"})


def test_an_estimators_tuples_are_parameters_and_survive_the_command(small_zip, cli):
    source = """
from sklearn.neural_network import MLPClassifier
import harness
plugin = harness.from_estimator(MLPClassifier((3, 2), tol=1e9), lambda c: [c.size / 99])
"""
    write_files(".", {"net.py": source})
    key = "hidden_layer_sizes"
    for settings, resolved in (
        ({}, [3, 2]),
        ({"params": {key: (4,)}}, [4]),
        ({"grid": {key: [(4,), (2, 2)]}}, {"grid": [[4], [2, 2]]}),
    ):
        (result,) = evaluate("net.py", small_zip, folds=2, **settings)
        assert cli(*shlex.split(result.command)[1:], "--out", len(str(resolved))).code == 0
        (again,) = harness.read_results(str(len(str(resolved))))
        assert (again.model.params[key], again.rows) == (resolved, result.rows)


def test_a_grid_over_an_object_featurizes_once(small):
    def describe(cascade):
        with Path("journal").open("a") as calls:
            print(1, file=calls)
        return [cascade.size]

    model = harness.from_estimator(ExtraTreesClassifier(2), describe)
    evaluate(model, small, folds=2)
    once = len(journal())
    evaluate(model, small, folds=2, grid={"max_depth": [1, 2, 3]})
    assert len(journal()) == 2 * once


def test_childrens_curves_and_choices_are_reported(small):
    class Params(harness.Params):
        width: int = 1

    def fit(train, classes, log):
        log(loss=len(train))
        return plugin().fit(train, classes)

    gate = plugin(fit=fit, Params=Params, GRID={"width": [1, 2]})
    params = {"gate": gate, "specialist": "prior"}
    (fold, _) = evaluate("two_stage", small, folds=2, params=params)[0].folds
    assert (fold.curves, fold.chosen) == ({"gate.loss": [fold.train]}, {"gate.width": "1"})


def test_an_estimator_from_a_notebook_runs_in_workers_and_repeats(small):
    model = harness.from_estimator(ExtraTreesClassifier(5), lambda c: [c.size, len(c.edges)])
    first, second = (
        evaluate(model, small, jobs=jobs, params={"max_depth": "2"}) for jobs in (1, 2)
    )
    assert (probabilities(first[0]) == probabilities(second[0])).all()
    assert first[0].model.params["max_depth"] == 2
    assert first.to_frame()["plugin"].tolist() == ["ExtraTreesClassifier"]


def test_typed_text_becomes_typed_values():
    class Params(harness.Params):
        width: Literal[8, 16] = 8
        depth: int | None = 1
        sizes: tuple[int, ...] = ()
        quick: bool = False
        name: str = ""

    typed = {"width": "16", "depth": "None", "sizes": "1, 2", "quick": "True", "name": "3"}
    described = models([plugin(Params=Params)], **typed)[0].describe()
    assert described == {"width": 16, "depth": None, "sizes": [1, 2], "quick": True, "name": "3"}


def test_the_most_specific_key_wins():
    settings = {"gate.epochs": 3, "gcn.epochs": 2, "epochs": 1, "gate": "gcn", "specialist": "gcn"}
    dgcnn, gcn, stages = (m.describe() for m in models(["dgcnn", "gcn", "two_stage"], **settings))
    assert [dgcnn["epochs"], gcn["epochs"], stages["gate.epochs"], stages["specialist.epochs"]] == [
        1,
        2,
        3,
        2,
    ]


@pytest.mark.parametrize("inner_folds", [0, 2])
def test_a_grid_chooses_the_value_that_predicts_best(small, inner_folds):
    class Params(harness.Params):
        majority: float = 0.5

    def predict(items, params):
        return [[(1 - params.majority) / 2] * 2 + [params.majority]] * len(items)

    grid = {"majority": [0.01, 0.6, 0.99]}
    (result,) = evaluate(
        plugin(Params=Params, predict=predict), small, grid=grid, inner_folds=inner_folds
    )
    assert [fold.chosen for fold in result.folds] == [{"majority": "0.6"}] * 3
    assert np.allclose(probabilities(result)[:, 2], 0.6)


@pytest.mark.parametrize(
    ("settings", "epochs"),
    [
        ({}, {"steady": 30, "slow": 8, "fading": 21, "best": 30}),
        ({"inner_folds": 2}, dict.fromkeys(["steady", "slow", "fading", "best"], 30)),
        ({"grid": {"kind": ["steady", "slow", "best"]}}, {"steady": 30, "slow": 30, "best": 30}),
    ],
)
def test_only_a_plugins_own_grid_stops_candidates_that_fall_behind(small, settings, epochs):
    class Params(harness.Params):
        kind: str = ""

    def fit(params, log):
        steady = np.linspace(1, 0.5, 30)
        losses = {"steady": steady, "slow": steady + 0.1, "best": steady - 0.1}
        losses["fading"] = np.full(30, steady[20])
        for epoch, loss in enumerate(losses[params.kind], 1):  # noqa: B007
            if log(validation_loss=loss):
                break
        with (tally / params.kind).open("a") as file:
            print(epoch, file=file)
        return loss

    def predict(state, items):
        majority = (1.2 - state) / 3
        return [[(1 - majority) / 2] * 2 + [majority]] * len(items)

    (tally := Path("tally").resolve()).mkdir()
    racer = plugin(Params=Params, fit=fit, predict=predict, GRID={"kind": list(epochs)})
    (result,) = evaluate(racer, small, folds=2, **settings)
    assert [fold.chosen for fold in result.folds] == [{"kind": "best"}] * 2
    assert {kind: set((tally / kind).read_text().split()) for kind in epochs} == {
        kind: {str(count)} for kind, count in epochs.items()
    }


def test_the_papers_unit_search_is_the_default_and_can_be_fixed():
    assert models(["malstm_fcn"])[0].describe()["units"] == {"grid": [8, 16, 32]}
    assert models(["malstm_fcn"], units=4)[0].describe()["units"] == 4


def test_two_stage_multiplies_and_trains_the_specialist_on_conspiracies_only(small):
    (result,) = evaluate("two_stage", small, params={"gate": "prior", "specialist": "prior"})
    assert np.allclose(probabilities(result), probabilities(evaluate("prior", small)[0]))

    def fit(train, classes):
        assert classes == ("5g_corona_conspiracy", "other_conspiracy")
        assert len(train) < 29
        return 1

    gate = plugin("gate", predict=lambda items: [[0.4, 0.6]] * len(items))
    specialist = plugin("specialist", fit=fit, predict=lambda items: [[0.25, 0.75]] * len(items))
    (result,) = evaluate("two_stage", small, params={"gate": gate, "specialist": specialist})
    assert np.allclose(probabilities(result), [0.1, 0.3, 0.6])


def test_ensemble_averages(small):
    path = write_plugin()
    members = evaluate([path, "prior"], small)
    (together,) = evaluate(
        "ensemble", small, params={"members": f"{path},prior", "combine": "average"}
    )
    assert np.allclose(probabilities(together), sum(map(probabilities, members)) / 2, atol=0.003)


def test_stacking_ignores_a_member_that_only_memorises(small):
    def fit(train, seed):
        with Path("journal").open("a") as seeds:
            print(seed, file=seeds)
        return dict(zip(train.items, train.labels, strict=True))

    memoriser = plugin(
        featurize=lambda cascades: [c.accounts.tobytes() for c in cascades],
        fit=fit,
        predict=lambda state, items: np.eye(3)[[state.get(item, 0) for item in items]],
    )
    (result,) = evaluate("ensemble", small, params={"members": [memoriser, "prior"]})
    assert np.allclose(probabilities(result), [0.12, 0.17, 0.71], atol=0.05)
    assert len(set(journal())) == len(journal()) == 3 * 4


@pytest.mark.parametrize("common", [2, 30])
@pytest.mark.parametrize("inner", ["stack", "search"])
def test_inner_fits_see_every_class_however_rare(small, inner, common):
    class Params(harness.Params):
        unused: int = 0

    # Two folds leave one rare cascade to train on. The plugin has no centre for an absent class.
    labels = dict(zip(small.ids, ["rare"] * 3 + ["common"] * (common + 2), strict=False))
    data, member = small.subset(labels).relabel(cascades=labels), plugin(Params=Params)
    settings = {"folds": 2, "debug": True}
    if inner == "stack":
        (result,) = evaluate("ensemble", data, params={"members": [member, "prior"]}, **settings)
    else:
        (result,) = evaluate(member, data, grid={"unused": [1, 2]}, inner_folds=3, **settings)
    assert len(probabilities(result)) == len(labels)


def test_inner_folds_that_would_lack_a_class_can_be_left_out():
    labels = np.array([0, 0, 0, 1, 0, 0])
    examples = harness.Examples(tuple("abcdef"), labels, np.array([0, 0, 1, 1, 2, 2]))
    assert len(examples.folds(3, 0)) == 3
    tested = [held.tolist() for _, held in examples.folds(3, 0, every_class=True)]
    assert sorted(tested) == [[0, 1], [4, 5]]
    assert examples.take([2, 3]).folds(3, 0, every_class=True) == []


@pytest.mark.parametrize(
    "params", [{"gate": "two_stage"}, {"gate": "ensemble", "members": "two_stage"}]
)
def test_cycles_are_refused(params):
    with pytest.raises(
        harness.InputError, match=r"cannot contain themselves: two_stage -> .*two_stage"
    ):
        models(["two_stage"], **params)


@pytest.mark.parametrize(
    ("describe", "message"),
    [
        (lambda c: {"size": c.size}, "a list of numbers, not {'size'"),
        (lambda c: c.times, r"of one length, not of \d+ to \d+"),
        (lambda c: [c.size], "this SVC gives no probabilities"),
    ],
)
def test_mistakes_with_an_estimator_are_named(small, describe, message):
    with pytest.raises(harness.PluginError, match=message):
        evaluate(harness.from_estimator(SVC(), describe), small, debug=True)


@pytest.mark.parametrize(
    ("fit", "message"),
    [(lambda log: log("starting"), "use print"), (lambda log: log(note="hi"), "note is 'hi'")],
)
def test_logging_anything_but_numbers_is_explained(small, fit, message):
    with pytest.raises(TypeError, match=f"log takes single numbers by name.*{message}"):
        evaluate(plugin(fit=fit), small, debug=True)


def test_slips_in_calling_from_estimator_are_named(small):
    for first in ExtraTreesClassifier, len:
        with pytest.raises(harness.PluginError, match="takes a scikit-learn estimator first"):
            harness.from_estimator(first, len)
    forgets_to_return = harness.from_estimator(ExtraTreesClassifier(2), lambda c: None)
    with pytest.raises(harness.PluginError, match="a list of numbers, not None"):
        evaluate(forgets_to_return, small, debug=True)
