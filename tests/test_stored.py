"""Files that releases wrote, on simulated data. They are never regenerated."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.data.simulator_files import write_simulation
from harness.studies.plan import read_plan

STORED = Path(__file__).parent / "stored"
COMMANDS = {
    "structure-multiclass-2d5c": "--plugin structure --data simulated.zip --split group "
    "--groups groups.csv --folds 3 --repeats 2 --set landmarks=20 --grid trees=5,10 "
    "--inner-folds 2",
    "gcn": "--plugin gcn --data simulated.zip --prune literal --until 1h --task binary "
    "--folds 2 --seed 4 --set epochs=2",
    "Decision": "--plugin DecisionTreeClassifier --data simulated.zip --split author --folds 3 "
    "--decision argmax",
}


def options(command):
    words = command.removeprefix("harness evaluate").split()
    return set(zip(words[::2], words[1::2], strict=True))


@pytest.mark.parametrize("path", sorted(STORED.glob("results-1/*")), ids=lambda path: path.name)
def test_results_of_format_1_open_whole(path):
    stored, (result,) = json.loads(path.read_text()), harness.read_results(path)
    assert result.accuracy == pytest.approx(stored["accuracy"], abs=1e-12)
    for name in "mcc", "auc", "confusion", "classes", "audit", "versions", "created":
        assert getattr(result, name) == stored[name]
    assert [*result.mcc_interval, *result.auc_interval] == [
        *stored["mcc_interval"],
        *stored["auc_interval"],
    ]
    assert result.model.params == stored["model"]["params"]
    frame, classes = result.to_frame(), stored["classes"]
    for number, repeat in enumerate(stored["repeats"], 1):
        rows = frame[frame["repeat"] == number].set_index("cascade").loc[stored["ids"]]
        assert (rows["fold"] - 1).tolist() == repeat["fold_of"]
        assert rows["size"].tolist() == stored["sizes"]
        assert rows["known_accounts"].tolist() == repeat["known_accounts"]
        assert rows["label"].tolist() == [classes[label] for label in stored["labels"]]
        assert rows["predicted"].tolist() == [classes[label] for label in repeat["predicted"]]
        assert rows.filter(like="p_").to_numpy().tolist() == repeat["probabilities"]


@pytest.mark.parametrize("prefix", COMMANDS)
def test_results_of_format_1_keep_their_command(prefix):
    (result,) = harness.read_results(next(STORED.glob(f"results-1/{prefix}*")))
    assert options(result.command) >= options(COMMANDS[prefix])


def test_results_of_format_1_are_compared_and_reported():
    boards = harness.compare(STORED / "results-1").boards
    assert sorted(len(board.entries) for board in boards) == [1, 1, 1, 2]
    assert "<svg" in harness.write_report(STORED / "results-1").read_text()


def test_run_provenance_of_format_1_gives_the_task_and_ids():
    runs = STORED / "runs-1"
    scored = harness.score(runs / "ME20FND_Demo_101.txt", runs / "test_truth.csv")
    assert (scored.mcc, scored.accuracy) == pytest.approx((0.25578866318435994, 0.7))
    scored = harness.score(runs / "Demo_conspiracy_1.csv")
    assert (scored.task, scored.ids_checked, scored.simulated) == ("conspiracy", True, True)


@pytest.mark.parametrize("path", sorted(STORED.glob("results-2/*")), ids=lambda path: path.name)
def test_results_of_format_2_open_whole(path):
    stored, (result,) = json.loads(path.read_text()), harness.read_results(path)
    again = json.loads(result.model_dump_json())
    assert stored.pop("checksum")
    assert {key: again[key] for key in stored} == stored
    assert result.tested == len(set(result.to_frame()["cascade"])) < len(result.cascades.ids)


def test_run_provenance_of_format_2_gives_the_task_and_ids():
    scored = harness.score(STORED / "runs-2" / "ME20FND_Demo_111.txt")
    assert (scored.task, scored.ids_checked, scored.simulated) == ("binary", True, True)


@pytest.mark.parametrize(("name", "evaluated"), [("bundled", False), ("searched", True)])
def test_model_files_of_format_1_predict_as_they_did(name, evaluated):
    folder = STORED / "predictors-1"
    prediction = harness.predict(folder / f"{name}.model", folder / "new.zip", labelled=True)
    expected = pd.read_csv(folder / f"{name}.csv", dtype={"cascade": str})
    pd.testing.assert_frame_equal(prediction.to_frame(), expected, atol=1e-4)
    assert prediction.evaluated == evaluated


def test_a_study_of_format_1_is_compared_with_its_rerun():
    shutil.copytree(STORED / "study-1", "here")
    write_simulation(Path("simulated.zip"), 60, 5)
    Path("here/s.toml").rename("s.toml")
    compared = harness.study("s.toml", out="here").reproduction
    assert [*compared.same, *compared.different] == ["Forest on Simulated"]


def test_a_study_file_of_format_1_means_what_it_did():
    plan = read_plan(STORED / "study-files-1" / "every-key.toml")
    assert (plan.title, plan.out, plan.metric, plan.against) == ("All", "folder", "f1", "prior")
    expected = json.loads((STORED / "study-files-1" / "commands.json").read_text())
    assert {cell.name: options(cell.spec.command()) for cell in plan.cells} == {
        name: options(command) for name, command in expected.items()
    }


@pytest.mark.parametrize(
    ("version", "message"),
    [("2", "format 2.*upgrade"), ('"draft"', "write 1"), ("0.2", "write 1"), ("0", "write 1")],
)
def test_a_study_file_of_another_format_is_refused_for_that_and_not_its_keys(version, message):
    Path("s.toml").write_text(f"version = {version}\nlater_key = 1\n")
    with pytest.raises(harness.InputError, match=message):
        harness.study("s.toml")


def test_exported_folds_of_format_1_are_read_as_the_same_folds():
    stored = STORED / "folds-1" / "folds.csv"
    again = harness.export_folds(harness.simulate(60, 5), parts=stored, seed=9)
    assert again.read_text().splitlines() == stored.read_text().splitlines()


def test_a_model_file_of_format_1_with_code_and_a_pickle_predicts_as_it_did():
    folder = STORED / "predictors-1"
    with pytest.raises(harness.InputError, match="--trust"):
        harness.load_predictor(folder / "code.model")
    predictor = harness.load_predictor(folder / "code.model", trust=True)
    found = predictor.predict(folder / "new.zip", labelled=True).to_frame()
    pd.testing.assert_frame_equal(found, pd.read_csv(folder / "code.csv", dtype={"cascade": str}))
