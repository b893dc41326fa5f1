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
    trees = BoostedTrees.fit(rows, labels, 4, 15, seed=0)
    expected = lightgbm.Booster(model_str=trees.text).predict(rows, num_threads=1)
    if len(present) == 2:
        expected = np.column_stack([1 - expected, expected])
    assert_allclose(trees.predict(rows)[:, present], expected, atol=1e-12)


def test_the_column_that_tells_gets_most_of_the_distance():
    random = np.random.default_rng(0)
    rows = random.normal(size=(400, 20))
    trees = BoostedTrees.fit(rows, rows[:, 7] > 0, 2, 60, seed=0)
    shares = trees.reweigh(np.full(20, 1 / 20))
    assert shares.sum() == pytest.approx(1) and shares[7] > 0.7 and shares.min() > 0
    stumps = BoostedTrees.fit(rows[:2], np.arange(2), 2, 5, seed=0)
    assert_allclose(stumps.reweigh(np.array([*[1] * 19, 5])), [*[1 / 24] * 19, 5 / 24])


def test_damaged_trees_end_in_an_exception():
    rows, labels = labelled_rows((0, 1), 400)
    trees = BoostedTrees.fit(rows, labels, 2, 2, seed=0)
    damaged = trees.text.replace("left_child=", "left_child=99999")
    with pytest.raises((IndexError, ValueError)):
        BoostedTrees(damaged, trees.present, 2, trees.gains).predict(rows)


@pytest.mark.parametrize("present", [(0, 3), (0, 1, 3)])
def test_the_kernel_model_predicts_as_scikit_learn_does(present):
    rows, labels = labelled_rows(present, 200)
    ours = KernelLogistic.fit(rows, labels, 4, landmarks=50, gamma=0.1, freedom=2, seed=1)
    freedom = 4 if len(present) == 2 else 2
    theirs = make_pipeline(
        Nystroem(gamma=0.1, n_components=50, random_state=1),
        LogisticRegression(C=freedom, max_iter=1000),
    ).fit(rows, labels)
    assert_allclose(ours.predict(rows)[:, present], theirs.predict_proba(rows), atol=1e-9)


def test_equal_rows_in_single_precision_get_their_class_shares():
    # As when a deadline leaves many cascades with their source alone.
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 20)).astype(np.float32)
    rows[:200] = rows[0]
    labels = (np.arange(300) % 5 == 0).astype(int)
    model = KernelLogistic.fit(rows, labels, 2, landmarks=200, gamma=0.02, freedom=3, seed=0)
    assert_allclose(model.predict(rows[:1]), [[0.8, 0.2]], atol=0.01)
