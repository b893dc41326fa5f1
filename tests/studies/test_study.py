import json
import shutil
from pathlib import Path

import pytest

import harness

from ..helpers import PLUGIN_FILE, evaluate, journal, write_files

MODEL = PLUGIN_FILE + "STATELESS = SELF_CONTAINED = True\n"
STUDY = """
folds = 2

[datasets.small]
data = "data/small.zip"

[models.mine]
plugin = "model.py"
params.journal = "journal"
"""


@pytest.fixture
def paper(small_zip):
    write_files(
        "paper", {"s.toml": STUDY, "model.py": MODEL, "data/small.zip": small_zip.read_bytes()}
    )
    return Path("paper/s.toml")


@pytest.fixture(autouse=True)
def without_drawing(monkeypatch):
    """The report's own tests cover the tables and figures."""
    monkeypatch.setattr("harness.studies.study.write_paper", lambda *results, **options: None)


def extend(path, text):
    path.write_text(path.read_text() + text)


def test_every_cell_is_what_evaluate_gives(paper, small_zip):
    extend(
        paper,
        """
[datasets.binary]
data = "data/small.zip"
task = "binary"
decision = "argmax"
models = ["pair"]

[models.pair]
plugin = "two_stage"
params = { gate = "model.py", specialist = "prior", model.pause = 1e-9 }

[sweeps]
train-size = { values = [0.5, 1], models = ["mine"] }
until = { values = ["1h"], datasets = ["binary"] }
""",
    )
    done = harness.study(paper)
    pair = {"params": {"gate": "paper/model.py", "specialist": "prior"}}
    binary = {"task": "binary", "decision": "argmax"}
    expected = [
        ("mine", "small", "paper/model.py", {}),
        ("pair", "small", "two_stage", pair),
        ("pair", "binary", "two_stage", pair | binary),
        ("mine", "small", "paper/model.py", {"train_size": 0.5}),
        ("pair", "binary", "two_stage", pair | binary | {"until": "1h"}),
    ]
    for result, (model, dataset, plugin, settings) in zip(done.results, expected, strict=True):
        assert result.labels == {"model": model, "dataset": dataset}
        assert result.rows == evaluate(plugin, small_zip, folds=2, **settings)[0].rows
    assert done.results[1].model.params["gate.pause"] == 1e-9
    assert len(harness.read_results("paper/s-results")) == 5


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("[dataset.b]", "unknown key 'dataset'. Did you mean datasets"),
        ("[datasets.b]\nsplitt = 'time'", "datasets.b: unknown key 'splitt'. Did you mean split"),
        ("[datasets.b]\ndata = 'absent.zip'", "datasets.b: absent.zip does not exist"),
        ("[datasets.b]\nfolds = '3'", "datasets.b: folds must be a whole number"),
        ("[datasets.b]\nsplit = 'time'", "datasets.b: .* it has no dates"),
        ("[datasets.b]\nmodels = ['mien']", "datasets.b: unknown model 'mien'. Did you mean mine"),
        ("[models.gcn]\nepochs = 1", "models.gcn: unknown key 'epochs'.* params = "),
        ("[models.b]\nplugin = 'model'", "unknown plugin 'model'.*model.py"),
        ("[models.prior]\nfeatures = ['x']", "datasets.small with models.prior: .*feature 'x'"),
        ("[models.gnc]", "models.gnc: unknown plugin 'gnc'"),
        ("[models.gcn]\nparams.epoch = 1", "models.gcn: .*'epoch'. Did you mean epochs"),
        ("[sweeps]\nuntill = ['1h']", "sweeps: unknown key 'untill'. Did you mean until"),
        ("[sweeps]\nuntil = ['soon']", "at until=soon: cannot read the deadline"),
        ("[sweeps]\ntrain_size = [50]", "sweeps.train_size: --train-size is a share"),
        ("[models.mine]", "not valid TOML.*line 10.*: .models.mine.$"),
    ],
)
def test_a_mistake_is_named_before_any_training(paper, addition, message):
    extend(paper, addition)
    with pytest.raises(harness.InputError, match=f"s.toml: .*{message}"):
        harness.study(paper)
    assert not journal("paper/journal")


def test_adding_a_model_runs_only_that_one_and_a_failure_stops_no_other(paper, cli):
    harness.study(paper)
    broken = {"late.py": MODEL.replace("time.sleep(params.pause)", "1 / 0"), "early.py": "1 / 0"}
    write_files("paper", broken)
    extend(
        paper,
        "[models.late]\nplugin = 'late.py'\n[models.early]\nplugin = 'early.py'\n[models.prior]",
    )
    done = cli("study", paper)
    assert (done.code, len(journal("paper/journal"))) == (1, 2)
    assert "2 results, 1 of them from earlier work; 2 FAILED" in done.out
    stored = json.loads(Path("paper/s-results/study.json").read_text())
    assert stored["failed"] == ["late on small", "early on small"]


def test_a_rerun_elsewhere_says_whether_it_reproduced_and_what_differed(paper):
    assert harness.study(paper).reproduction is None
    assert harness.study(paper).reproduction.lines() == []
    assert harness.study(paper, rerun=True).reproduction.same == ["mine on small"]
    shutil.copytree("paper", "reviewer")
    assert harness.study("reviewer/s.toml").reproduction.lines()[0].startswith("Reproduced")
    assert len(journal("reviewer/journal")) == 6
    before = Path("reviewer/s-results/study.json").read_text()
    Path("reviewer/model.py").write_text(MODEL.replace("0.001", "0.5"))
    lines = harness.study("reviewer/s.toml").reproduction.lines()
    assert lines[0].startswith("Did NOT reproduce 1")
    assert lines[-1].strip() == "the plugin code or defaults of mine on small"
    assert [path.read_text() for path in Path("reviewer/s-results").glob("study-*.json")] == [
        before
    ]


def test_a_folder_of_other_files_is_left_alone(paper):
    with pytest.raises(harness.InputError, match="no study; choose another --out"):
        harness.study(paper, out="paper")


def test_renaming_a_model_renames_its_stored_result(paper):
    harness.study(paper)
    paper.write_text(STUDY.replace("models.mine", "models.ours"))
    assert harness.study(paper).reused == ["ours on small"]
    assert [result.labels["model"] for result in harness.read_results("paper")] == ["ours"]
