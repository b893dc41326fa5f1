"""The `save` and `load` hooks of the bundled plugins."""

import pickle
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import harness
from harness.features import Named
from harness.tabular import BoostedTrees, KernelLogistic

from ..helpers import run


class Opaque:
    """An item or a state of a child."""

    def __init__(self, hidden):
        self.hidden = hidden

    def __deepcopy__(self, _):
        raise AssertionError("a child's state must be left as it is")


class Child:
    def featurize(self, cascades):
        return [Opaque(cascade.size) for cascade in cascades]

    def fit(self, train, validation, classes, seed):
        return Opaque(np.random.default_rng(seed).dirichlet(np.ones(len(classes)), 5))

    def predict(self, state, items):
        return state.hidden[[item.hidden % 5 for item in items]]


def through_a_file(saved):
    """A copy that shares nothing with the original, which must be plain data."""
    if type(saved) is np.ndarray:
        assert not saved.dtype.hasobject
        return np.frombuffer(saved.tobytes(), saved.dtype).reshape(saved.shape)
    if type(saved) in (list, tuple):
        return type(saved)(map(through_a_file, saved))
    if type(saved) is dict:
        assert all(type(key) is str for key in saved)
        return {key: through_a_file(saved[key]) for key in sorted(saved)}
    assert type(saved) in (int, float, bool, str, type(None), Opaque)
    return saved


def hooks(name, **settings):
    """Calls a plugin's hooks with the arguments that each names."""
    module = import_module(f"harness_plugins.{name}")
    params = getattr(module, "Params", harness.Params).model_construct(**settings)

    def call(hook, **given):
        function, given = getattr(module, hook), given | {"params": params}
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        return function(*(given[name] for name in names))

    return SimpleNamespace(call=call, module=module)


def fit(plugin, data):
    items = plugin.call("featurize", cascades=data.cascades[:80])
    examples = harness.Examples(tuple(items), data.labels[:80], np.arange(80))
    parts = {"train": examples.take(range(60)), "validation": examples.take(range(60, 80))}
    return items, plugin.call("fit", **parts, classes=data.classes, seed=0, log=lambda **_: None)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("prior", {}),
        ("structure", {}),
        ("audience", {"fallback": Child()}),
        ("audience", {"fallback": Child(), "summaries": False, "communities": False}),
        ("two_stage", {"gate": Child(), "specialist": Child()}),
        ("ensemble", {"members": (Child(), Child())}),
        ("ensemble", {"members": (Child(), Child()), "combine": "stack"}),
        *((name, {"epochs": 1}) for name in ("gcn", "dgcnn", "gat", "malstm_fcn")),
    ],
)
def test_a_loaded_state_predicts_exactly_as_before(small, name, settings):
    plugin = hooks(name, **settings)
    items, state = fit(plugin, small)
    before = plugin.call("predict", state=state, items=items)
    saved = through_a_file(plugin.call("save", state=state))
    if "epochs" in settings:
        assert not any(weight.isdigit() for weight in saved["weights"])
        zeros = {key: np.zeros_like(values) for key, values in saved["weights"].items()}
        blank = plugin.call("load", saved=saved | {"weights": zeros})
        assert_allclose(plugin.call("predict", state=blank, items=items), 1 / 3)
    after = plugin.call("predict", state=plugin.call("load", saved=saved), items=items)
    assert_array_equal(after, before)
    assert plugin.module.STATELESS and plugin.module.SELF_CONTAINED


def test_summaries_that_a_later_release_adds_or_reorders_change_nothing(small):
    plugin = hooks("structure")
    items, state = fit(plugin, small)
    later = [Named(("edges/new", *names[::-1]), np.r_[7, row[::-1]]) for names, row in items]
    assert_array_equal(state.predict(later), state.predict(items))


def labelled_rows(present, count):
    random = np.random.default_rng(0)
    labels = random.choice(present, count)
    return (random.normal(size=(count, 6)) + labels[:, None] / 2).round(1), labels


@pytest.mark.parametrize("present", [(0, 3), (0, 1, 3)])
@pytest.mark.parametrize("count", [12, 400])
def test_trees_predict_as_lightgbm_does(present, count):
    rows, labels = labelled_rows(present, count)
    trees = BoostedTrees.fit(rows, labels, 4, {"num_iterations": 15})
    expected = lightgbm.Booster(model_str=trees.text).predict(rows, num_threads=1)
    if len(present) == 2:
        expected = np.column_stack([1 - expected, expected])
    assert_allclose(trees.predict(rows)[:, present], expected, atol=1e-12)


def test_damaged_trees_end_in_an_exception():
    rows, labels = labelled_rows((0, 1), 400)
    trees = BoostedTrees.fit(rows, labels, 2, {"num_iterations": 2})
    damaged = trees.text.replace("left_child=", "left_child=99999")
    with pytest.raises((IndexError, ValueError)):
        BoostedTrees(damaged, trees.present, 2).predict(rows)


@pytest.mark.parametrize("present", [(0, 3), (0, 1, 3)])
def test_the_kernel_model_predicts_as_scikit_learn_does(present):
    rows, labels = labelled_rows(present, 200)
    ours = KernelLogistic.fit(rows, labels, 4, landmarks=50, gamma=0.1, freedom=2, seed=1)
    theirs = make_pipeline(
        Nystroem(gamma=0.1, n_components=50, random_state=1), LogisticRegression(C=2, max_iter=1000)
    ).fit(rows, labels)
    assert_allclose(ours.predict(rows)[:, present], theirs.predict_proba(rows), atol=1e-9)


def test_predicting_imports_no_learning_library(small):
    plugin = hooks("structure")
    with Path("saved").open("wb") as file:
        pickle.dump((plugin.call("save", state=fit(plugin, small)[1]), small.cascades[:3]), file)
    program = """
import pickle, sys
from harness_plugins import audience, structure
from harness_plugins.audience import model
saved, cascades = pickle.load(open("saved", "rb"))
structure.predict(structure.load(saved), structure.featurize(cascades))
print(sorted({"lightgbm", "numba", "pandas", "sklearn"} & sys.modules.keys()))
"""
    assert run(sys.executable, "-c", program).stdout == "[]\n"
