"""Training once and predicting later."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import harness

from ..helpers import PLUGIN_FILE, evaluate, plugin, write_files, write_plugin, write_zip

# The networks' saving is covered by their checks, and by the stored model file.
COMPOSITE = {"members": "two_stage,audience", "combine": "stack", "gate": "prior", "trees": 5}


def test_bundled_plugins_save_without_code_and_predict_as_submit_does(small):
    settings = {"params": COMPOSITE, "until": "6h", "prune": "literal", "seed": 2}
    assert not harness.train("ensemble", small, out="all.model", **settings).needs_trust
    names = zipfile.ZipFile("all.model").namelist()
    assert {Path(name).suffix for name in names} == {".json", ".npy"}
    later = harness.predict("all.model", small.whole)
    submitted = harness.submit("ensemble", small, **settings)
    assert later.predictions == submitted.predictions
    assert (later.probabilities == submitted.probabilities).all()


@pytest.mark.parametrize("settings", [{}, {"split": "author", "grid": {"pause": [0, 1e-9]}}])
def test_a_predictor_trained_on_a_folds_training_part_reproduces_that_fold(small, settings):
    path = write_plugin()
    tested = evaluate(path, small, **settings)[0].to_frame().query("fold == 2").set_index("cascade")
    predictor = harness.train(path, small, folds=3, fold=2, **settings)
    again = predictor.predict(small.subset(tested.index)).to_frame().set_index("cascade")
    expected = tested.drop(columns="label").rename(columns={"predicted": "label"})
    pd.testing.assert_frame_equal(
        again.loc[tested.index], expected[again.columns], check_exact=True
    )


def test_the_commands_need_neither_the_training_data_nor_the_plugins_file(cli, small_zip):
    source = "import knob\n" + PLUGIN_FILE.replace("/ c.size)", "/ c.size) * knob.SCALE")
    write_files("code", {"model.py": source, "knob.py": "SCALE = 9"})
    shared = "--plugin", "code/model.py", "--data", small_zip
    assert "--trust" in cli("train", *shared, "--out", "m").out
    submitted = harness.submit("code/model.py", small_zip)
    write_files("code", {"knob.py": "SCALE = 0"})
    Path("code/model.py").unlink()
    with zipfile.ZipFile(small_zip) as archive:
        one = {n: archive.read(n) for n in archive.namelist() if n.startswith("test_graphs/1/")}
    predict = "predict", "m", "--out", "p.csv", "--data"
    refused = cli(*predict, small_zip)
    assert (refused.code, "pass --trust" in refused.err) == (2, True)
    for data, count in (small_zip, 50), (write_zip("one.zip", one), 1):
        assert cli(*predict, data, "--trust").code == 0
        rows = pd.read_csv("p.csv", dtype={"cascade": str})
        assert [*rows] == [
            "cascade",
            "label",
            *(f"p_{c}" for c in submitted.classes),
            "known_accounts",
        ]
        assert [*rows.label] == [*submitted.predictions.values()][:count]


def test_batches_keep_each_cascade_with_its_own_answer(small, monkeypatch):
    whole = harness.submit(plugin(), small)
    monkeypatch.setattr("harness.training.fitting._CASCADES_PER_BATCH", 15)
    for batched in harness.submit(plugin(), small), harness.train(plugin(), small).predict(small):
        assert batched.predictions == whole.predictions
        assert np.allclose(batched.probabilities, whole.probabilities)
    trained_on = {account for c in small.cascades for account in c.accounts.tolist()}
    assert [*whole.known_accounts] == [len(trained_on & {*c.accounts}) for c in small.test_cascades]


def test_an_undeclared_child_is_pickled_beside_plain_ones(small):
    settings = {"params": {"gate": plugin(), "specialist": "prior"}}
    harness.train("two_stage", small, out="m", **settings)
    later = harness.predict("m", small, trust=True)
    assert (
        later.probabilities == harness.submit("two_stage", small, **settings).probabilities
    ).all()


def test_a_changed_config_file_is_noticed(small):
    path = write_plugin(
        old="return [np.log1p", new="return [int(Path('scale').read_text()) * np.log1p"
    )
    Path("scale").write_text("1")
    predictor = harness.train(path, small)
    Path("scale").write_text("9")
    with pytest.raises(harness.InputError, match="no longer predicts as it did"):
        predictor.predict(small)


@pytest.mark.parametrize(
    ("save", "message"),
    [(lambda state: state.round(), "predicts differently"), (lambda: {1, 2}, "returned a set")],
)
def test_a_state_that_does_not_survive_saving_writes_no_file(small, save, message):
    with pytest.raises(harness.PluginError, match=message):
        harness.train(plugin(save=save, load=lambda saved: saved), small, out="m")
    assert not Path("m").exists()


def rewritten(change):
    with zipfile.ZipFile("m") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    change(index := json.loads(files["predictor.json"]))
    return write_zip("other", files | {"predictor.json": json.dumps(index)}).read_bytes()


def test_a_damaged_newer_or_disguised_file_is_named(small, cli):
    whole = harness.train("prior", small).save("m").read_bytes()
    origin = {"dict": {"name": "x", "given": "x", "module": "x.py", "folder": "."}}
    for content, message in (
        (whole[:-300], "is damaged"),
        (whole[:99] + bytes(9) + whole[108:], "is damaged"),
        (b"", "is damaged"),
        (rewritten(lambda index: index["content"]["dict"].pop("state")), "is damaged"),
        (rewritten(lambda index: index.update(version=2)), "upgrade cascade-harness"),
        (
            rewritten(lambda i: i["content"]["dict"]["blueprint"]["dict"].update(plugin=origin)),
            "--trust",
        ),
    ):
        Path("bad.model").write_bytes(content)
        done = cli("predict", "bad.model")
        assert (done.code, "bad.model" in done.err, message in done.err) == (2, True, True)


def test_no_output_replaces_a_file_of_another_kind(cli, small_zip):
    data = "--data", small_zip
    evaluate("prior", small_zip, out="results")
    for name, command in {
        "m": ("train", "--plugin", "prior", *data),
        "p.csv": ("predict", "m", *data),
        "f.csv": ("folds", *data),
        "r.html": ("report",),
    }.items():
        Path(name).write_text("cascade,label\n1,mine\n")
        assert (cli(*command, "--out", name).code, Path(name).read_text()[-5:]) == (2, "mine\n")
        Path(name).unlink()
        assert [cli(*command, "--out", name).code for _ in range(2)] == [0, 0]


def strangers(dataset):
    renamed = [replace(c, accounts=c.accounts + 1) for c in dataset.test_cascades]
    return replace(dataset, test_cascades=renamed)


def test_a_forecast_comes_only_from_exactly_this_model_and_protocol(small):
    settings = {"params": {"members": ["prior", write_plugin()]}}
    assert not harness.submit("ensemble", small, **settings).evaluated
    (result,) = evaluate("ensemble", small, out="results", **settings)
    expected = harness.submit("ensemble", small, **settings).expected
    assert expected.low < result.mcc_interval[0] < result.mcc_interval[1] < expected.high
    harness.train("ensemble", small, out="m", **settings)
    later = harness.predict("m", small, trust=True).expected
    assert (later.low, later.high) == (expected.low, expected.high)
    write_plugin(old="0.001", new="0.002")
    assert not harness.submit("ensemble", small, **settings).evaluated


@pytest.mark.parametrize(
    "change",
    [
        {"until": "1h"},
        {"decision": "argmax"},
        {"validation": 0.2},
        {"split": "author"},
        {"groups": 7},
    ],
)
def test_another_protocol_gives_no_forecast(small, change):
    def grouped(count):
        return {key: row % count for row, key in enumerate(small.ids)}

    shared = {"groups": grouped(9)} if "groups" in change else {}
    evaluate("prior", small, out="results", **shared)
    assert harness.submit("prior", small, seed=5, **shared).evaluated
    assert not harness.submit(
        "prior", small, **({"groups": grouped(7)} if shared else change)
    ).evaluated


def test_an_undeclared_plugin_whose_config_changed_gets_no_forecast(small):
    path = write_plugin(old="0.001", new="float(Path('noise').read_text())")
    Path("noise").write_text("0")
    evaluate(path, small, out="results")
    Path("noise").write_text("1")
    assert not harness.submit(path, small).evaluated


def test_cascades_unlike_any_that_were_evaluated_get_no_forecast(small):
    evaluate("prior", small, out="results")
    written = harness.submit("prior", strangers(small))
    assert (written.evaluated, written.expected, written.known_accounts.max()) == (True, None, 0)


def test_a_forecast_follows_the_known_accounts_of_the_new_cascades():
    from harness.metrics import Predictions
    from harness.training.forecast import Evidence

    random, rows = np.random.default_rng(0), np.arange(2_000)
    labels, known = random.integers(2, size=2_000), rows % 2 * 50
    predicted = np.where(known > 0, labels, random.integers(2, size=2_000))
    predictions = Predictions(
        labels, predicted, np.eye(2)[predicted], rows, rows, rows % 5, rows * 0
    )
    evidence, sizes = Evidence(0.5, "", predictions, known, rows * 0 + 60), np.full(900, 60)
    for share, truth in (0, 0), (0.3, 0.3), (0.9, 0.9):
        expected = evidence.expect((np.arange(900) < share * 900) * 50, sizes)
        assert truth - 0.2 < expected.low < truth < expected.high < truth + 0.2
    assert evidence.expect(np.full(900, 50), sizes * 10) is None


def test_training_cascades_get_no_forecast(small):
    evaluate("prior", small, out="results")
    predictor = harness.train("prior", small)
    again, new = predictor.predict(small, labelled=True), predictor.predict(small)
    assert (again.trained_on, again.expected, new.trained_on) == (100, None, 0)
    assert (again.is_new, new.is_new) == (False, True)
    assert new.expected


def test_a_new_table_is_read_as_the_training_table_was():
    posts = pd.DataFrame(
        {"Msg": range(1, 81), "time": np.arange(80) ** 2, "Who": np.arange(80) % 7}
    )
    posts["parent"] = posts["Msg"].where(posts["Msg"] % 2 == 0) - 1
    labelled = posts.assign(Verdict=np.repeat(["a", "b"], 40))
    columns = {"post": "Msg", "account": "Who", "label": "Verdict"}
    predictor = harness.train("prior", labelled, columns=columns)
    assert predictor.predict(posts).known_accounts.tolist() == [2] * 40
    assert predictor.predict(posts.rename(columns={"Msg": "post"})).lacks == ["accounts"]
