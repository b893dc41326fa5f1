"""The NumPy predictors, against the libraries that fitted them."""

import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from harness.tabular import BoostedTrees, KernelLogistic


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
