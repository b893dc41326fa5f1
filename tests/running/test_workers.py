"""Plugin code runs elsewhere, and each fit starts afresh."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.running import resources

from ..helpers import PLUGIN_FILE, evaluate, journal, probabilities, write_files, write_plugin

JOURNAL = {"journal": "journal"}
IN_FIT = "time.sleep(params.pause)"
MEMORISER = """
import numpy as np
import harness
from notebook import labels

@harness.hookimpl
def featurize(cascades):
    return [c.accounts.tobytes() for c in cascades]

@harness.hookimpl
def fit(train, classes):
    assert not labels, "an earlier fit is remembered"
    labels.update(zip(train.items, train.labels))
    return len(classes)

@harness.hookimpl
def predict(state, items):
    return np.eye(state)[[labels.get(item, 0) for item in items]]

class Params(harness.Params):
    unused: int = 0
"""
FAKE_TORCH = {
    "torch/__init__.py": """
import os
THREADS, seed = os.environ["OMP_NUM_THREADS"], None
def manual_seed(number):
    global seed
    seed = number
get_rng_state, set_rng_state = lambda: seed, manual_seed
class Generator:
    draws = 0
    def draw(self):
        self.draws += 1
        return self.draws
    def get_state(self): return self.draws
    def set_state(self, draws): self.draws = draws
