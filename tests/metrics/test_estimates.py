from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from harness.metrics import METRICS, estimate, forecast_range, per_class, score
from harness.metrics.jackknife import leave_each_out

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
    rows = predictions_of(exact.labels, exact.probabilities.round(1), group=np.arange(60) // 13)
    expected = [scikit_learns(rows.take(rows.group != group), metric) for group in range(6)]
    assert leave_each_out(rows, metric, rows.group)[0] == pytest.approx(expected)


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
