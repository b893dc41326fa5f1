from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sklearn

from harness.metrics import METRICS, estimate, forecast_range, per_class, score
from harness.metrics.jackknife import Jackknife

from .examples import guesses, predictions_of, repeated

pytestmark = pytest.mark.filterwarnings("ignore:A single label", "ignore:The number of unique")


@st.composite
def small_predictions(draw):
    """With ties, absent classes, and anything from one group to one per cascade."""
    row = st.tuples(*[st.integers(0, 3)] * 6)
    rows = np.array(draw(st.lists(row, min_size=1, max_size=20)))
    return predictions_of(rows[:, 0], rows[:, 2:], group=rows[:, 1])


def scikit_learns(rows, metric):
    if metric == "auc":
        present = np.unique(rows.labels)
        if len(present) == 1:
            return None
        return sklearn.roc_auc_score(
            rows.labels[:, None] == present, rows.probabilities[:, present]
        )
    if metric == "f1":
        return sklearn.f1_score(rows.labels, rows.predicted, average="macro")
    function = sklearn.matthews_corrcoef if metric == "mcc" else sklearn.accuracy_score
    return function(rows.labels, rows.predicted)


@settings(max_examples=40)
@given(small_predictions())
def test_scores_equal_scikit_learns_and_lie_in_their_intervals(rows):
    for metric in METRICS:
        expected, found = scikit_learns(rows, metric), estimate(rows, metric)
        assert score(rows, metric) == pytest.approx(expected)
        assert (found and found.value) == pytest.approx(expected)
        assert found is None or -1 <= found.low <= found.value <= found.high <= 1


@settings(max_examples=40)
@given(small_predictions())
def test_scores_per_class_equal_scikit_learns(rows):
    expected = sklearn.precision_recall_fscore_support(
        rows.labels, rows.predicted, labels=range(4), zero_division=np.nan
    )
    found = [
        [each.value if each else np.nan for each in vars(scores).values()]
        for scores in per_class(rows)
    ]
    np.testing.assert_allclose(np.transpose(found), expected[:3])


@pytest.mark.parametrize("metric", METRICS)
def test_leaving_a_group_out_equals_scoring_the_rest(metric):
    exact = guesses(60)
    # The AUC's shortcut is exact only for groups of one class.
    group = exact.labels + 3 * (np.arange(60) > 20) if metric == "auc" else np.arange(60) // 11
    rows = predictions_of(exact.labels, exact.probabilities.round(1), group=group)
    expected = [scikit_learns(rows.take(rows.group != group), metric) for group in range(7)]
    assert Jackknife(rows).leave_out(rows, metric).by_unit[0] == pytest.approx(expected)


@pytest.mark.parametrize("metric", METRICS)
def test_repeats_are_averaged_and_are_not_new_data(metric):
    first, second = guesses(), guesses(seed=1).take(np.arange(200))
    mean = (score(first, metric) + score(second, metric)) / 2
    assert estimate(repeated(first, second), metric).value == pytest.approx(mean)
    thrice = estimate(repeated(first, first, first), metric)
    assert astuple(thrice) == pytest.approx(astuple(estimate(first, metric)))


def test_a_forecast_is_weighted_and_is_wider_for_fewer_cascades():
    rows, weights = guesses(), np.random.default_rng(0).random(300)
    few, many = (forecast_range(rows, weights, cascades) for cascades in (50, 5_000))
    expected = sklearn.matthews_corrcoef(rows.labels, rows.predicted, sample_weight=weights)
    assert few.value == many.value == pytest.approx(expected)
    assert few.low < many.low < many.high < few.high


@pytest.mark.parametrize("right", [1_900, 1_995, 2_000])
def test_a_strong_models_accuracy_has_nearly_wilsons_interval(right):
    labels = np.arange(2_000) % 2
    rows = predictions_of(labels, np.eye(2)[labels ^ (np.arange(2_000) >= right)])
    expected = stats.binomtest(right, 2_000).proportion_ci(method="wilson")
    found = estimate(rows, "accuracy")
    assert (found.low, found.high) == pytest.approx(expected, abs=5e-4)


def test_three_right_answers_do_not_prove_a_perfect_precision():
    labels = np.arange(100) % 2
    rows = predictions_of(labels, np.eye(2)[labels * (np.arange(100) < 6)])
    assert astuple(per_class(rows)[1].precision) == pytest.approx((1, 0.4385, 1), abs=1e-3)


def test_a_class_that_lies_in_one_group_has_an_unknown_recall():
    rows = guesses()
    rows = replace(rows, group=np.where(rows.labels == 0, 0, rows.cascade))
    assert astuple(per_class(rows)[0].recall)[1:] == (0, 1)


def test_copies_within_a_group_add_little():
    rows = guesses(2_000, signal=2)
    copies = replace(rows.take(np.tile(rows.cascade, 4)), cascade=np.arange(8_000))
    alone, copied = estimate(rows, "mcc"), estimate(copies, "mcc")
    assert copied.high - copied.low == pytest.approx(alone.high - alone.low, rel=0.05)


@pytest.mark.parametrize("groups", [5, 10])
def test_intervals_cover_the_truth_with_few_groups(groups):
    random, held = np.random.default_rng(0), 0
    for _ in range(400):
        group = np.repeat(range(groups), random.integers(20, 200, groups))
        labels = random.integers(2, size=len(group))
        # Groups' accuracies average 0.75, which on balanced classes is an MCC of 0.5.
        wrong = random.random(len(group)) > random.uniform(0.55, 0.95, groups)[group]
        found = estimate(predictions_of(labels, np.eye(2)[labels ^ wrong], group, group), "mcc")
        held += found.low <= 0.5 <= found.high
    assert 0.93 <= held / 400 < 0.995


def test_a_forecast_holds_the_score_of_new_cascades():
    held = 0
    for seed in range(200):
        expected = forecast_range(guesses(900, seed=seed), np.ones(900), 90)
        held += expected.low <= score(guesses(90, seed=seed + 200), "mcc") <= expected.high
    assert 0.92 <= held / 200 < 0.99
