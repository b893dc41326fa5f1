import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import matthews_corrcoef, roc_auc_score

import harness
from harness.metrics.confusion import confusions, mcc_of
from harness.metrics.intervals import Ranking, mcc_interval
from harness.metrics.paired import fold_contributions, holm, paired_difference

from ..helpers import evaluate, plugin


@pytest.mark.filterwarnings("ignore:A single label")
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_bulk_mcc_equals_scikit_learns(pairs):
    labels, predicted = np.array(pairs).T
    assert mcc_of(confusions(labels, predicted, labels * 0, 4))[0] == pytest.approx(
        matthews_corrcoef(labels, predicted)
    )


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(0, 3)), max_size=30))
def test_weighted_auc_equals_scikit_learns(rows):
    positive, scores, weights = np.array([(0, 2, 1), (1, 3, 1), *rows], float).T
    expected = roc_auc_score(positive, scores, sample_weight=weights)
    assert Ranking(positive == 1, scores).auc(weights[None])[0] == pytest.approx(expected)


@pytest.fixture(scope="module")
def guesses():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=300)
    return labels, np.where(random.random(300) < 0.5, labels, random.integers(3, size=300))


def test_interval_equals_scipys_bootstrap(guesses):
    labels, predicted = guesses
    theirs = stats.bootstrap(
        guesses, matthews_corrcoef, paired=True, n_resamples=600, method="percentile", rng=0
    )
    assert mcc_interval(labels, [predicted], np.arange(300)) == pytest.approx(
        tuple(theirs.confidence_interval), abs=0.015
    )


def test_repeats_and_copies_within_a_group_are_not_new_data(guesses):
    labels, predicted = guesses
    groups = np.arange(300)
    once = mcc_interval(labels, [predicted], groups)
    assert mcc_interval(labels, [predicted] * 3, groups) == pytest.approx(once)
    copied = mcc_interval(np.tile(labels, 4), [np.tile(predicted, 4)], np.tile(groups, 4))
    assert copied == pytest.approx(once, abs=0.01)


def test_corrected_test_is_the_paired_t_test_with_a_wider_error():
    first, second = np.random.default_rng(0).normal(0.4, 0.05, (2, 1, 10))
    plain = stats.ttest_rel(first[0], second[0]).statistic
    expected = 2 * stats.t.sf(abs(plain) / np.sqrt(1 + 10 / 9), 9)
    assert paired_difference((first.mean(), first), (second.mean(), second)).p == pytest.approx(
        expected
    )


def test_fold_contributions_are_near_the_folds_own_scores(guesses):
    matrices = confusions(*guesses, np.arange(300) % 5, 3)
    pooled, contributions = fold_contributions(matrices[None])
    assert pooled == pytest.approx(matthews_corrcoef(*guesses))
    assert contributions[0] == pytest.approx(mcc_of(matrices), abs=0.02)


def test_holm_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_compare_finds_gaps_admits_ties_and_keeps_settings_apart(small):
    truth = {
        c.accounts.tobytes(): label for c, label in zip(small.cascades, small.labels, strict=True)
    }
    oracle = {
        "featurize": lambda cascades: [truth[c.accounts.tobytes()] for c in cascades],
        "fit": lambda: 1,
        "predict": lambda items: np.eye(3)[list(items)],
    }
    results = evaluate([plugin("a", **oracle), plugin("b", **oracle), "prior"], small, folds=5)
    for change in {"seed": 1}, {"task": "binary"}, {"until": "1h"}:
        results += evaluate("prior", small, folds=5, **change)
    main, *others = harness.compare(results).boards
    assert [entry.verdict for entry in main.entries] == [
        "highest MCC",
        "can't be told apart from a",
        "is worse than a",
    ]
    assert main.entries[2].difference.estimate == -1
    assert sorted(board.differs for board in others) == [["deadline"], ["seed"], ["task"]]
