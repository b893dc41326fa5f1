"""A fresh process is not enough: fits can meet in files, and items in a call of `predict`."""

import os
import shutil
import sys
import time
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import numpy as np
import pytest

import harness
from harness.training import decision

from ..helpers import (
    HARNESS,
    PLUGIN_FILE,
    evaluate,
    plugin,
    probabilities,
    run,
    softmax,
    write_files,
    write_plugin,
)

IN_FIT = "time.sleep(params.pause)"
SAVE, LOAD = "np.save({0}, train.labels)", "np.load({0})"
sound = plugin()


def checkpointing(*steps, name="'best.npy'"):
    return write_plugin(old=IN_FIT, new="; ".join(steps).format(name))


@pytest.mark.parametrize(
    "steps",
    [
        (f"os.path.exists({{0}}) and {LOAD}", SAVE),
        (f"{LOAD} if os.path.exists({{0}}) else {SAVE}",),
        (
            "import h5py",
            "os.path.exists({0}) and h5py.File({0}).close()",
            "h5py.File({0}, 'w').close()",
        ),
        ("print(train.labels, file=open({0}, 'a'), flush=True)", "open({0}).read()"),
        (
            "os.path.exists({0}) and open({0}).read()",
            "print(train.labels, file=open({0}, 'a'), flush=True)",
        ),
        (
            f"os.path.exists('last.npy') and (os.replace('last.npy', {{0}}), {LOAD})",
            SAVE.format("'last'"),
        ),
        ("with open({0}, 'a+') as f: print(train.labels, file=f), f.seek(0), f.read()",),
        ("import sqlite3", "sqlite3.connect({0}).execute(f'create table t{{seed}} (label)')"),
        (
            "import sqlite3",
            "database = sqlite3.connect('file:' + {0} + '?mode=rwc', uri=True)",
            "database.execute(f'create table t{{seed}} (label)')",
        ),
    ],
)
def test_reading_an_earlier_fits_checkpoint_is_refused(small, steps):
    with pytest.raises(harness.PluginError, match=r"fold 2: .* read best.npy, which changes from"):
        evaluate(checkpointing(*steps), small)


@pytest.mark.parametrize("save", [SAVE, "(np.save('x', train.labels), os.replace('x.npy', {0}))"])
def test_a_checkpoint_is_still_refused_in_the_next_command(small, save):
    trains_once = checkpointing(f"{LOAD} if os.path.exists({{0}}) else {save}")
    harness.train(trains_once, small)
    with pytest.raises(harness.PluginError, match=r"best\.npy, which a fit of an earlier command"):
        evaluate(trains_once, small)


BOOSTER = "lightgbm.train({{'verbose': -1}}, lightgbm.Dataset(np.eye(3), [0, 1, 2]), 1)"
CHECKPOINT = "tf.train.Checkpoint(weights=tf.Variable(0.0))"


@pytest.mark.parametrize(
    ("imports", "save", "load"),
    [
        ("lightgbm", BOOSTER + ".save_model({0})", "lightgbm.Booster(model_file={0})"),
        (
            "pyarrow as pa, pyarrow.parquet as pq",
            "pq.write_table(pa.table([train.labels], ['label']), {0})",
            "pq.read_table({0})",
        ),
        ("tensorflow as tf", CHECKPOINT + ".write({0})", CHECKPOINT + ".restore({0})"),
    ],
    ids=["lightgbm", "parquet", "tensorflow"],
)
def test_what_compiled_code_restores_is_refused_again_and_again(small, imports, save, load):
    once = f"{load} if list(Path().glob('best*')) else {save}"
    trains_once = checkpointing(f"import {imports}", once, "time.sleep(0.02)", name="'best'")
    for cause in "changes from fit to fit", "a fit of an earlier command wrote":
        with pytest.raises(harness.PluginError, match=f"read best.*, which {cause}"):
            evaluate(trains_once, small, folds=2)