default_generator = Generator()
""",
    "torch-9.9.dist-info/METADATA": "Name: torch\nVersion: 9.9\n",
    "torch-9.9.dist-info/RECORD": "torch/__init__.py,,\n",
}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("model.py", {}),
        ("model.py", {"grid": {"unused": [1, 2]}, "inner_folds": 2}),
        ("ensemble", {"params": {"members": "model.py,model.py", "combine": "average"}}),
    ],
)
def test_no_fit_sees_what_another_left_in_a_module(small, name, settings):
    write_files(".", {"model.py": MEMORISER, "notebook.py": "labels = {}"})
    assert evaluate(name, small, folds=2, **settings)[0].mcc == 0


def test_a_false_claim_to_be_stateless_does_not_raise_the_score(small, capsys):
    source = MEMORISER.replace("assert not labels,", "pass;") + "STATELESS = SELF_CONTAINED = True"
    write_files(".", {"model.py": source, "notebook.py": "labels = {}"})
    assert [evaluate("model.py", small)[0].mcc for _ in range(2)] == [0, 0]
    assert "declares STATELESS, but" in capsys.readouterr().err


@pytest.mark.parametrize(("declares", "processes"), [((), 3), (["STATELESS"], 2)])
def test_only_a_stateless_plugin_shares_a_worker(small, declares, processes):
    evaluate(write_plugin(declares=declares), small, params=JOURNAL)
    # One of a stateless plugin's folds is checked in a fresh process.
    assert len(set(journal()) - {os.getpid()}) == processes
    assert not [name for name in sys.modules if name.startswith("_plugin_model")]


@pytest.mark.parametrize("declares", [(), ["STATELESS"]])
def test_predictions_do_not_depend_on_the_number_of_workers(small, declares):
    unseeded = "np.ones(3) * np.random.random() * random.random() * hash('a') / 2**70 + TOP"
    path = write_plugin(
        old="np.random.default_rng(seed).normal(0, 0.001, len(classes))",
        new=unseeded,
        declares=declares,
    )
    Path(path).write_text(Path(path).read_text() + "import random\nTOP = np.random.random() / 99")
    alone, parallel = (evaluate(path, small, jobs=jobs)[0] for jobs in (1, 2))
    assert (probabilities(alone) == probabilities(parallel)).all()


def test_featurize_may_draw_from_a_pytorch_generator_at_the_top_of_the_file(small):
    sys.path.insert(0, str(write_files("site", FAKE_TORCH).resolve()))
    path = write_plugin(old="np.log1p(", new="RANDOM.draw() + np.log1p(")
    with Path(path).open("a") as file:
        file.write("import torch\nRANDOM = torch.Generator()\n")
    drawn, plain = evaluate([path, write_plugin("plain.py")], small)
    assert np.allclose(probabilities(drawn), probabilities(plain))


def test_a_library_imported_in_fit_is_seeded_limited_and_recorded(small):
    sys.path.insert(0, str(write_files("site", FAKE_TORCH).resolve()))
    path = write_plugin(
        old=IN_FIT, new="import torch; assert (torch.THREADS, torch.seed) == ('1', seed)"
    )
    (result,) = evaluate(path, small)
    assert (result.versions["torch"], result.versions["numpy"]) == ("9.9", np.__version__)
    assert "tensorflow" not in result.versions
    assert not result.model.code


@pytest.mark.parametrize("together", [False, True])
def test_plugins_that_need_different_back_ends_both_get_their_own(small, together):
    sys.path.insert(
        0, str(write_files("site", {"engine.py": "import os; NAME = os.getenv('B')"}).resolve())
    )
    for name in "ab":
        start = (
            f"import os; os.environ['B'] = '{name}'; import engine; assert engine.NAME == '{name}'"
        )
        write_files(name, {"model.py": start + PLUGIN_FILE + "STATELESS = True"})
    paths = ["a/model.py", "b/model.py"]
    results = (
        evaluate("ensemble", small, params={"members": paths})
        if together
        else evaluate(paths, small)
    )
    assert len(results) == (1 if together else 2)


@pytest.mark.parametrize(
    ("old", "activity"),
    [
        ("import harness", "loading"),
        ("def featurize(cascades):", "featurize"),
        ("def fit(train, classes, params, seed):", "fit"),
        ("def predict(state, items):", "predict"),
    ],
)
@pytest.mark.parametrize(
    ("crash", "message"),
    [("os._exit(0)", "ended its process"), ("os.kill(os.getpid(), 11)", "crashed: .* SIGSEGV")],
)
def test_a_dead_process_names_its_hook_and_the_others_finish(small, old, activity, crash, message):
    path = write_plugin(old=old, new=f"{old}\n{'    ' * old.startswith('def')}{crash}")
    with pytest.raises(harness.PluginError, match=f"plugin model: {activity} {message}") as caught:
        evaluate([path, "prior"], small)
    assert [result.plugin for result in caught.value.results] == ["prior"]


def test_a_crash_is_noticed_while_the_plugins_own_child_lives_on(small):
    path = write_plugin(
        old=IN_FIT, new="os._exit(0) if os.fork() else (time.sleep(3), os._exit(0))"
    )
    with pytest.raises(harness.PluginError, match="fit ended its process"):
        evaluate(path, small)


def test_a_childs_crash_is_put_in_its_own_name(small):
    path = write_plugin(old=IN_FIT, new="os.abort()")
    with pytest.raises(harness.PluginError, match=r"plugin model: fit crashed: .* SIGABRT"):
        evaluate("two_stage", small, params={"gate": path, "specialist": "prior"})


def test_an_edit_in_mid_run_does_not_reach_later_folds(small):
    source = "import knob\n" + PLUGIN_FILE.replace(
        IN_FIT,
        "assert knob.POWER == 1; [p.write_text('POWER = 2') for p in Path().glob('*.py')]",
    )
    write_files(".", {"model.py": source, "knob.py": "POWER = 1"})
    assert len(evaluate("model.py", small)[0].folds) == 3


def test_a_plugins_open_log_is_complete(small):
    evaluate(
        write_plugin(old=IN_FIT, new="global LOG; LOG = open('journal', 'a'); LOG.write('1 ')"),
        small,
    )
    assert journal() == [1] * 3


def test_where_there_is_no_forking(small, monkeypatch):
    (forked,) = evaluate(path := write_plugin(old=IN_FIT, new="print('noise')"), small, folds=2)
    monkeypatch.setattr("harness.running.worker.CAN_FORK", False)
    assert evaluate(path, small, folds=2, jobs=2)[0].rows == forked.rows


def test_under_debug_a_plugin_runs_here_and_nothing_is_stored(small):
    evaluate(write_plugin("debugged.py"), small, params=JOURNAL, debug=True, out="results")
    assert journal() == [os.getpid()] * 3
    assert {path.name for path in Path().iterdir()} == {"debugged.py", "journal"}
    with pytest.raises(ZeroDivisionError):
        evaluate(write_plugin("debugged.py", old=IN_FIT, new="1 / 0"), small, debug=True)


@pytest.mark.parametrize(("declares", "devices"), [((), {-1}), (["GPU"], {3, 5})])
def test_each_worker_that_asks_has_a_gpu_to_itself(small, monkeypatch, declares, devices):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3, 5")
    holding = """device = os.environ['CUDA_VISIBLE_DEVICES']
    print(device, file=open('journal', 'a'), flush=True)
    if device != '-1':
        os.mkdir(device), time.sleep(0.1), os.rmdir(device)"""
    evaluate(write_plugin(old=IN_FIT, new=holding, declares=declares), small, folds=6, jobs=4)
    assert set(journal()) == devices


@pytest.mark.parametrize(("gigabytes", "may_overlap"), [(64, True), (2, False)])
def test_default_workers_respect_memory(small, monkeypatch, gigabytes, may_overlap):
    monkeypatch.setattr(resources, "cores", lambda: 3)
    monkeypatch.setattr(resources, "available_memory", lambda: gigabytes * 2**30)
    meeting = f"""mark = Path(f"running-{{seed}}"); mark.touch()
    for _ in range({1000 if may_overlap else 10}):
        time.sleep(0.02)
        if Path('met').exists() or len(list(Path().glob('running-*'))) > 1:
            Path('met').touch(); break
    mark.unlink()"""
    evaluate(write_plugin(old=IN_FIT, new=meeting), small, jobs=None)
    assert Path("met").exists() == may_overlap


def test_control_group_limits_are_read():
    files = {"memory.max": "max\n", "job/memory.max": "4096\n", "job/step/memory.max": "max\n"}
    root = write_files("groups", files | {"memory/old/memory.limit_in_bytes": "512\n"})
    assert resources.cgroup_limits("0::/job/step", root) == [4096]
    assert resources.cgroup_limits("4:memory:/old", root) == [512]
