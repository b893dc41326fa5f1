"""What `featurize` takes from the other cascades of its call cannot raise a score."""

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

import harness
from harness.training.outline import outline, same

from ..helpers import PLUGIN_FILE, evaluate, write_files

ITEMS = "    return [np.log1p(len(c.edges) / c.size) for c in cascades]"
VOCABULARY = "return [sum({}.setdefault(a, len({})) for a in c.accounts) / 1e5 for c in cascades]"


def with_featurize(body, top=""):
    source = PLUGIN_FILE.replace(ITEMS, f"    sizes = np.log([c.size for c in cascades]); {body}")
    return str(write_files(".", {"model.py": f"{source}\n{top}"}) / "model.py")


@pytest.mark.parametrize(
    ("body", "top", "cause"),
    [
        ("seen = {}; " + VOCABULARY.format("seen", "seen"), "", "depends on the other cascades"),
        (VOCABULARY.format("SEEN", "SEEN"), "SEEN = {}", "depends on the other cascades"),
        ("return sizes - sizes.mean()", "", "depends on the other cascades"),
        ("return sizes / sizes.max()", "STATELESS = True", "depends on the other cascades"),
        ("return sizes - sizes[1]", "", "fails on one alone"),
        ("return np.random.default_rng().normal(sizes)", "", "Seed its randomness"),
    ],
)
def test_evaluate_submit_and_train_refuse_with_the_cause(small, body, top, cause):
    path = with_featurize(body, top)
    for command in evaluate, harness.submit, harness.train:
        with pytest.raises(harness.PluginError, match=cause):
            command(path, small)


def test_batches_change_no_prediction_and_hide_no_dependence(small, monkeypatch):
    path = with_featurize("return sizes")
    whole = evaluate(path, small)[0]
    monkeypatch.setattr("harness.training.fitting._CASCADES_PER_BATCH", 30)
    assert evaluate(path, small)[0].rows == whole.rows
    with pytest.raises(harness.PluginError, match="depends on the other cascades"):
        evaluate(with_featurize("return sizes - sizes.mean()"), small)


def test_a_member_cannot_hide_in_a_composite(small):
    path = with_featurize(
        "return [Item(x) for x in sizes - sizes.mean()]", "class Item(float): pass"
    )
    with pytest.raises(harness.PluginError, match="depends on the other cascades"):
        evaluate("ensemble", small, params={"members": ["prior", path]})


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("return sizes + 1e-9 * len(sizes)", ""),
        ("return np.random.default_rng(1).normal(sizes)", ""),
        ("return np.random.normal(sizes)", ""),
        ("return RANDOM.normal(sizes)", "RANDOM = np.random.default_rng(1)"),
        ("return [x + np.sum(sizes[:n] == x) for n, x in enumerate(sizes)]", ""),
    ],
)
def test_other_plugins_get_a_score_that_new_cascades_keep(small, body, top):
    path = with_featurize(body, top)
    tested = evaluate(path, small)[0].to_frame().query("fold == 1").set_index("cascade")
    new = harness.train(path, small, folds=3, fold=1).predict(small.subset(tested.index))
    again = new.to_frame().set_index("cascade").loc[tested.index]
    assert np.allclose(again.filter(like="p_"), tested.filter(like="p_"), atol=1e-6)


def graph(weight):
    made = nx.DiGraph([(0, 1, {"weight": weight})])
    assert made.nodes and made.edges  # These views refer back to the graph.
    return made


@pytest.mark.parametrize(
    "make",
    [
        lambda x: x,
        lambda x: np.array([1e9, x, np.nan], np.float32),
        lambda x: {"a": [x], "b": {1, 2}},
        lambda x: csr_array(np.eye(2) * x),
        lambda x: np.array([[x], "text"], object),
        graph,
    ],
)
def test_items_of_any_kind_are_compared_but_for_rounding(make):
    assert same(outline(make(1.0)), outline(make(1.0 + 2e-7)))
    assert not same(outline(make(1.0)), outline(make(1.01)))