def test_declaring_itself_self_contained_does_not_get_a_checkpoint_through(small):
    steps = f"os.path.exists({{0}}) and {LOAD}; {SAVE}; time.sleep(0.02)".format("'best.npy'")
    with pytest.raises(harness.PluginError, match="changes from fit to fit"):
        evaluate(write_plugin(old=IN_FIT, new=steps, declares=["SELF_CONTAINED"]), small)


@pytest.fixture
def home(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path(".cache").mkdir()


@pytest.mark.parametrize(
    "save",
    [
        SAVE,
        "Path({0}).write_text(str(train.labels))",
        "(np.save('x', train.labels), os.replace('x.npy', {0}))",
    ],
)
def test_a_fits_own_work_is_refused_in_the_users_cache_folder_too(small, home, save):
    once = f"open({{0}}).close() if os.path.exists({{0}}) else {save}"
    for cause in "changes from fit to fit", "a fit of an earlier command wrote":
        with pytest.raises(harness.PluginError, match=f"read .cache/best.npy, which {cause}"):
            evaluate(checkpointing(once, name="'.cache/best.npy'"), small)


@pytest.fixture
def url():
    write_files("served", {"weights": "0" * 99})
    handler = partial(SimpleHTTPRequestHandler, directory="served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/weights"
        server.shutdown()


@pytest.mark.parametrize(
    "fetch",
    [
        "Path({0}).write_bytes(urlopen(url).read())",
        "os.replace(urlretrieve(url, 'part')[0], {0})",
        "urlretrieve(Path('served/weights').resolve().as_uri(), {0})",
    ],
)
def test_all_folds_may_read_a_download_there_but_not_what_one_makes_of_it(small, home, url, fetch):
    start = f"from urllib.request import urlopen, urlretrieve; url = '{url}'"
    steps = start, f"os.path.exists({{0}}) or {fetch}", "open({0}).read()"
    assert len(evaluate(checkpointing(*steps, name="'.cache/weights'"), small)) == 1
    tune = f"{LOAD} if os.path.exists({{0}}) else {SAVE}".format("'.cache/tuned.npy'")
    with pytest.raises(harness.PluginError, match=r"tuned\.npy, which changes from"):
        evaluate(checkpointing(*steps, tune, name="'.cache/more'"), small)


def test_a_pickle_there_is_no_download_whoever_wrote_it(small, home):
    np.save("x", small.labels)
    unseen = "open({0}).close() if os.path.exists({0}) else (os.link('x.npy', {0}), os.utime({0}))"
    with pytest.raises(harness.PluginError, match=r"output\.pkl, which changes from"):
        evaluate(checkpointing(unseen, "time.sleep(0.02)", name="'.cache/output.pkl'"), small)


def test_the_remedies_for_a_shared_database_of_metrics_work(small):
    track = "import sqlite3, uuid", "sqlite3.connect({0}).execute(f'create table t{{seed}} (loss)')"
    with pytest.raises(harness.PluginError, match=r'SQLite.* with "a".* uuid\.uuid4'):
        evaluate(checkpointing(*track, name="'runs.db'"), small)
    log = "print('loss', '0' * 99, file=open('runs.txt', 'a'), flush=True)"
    remedied = checkpointing(*track, log, name="f'{uuid.uuid4()}.db'")
    for jobs in 1, 2:
        assert len(evaluate(remedied, small, jobs=jobs, folds=2)) == 1


def test_a_fit_may_not_read_what_one_beside_it_only_writes(small):
    meet = """Path(f'began{{seed}}').touch()
    while len(list(Path().glob('began*'))) < 2: time.sleep(0.01)
    if f'began{{seed}}' == min(Path().glob('began*')).name:
        np.save({0}, train.labels); Path('saved').touch()
    else:
        while not Path('saved').exists(): time.sleep(0.01)
        np.load({0})"""
    with pytest.raises(harness.PluginError, match=r"side by side .* best\.npy"):
        evaluate(checkpointing(meet), small, jobs=2, folds=2)


def test_weights_may_be_fetched_on_import_or_be_dated_in_the_future(small):
    fetches = Path(checkpointing(LOAD))
    fetches.write_text(fetches.read_text() + "os.path.exists('best.npy') or np.save('best', [0])")
    assert len(evaluate(f"./{fetches}", small, jobs=2, folds=2)) == 1
    os.utime("best.npy", (time.time() + 3600,) * 2)
    assert len(evaluate(f"./{fetches}", small, jobs=2, folds=2)) == 1


def test_a_member_and_a_final_fit_are_held_to_that_too(small):
    np.save("best.npy", small.labels)
    with pytest.raises(harness.PluginError, match=r"read best\.npy"):
        harness.submit("ensemble", small, params={"members": [checkpointing(LOAD, SAVE)]})


def test_fits_may_restore_their_own_checkpoints_unless_they_could_swap_them(small):
    evaluate(checkpointing(SAVE, LOAD), small, jobs=1)
    evaluate(checkpointing(SAVE, LOAD, name="f'{seed}.npy'"), small, jobs=2)
    shutil.copy("best.npy", "pretrained.npy")
    evaluate(checkpointing(LOAD, name="'pretrained.npy'"), small, jobs=2)
    swapping = checkpointing(SAVE, "open({0}, 'rb').close()", "time.sleep(0.05)")
    Path(swapping).write_text(
        Path(swapping)
        .read_text()
        .replace("np.save('best.npy',", "np.save(f'{seed}.npy',")
        .replace("; open(", "; os.replace(f'{seed}.npy', 'best.npy'); open(")
    )
    for _ in range(2):
        with pytest.raises(harness.PluginError, match="side by side"):
            evaluate(swapping, small, jobs=2, folds=2, resume=True)


def test_predictions_that_depend_on_their_batch_are_refused_but_random_ones_are_not(small):
    centred = plugin(
        predict=lambda state, items: sound.predict(state, 9 * (items - np.mean(items, 0)))
    )
    for command in evaluate, harness.submit, harness.train:
        with pytest.raises(harness.PluginError, match="depends on the other items"):
            command(centred, small)
    sampling = plugin(
        fit=lambda seed: np.random.default_rng(seed),
        predict=lambda state, items: softmax(state.normal(size=(len(items), 3))),
    )
    evaluate(sampling, small)
    later = harness.train(sampling, small).predict(small)
    assert later.predictions == harness.submit(sampling, small).predictions


@pytest.mark.parametrize("seeded_per_call", [False, True])
def test_dropout_does_not_hide_batch_statistics(small, seeded_per_call):
    def network(normalises):
        def predict(state, items):
            random = np.random.default_rng(0) if seeded_per_call else state
            rows = np.array(items)[:, :1]
            if normalises:
                rows = (rows - rows.mean()) / (rows.std() + 1e-5)
            noise = random.normal(0, 0.2, (3, len(items))).T + random.normal(0, 0.1, 3)
            return softmax(rows * [2, 0, -2] + noise)

        return plugin(fit=lambda seed: np.random.default_rng(seed), predict=predict)

    with pytest.raises(harness.PluginError, match="depends on the other items"):
        evaluate(network(normalises=True), small, folds=2)
    assert len(evaluate(network(normalises=False), small, folds=2)) == 1


def test_a_scaler_that_goes_on_learning_is_refused_but_a_draw_per_call_is_not(small):
    def fit(train, classes, seed):
        return {"centres": sound.fit(train, classes), "mean": 0, "rng": np.random.default_rng(seed)}

    def adapting(state, items):
        state["mean"] = (state["mean"] + np.mean(items, 0)) / 2
        return sound.predict(state["centres"], 9 * (np.array(items) - state["mean"]))

    def drawing(state, items):
        return sound.predict(state["centres"] + state["rng"].normal(size=(3, 2)), items)

    with pytest.raises(harness.PluginError, match="depends on the other items"):
        evaluate(plugin(fit=fit, predict=adapting), small, folds=2)
    assert len(evaluate(plugin(fit=fit, predict=drawing), small, folds=2)) == 1


def test_scaling_items_in_place_gives_what_scaling_copies_does(small):
    def scaling(hold):
        def scaled(items):
            held = list(map(hold, items))
            for item in held:
                item["x"] = item["x"] * 9
            return [item["x"] for item in held]

        def fit(train, validation, classes):
            scaled(validation.items)
            return sound.fit(replace(train, items=scaled(train.items)), classes)

        return plugin(
            featurize=lambda cascades: [{"x": x} for x in sound.featurize(cascades)],
            fit=fit,
            predict=lambda state, items: sound.predict(state, scaled(items)),
        )

    in_place, on_copies = (harness.train(scaling(hold), small) for hold in (lambda x: x, dict))
    np.testing.assert_equal(vars(in_place.labeller.rule), vars(on_copies.labeller.rule))


@pytest.mark.parametrize(
    ("outer", "settings"),
    [
        (None, {}),
        (None, {"grid": {"unused": [1, 2]}, "inner_folds": 2}),
        ("ensemble", {}),
        ("ensemble", {"params": {"unused": 1}, "debug": True}),
        ("two_stage", {}),
    ],
)
def test_candidates_and_members_get_items_as_featurize_made_them(small, outer, settings):
    class Params(harness.Params):
        unused: int = 0

    def used_up(items):
        return [item.pop() for item in items]

    def fit(train, validation, classes):
        used_up(validation.items)
        return sound.fit(replace(train, items=used_up(train.items)), classes)

    greedy = plugin(
        featurize=lambda cascades: [[x] for x in sound.featurize(cascades)],
        fit=fit,
        predict=lambda state, items: sound.predict(state, used_up(items)),
    )
    found = []
    for each in greedy, plugin():
        vars(each).update(Params=Params, GRID={"unused": (1, 2)}, STATELESS=True)
        children = {
            "ensemble": {"members": [each]},
            "two_stage": {"gate": each, "specialist": each},
        }
        params = settings.get("params", {}) | children.get(outer, {})
        found += evaluate(outer or each, small, **settings | {"folds": 2, "params": params})
    np.testing.assert_array_equal(*map(probabilities, found))


def test_a_notebooks_changes_to_its_own_module_count(small):
    source = PLUGIN_FILE.replace("return [np.log1p", "return [dial.SCALE * np.log1p")
    sys.path.insert(
        0,
        str(
            write_files(
                "code", {"mine.py": f"import dial{source}", "dial.py": "SCALE = 1"}
            ).resolve()
        ),
    )
    import mine

    spread = []
    for mine.dial.SCALE in 1, 0:
        spread.append(np.ptp(probabilities(evaluate(mine, small)[0])) > 0.01)
    assert spread == [True, False]


def test_stateless_plugins_of_one_folder_do_not_meet(small):
    start = "import dial; assert not dial.users; dial.users.append(1); STATELESS = True"
    write_files(
        ".", {"dial.py": "users = []", "a.py": start + PLUGIN_FILE, "b.py": start + PLUGIN_FILE}
    )
    assert len(evaluate(["a.py", "b.py"], small)) == 2


def test_a_plugin_that_evaluates_itself_on_import_is_told_so():
    write_files(".", {"model.py": PLUGIN_FILE + "harness.evaluate(__file__)"})
    done = run(*HARNESS, "evaluate", "--plugin", "model.py", timeout=60)
    assert (done.returncode, 'if __name__ == "__main__"' in done.stderr) == (2, True)


def test_a_few_validation_rows_that_are_alike_do_not_erase_the_signal():
    train, alike = np.arange(40) % 2, np.array([[0.9, 0.1]] * 2)
    rule = decision.fit_rule("mcc", train, np.array([0, 1]), alike)
    assert rule.decide(np.array([[0.9, 0.1], [0.7, 0.3], [0.1, 0.9]])).tolist() == [0, 0, 1]
