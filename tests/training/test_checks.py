import os
import sys
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.plugin import registry
from harness.training.checks import CHECKS

from ..helpers import plugin, softmax, write_files, write_plugin

sound = plugin()


def remembering():
    memory = {}

    def fit(train, classes):
        memory.update(zip((item.tobytes() for item in train.items), train.labels, strict=True))
        return len(classes)

    return plugin(
        featurize=lambda cascades: [c.accounts for c in cascades],
        fit=fit,
        predict=lambda state, items: np.eye(state)[[memory.get(i.tobytes(), 0) for i in items]],
        STATELESS=True,
    )


def standardised(cascades):
    items = np.array(sound.featurize(cascades))
    return list(items - items.mean(axis=0))


FAULTY = {
    "hook_signatures": plugin(fit=lambda train, seed=0: 1),
    "output_shape": plugin(predict=lambda state, items: sound.predict(state, items).squeeze()),
    "repeatable": plugin(fit=lambda classes: np.random.default_rng().random((len(classes), 2))),
    "order_independent": plugin(
        predict=lambda state, items: sound.predict(state, sorted(items, key=sum))
    ),
    "batch_independent": plugin(
        predict=lambda state, items: sound.predict(state, items - np.mean(items, axis=0))
    ),
    "featurize_learns_nothing": plugin(featurize=standardised),
    "tiny_cascades": plugin(
        featurize=lambda cascades: [np.array([1 / len(c.edges), 0]) for c in cascades]
    ),
    "two_and_three_classes": plugin(predict=lambda items: softmax(np.ones((len(items), 3)))),
    "columns_follow_classes": plugin(
        fit=lambda train, classes: sound.fit(train, classes)[np.argsort(classes)]
    ),
    "keeps_no_state": remembering(),
    "chance_on_shuffled_labels": remembering(),
    "reads_only_its_arguments": plugin(
        fit=lambda train, classes: sound.fit(train, classes) * int(os.environ.get("SCALE", 1)),
        SELF_CONTAINED=True,
    ),
    "saves_and_loads": plugin(save=lambda state: state.round(), load=lambda saved: saved),
}
DECLARED = {"STATELESS": True, "SELF_CONTAINED": True}


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_catches_its_faulty_plugin(name):
    assert [(c.name, c.passed) for c in harness.check(FAULTY[name], only=[name])] == [(name, False)]


@pytest.mark.parametrize(
    "more", [{}, DECLARED | {"save": lambda state: state, "load": lambda saved: saved}]
)
def test_a_sound_plugin_passes_every_check(more):
    assert [check.passed for check in harness.check(plugin(**more))] == [True] * len(CHECKS)


def test_a_file_that_is_read_on_import_is_not_self_contained():
    Path("config.json").write_text("1")
    path = write_plugin(
        old="import harness", new="import harness; open('config.json')", declares=DECLARED
    )
    (check,) = harness.check(path, only=["reads_only_its_arguments"])
    assert (check.passed, check.message.endswith("the file config.json")) == (False, True)


def test_distutils_is_a_library_although_setuptools_holds_it():
    path = write_plugin(old="import harness", new="import harness, setuptools", declares=DECLARED)
    (check,) = harness.check(path, only=["reads_only_its_arguments"])
    assert check.passed, check.message


def test_a_library_on_the_path_may_read_its_own_files():
    library = {
        "drawing/__init__.py": "def draw(): open(__path__[0] + '/template.txt')",
        "drawing/template.txt": "",
        "drawing-1.dist-info/METADATA": "Name: drawing\nVersion: 1\n",
        "drawing-1.dist-info/RECORD": "drawing/__init__.py,,\n",
        "stray.txt": "",
    }
    sys.path.insert(0, str(write_files("site", library).resolve()))
    reads = "import harness, drawing; drawing.draw(); open('site/stray.txt')"
    path = write_plugin(old="import harness", new=reads, declares=DECLARED)
    (check,) = harness.check(path, only=["reads_only_its_arguments"])
    assert ("stray.txt" in check.message, "template.txt" in check.message) == (True, False)


def test_a_plugin_may_write_on_its_items_as_it_may_in_evaluate(cli, small_zip):
    source = """
from types import SimpleNamespace
import numpy as np
import harness

@harness.hookimpl
def featurize(cascades):
    return [SimpleNamespace(size=c.size) for c in cascades]

@harness.hookimpl
def fit(train, classes):
    for item, label in zip(train.items, train.labels):
        item.y = label
    return len(classes)

@harness.hookimpl
def predict(state, items):
    return np.eye(state)[[getattr(item, "y", 0) for item in items]]
"""
    Path("graphs.py").write_text(source)
    done = cli("check", "--plugin", "graphs.py", "--data", small_zip)
    assert (done.code, f"on a sample of {small_zip}" in done.out) == (0, True)


def test_bundled_plugins_pass():
    # As one ensemble, whose members share its process, so that TensorFlow loads only twice.
    names = {entry.name for entry in registry.installed() if entry.dist.name == "cascade-harness"}
    members = sorted(names - {"ensemble", "gat", "structure"})  # two_stage holds these two.
    params = {"members": members, "epochs": 1, "units": 4, "snapshots": 4, "trees": 5}
    params["combine"] = "average"
    checks = harness.check("ensemble", harness.simulate(90, seed=1), params=params, first=20)
    assert [check for check in checks if not check.passed] == []
