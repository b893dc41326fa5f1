"""The `save` and `load` hooks of the bundled plugins."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.features import Named

from ..helpers import run
from .hooks import fit, hooks, with_features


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
    assert type(saved) in (int, float, bool, str, type(None), Opaque), type(saved)
    return saved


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
    items, state = fit(plugin, with_features(small.cascades[:80]), small.labels[:80])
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
    items, state = fit(plugin, small.cascades, small.labels)
    later = [Named(("edges/new", *names[::-1]), np.r_[7, row[::-1]]) for names, row in items]
    assert_array_equal(state.predict(later), state.predict(items))


def test_predicting_imports_no_learning_library(small):
    plugin = hooks("structure")
    _, state = fit(plugin, small.cascades, small.labels)
    with Path("saved").open("wb") as file:
        pickle.dump((plugin.call("save", state=state), small.cascades[:3]), file)
    program = """
import pickle, sys
from harness_plugins import audience, structure
from harness_plugins.audience import model
saved, cascades = pickle.load(open("saved", "rb"))
structure.predict(structure.load(saved), structure.featurize(cascades, structure.Params()))
print(sorted({"lightgbm", "numba", "pandas", "sklearn"} & sys.modules.keys()))
"""
    assert run(sys.executable, "-c", program).stdout == "[]\n"
