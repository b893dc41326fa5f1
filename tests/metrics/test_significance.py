import subprocess
import sys
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.measure import ROOT
from benchmarks.significance import GAP, GROUPED, NOISY, SINGLE, WEAK
from benchmarks.trials import run_trial
from harness.metrics import METRICS, differences, score

from .examples import guesses


def share_called_different(scenario, trials):
    random = np.random.default_rng(0)
    found = (differences(run_trial(scenario, random), "mcc", 0)[1] for _ in range(trials))
    return np.mean([gap.significant for gap in found])


@pytest.mark.parametrize(
    "scenario",
    [
        WEAK,
        replace(NOISY, cascades=600, folds=3, training_noise=0.3),
        replace(SINGLE, cascades=600, repeats=3, training_noise=0.3),
        replace(GROUPED, name="12 groups", cascades=400, groups=12, folds=3, repeats=3),
    ],
    ids=lambda scenario: scenario.name,
)
def test_equal_models_are_seldom_called_different(scenario):
    # A coarse guard, which a plain jackknife fails. The benchmark measures the rates.
    assert share_called_different(scenario, 200) <= 0.07


def test_a_small_gap_is_usually_found():
    assert share_called_different(GAP, 100) >= 0.7


@pytest.mark.parametrize("seed", range(5))
def test_three_folds_tell_a_weak_model_from_a_strong_one(seed):
    fold = np.arange(2_341) // 781
    models = [
        guesses(2_341, signal, seed=3 * seed + place, fold=fold)
        for place, signal in enumerate((0.95, 0.4, 0.7))
    ]
    assert [score(each, "mcc") for each in models[:2]] == pytest.approx([0.43, 0.18], abs=0.04)
    gap = differences(models, "mcc", 0)[1]
    assert gap.significant and gap.high < 0


@settings(max_examples=40)
@given(
    st.lists(st.floats(0, 3), min_size=2, max_size=4),
    st.integers(3, 200),
    st.integers(1, 60),
    st.integers(1, 5),
    st.sampled_from(METRICS),
    st.booleans(),
)
def test_verdict_interval_and_p_agree(signals, size, groups, folds, metric, fixed):
    group = np.arange(size) * groups // size
    models = [
        guesses(size, signal, seed, group=group, fold=group % folds)
        for seed, signal in enumerate(signals)
    ]
    for model, gap in zip(models, differences(models, metric, 0, fixed=fixed), strict=True):
        assert gap.estimate == pytest.approx(score(model, metric) - score(models[0], metric))
        assert gap.significant == (gap.p < 0.05) == (not gap.low <= 0 <= gap.high)
        assert abs(gap.estimate) <= gap.could_miss <= (2 if metric == "mcc" else 1)


def test_strong_models_on_one_split_get_nearly_the_paired_t_test():
    models = [guesses(3_000, 2.5, seed=0), guesses(3_000, 2.4, seed=1)]
    expected = stats.ttest_rel(*(1.0 * (each.labels == each.predicted) for each in models[::-1]))
    gap = differences(models, "accuracy", 0)[1]
    assert (gap.low, gap.high) == pytest.approx(expected.confidence_interval(), abs=5e-4)
    assert gap.p == pytest.approx(expected.pvalue, rel=0.25)


def test_the_correction_counts_every_pair_unless_the_reference_was_named():
    models = [guesses(600, signal, seed) for seed, signal in enumerate((1.3, 1, 1, 1))]
    alone = differences(models[:2], "mcc", 0)[1].p
    assert differences(models, "mcc", 0)[1].p == pytest.approx(6 * alone, rel=1e-3)
    assert differences(models, "mcc", 0, fixed=True)[1].p == pytest.approx(3 * alone, rel=1e-3)


def test_the_same_predictions_do_not_differ():
    assert astuple(differences([guesses(), guesses()], "mcc", 0)[1]) == (0, 0, 0, 1)


def test_no_slow_library_is_imported():
    program = (
        "import sys, harness.metrics as m; from tests.metrics.examples import guesses;"
        "m.differences([guesses(), guesses(seed=1)], 'auc', 0); m.per_class(guesses());"
        "print([name for name in ('sklearn', 'scipy.stats') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT) == "[]\n"
