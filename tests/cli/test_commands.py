import json
import sys
from pathlib import Path

import pytest

from ..helpers import HARNESS, run, write_plugin


def imported_by(*words):
    done = run(sys.executable, "-X", "importtime", *HARNESS[1:], *words)
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_and_the_plugin_list_import_nothing_heavy():
    for words in ["--help"], ["evaluate", "--help"], ["plugins"]:
        modules = imported_by(*words)
        assert "typer" in modules
        assert not modules & {"tensorflow", "numba", "sklearn", "numpy", "harness_plugins"}


def test_a_repeated_evaluation_imports_nothing_heavy(cli, small_zip):
    words = (
        "evaluate",
        "--plugin",
        "gcn",
        "--plugin",
        "audience",
        "--set",
        "epochs=1",
        "--folds",
        2,
        "--data",
        small_zip,
        "--jobs",
        1,
    )
    assert cli(*words).code == 0
    assert not imported_by(*words) & {"tensorflow", "numba", "sklearn"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate --plugin dgcn", "Did you mean dgcnn"),
        ("evaluate --plugin ./absent.py", "no such Python file"),
        ("evaluate --plugin gcn --data absent.zip", "absent.zip does not exist"),
        ("evaluate --plugin gcn --data a.zip --data b.zip", "--data takes one path"),
        ("evaluate --plugin gcn --set epoch=1", "Did you mean epochs"),
        ("evaluate --plugin gcn --set dgcnn.epochs=1", "Did you mean gcn.epochs"),
        ("evaluate --plugin gcn --set epochs=0", "epochs=0: Input should be greater"),
        ("evaluate --plugin gcn --set epochs", "expected KEY=VALUE"),
        ("evaluate --plugin gcn --grid dropout=0.1,x", "dropout=x"),
        ("evaluate --plugin gcn --task binery", "Did you mean binary"),
        ("evaluate --plugin gcn --folds 121", "class 5g_corona_conspiracy has 120 cascades"),
        ("evaluate --plugin gcn --split group", "--groups FILE"),
        ("evaluate --plugin gcn --until soon", "cannot read the deadline"),
        ("evaluate --plugin gcn --split time", "it has no dates"),
        ("evaluate --plugin gcn --split given", "no published split"),
        ("evaluate --plugin gcn --train-size 50", "is a share"),
        ("predict absent.model", "cannot read absent.model"),
        ("evaluate --plugin gcn --jobs 0", "at least 1"),
        ("submit --plugin gcn --team ../up", "goes into a file name"),
        ("submit --plugin gcn --plugin prior", "takes one --plugin"),
        ("evaluate --plugin gcn --set gcn.epochs=1 --grid epochs=2,3", "has no effect"),
        ("folds --out .", "it is a folder"),
        ("score absent.txt", "cannot read absent.txt"),
        ("compare", "no results in results"),
        ("new ../up", "cannot name a plugin"),
        ("new gcn", "already installed"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(cli, words, message):
    done = cli(*words.split())
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("jobs", [1, 2])
def test_json_is_alone_on_stdout_even_if_a_plugin_prints(small_zip, jobs):
    chatty = write_plugin(
        old="time.sleep(params.pause)", new="print('hello'); os.write(1, b'from C')"
    )
    done = run(
        *HARNESS,
        "evaluate",
        "--plugin",
        "prior",
        "--plugin",
        chatty,
        "--data",
        small_zip,
        "--jobs",
        jobs,
        "--json",
    )
    printed = json.loads(done.stdout)
    scores = [row["mcc"] for row in printed["results"]]
    assert scores == sorted(scores, reverse=True)
    assert {"plugin", "auc", "accuracy"} <= printed["results"][0].keys()
    assert printed["simulated"]
    assert "hello" in done.stderr


def test_plugin_parameters_are_listed(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    lines = [" ".join(line.split()) for line in cli("plugins", "malstm_fcn").out.splitlines()]
    assert "units int best of 8,16,32 Size of the LSTM's state." in lines


def test_simulate_never_overwrites(cli):
    assert cli("simulate", "--cascades", 30, "--out", "made").code == 0
    assert json.loads(cli("inspect", "--data", "made", "--json").out)["cascades"] == 20
    assert "already exists" in cli("simulate", "--out", "made").err


def test_clearing_the_cache_spares_other_files(cli, small_zip):
    cli("evaluate", "--plugin", "prior", "--data", small_zip, "--jobs", 1)
    Path("cache/features").mkdir()
    Path("cache/features/mine.txt").write_text("mine")
    assert len([path for path in Path("cache").rglob("*") if path.is_file()]) > 10
    assert "0.0 MB" in cli("cache", "--clear").out
    assert [path.name for path in Path("cache").rglob("*") if path.is_file()] == ["mine.txt"]
