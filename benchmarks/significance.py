"""How often the paired test errs and the intervals cover, on fresh simulated datasets.

python -m benchmarks.significance [--trials N] [--metric NAME] [--only TEXT] [--seed N]
python -m benchmarks.significance --forecasts
"""

import argparse
import zlib
from dataclasses import astuple, replace

import numpy as np

from harness.metrics import METRICS, differences, estimate, forecast_range, per_class, score

from .measure import row
from .trials import Scenario, run_forecast_trial, run_trial

WEAK = Scenario("Weak, 300 cascades", (0.5, 0.5), cascades=300)
NOISY = Scenario("Noisy training", training_noise=0.15)
GROUPED = Scenario("5 groups", groups=5, folds=5, cascades=1_200)
SINGLE = Scenario("A single split", test_share=0.2)
GAP = Scenario("A small gap", (1.15, 1.0), common=0.5)
SCENARIOS = [
    Scenario("Equal"),
    Scenario("Closely related", common=0.9),
    Scenario("Six models", (1.0,) * 6, common=0.5, cascades=1_000),
    WEAK,
    replace(WEAK, name="Weak, 300 cascades, 10 repeats", repeats=10),
    Scenario("200 features, 600 cascades", (1.5, 1.5), cascades=600, features=200),
    Scenario("3 folds", folds=3),
    NOISY,
    replace(NOISY, name="Noisy training, 3 folds", folds=3),
    SINGLE,
    Scenario("A single split, 94 to train and 220 to test", cascades=314, test_share=0.7),
    replace(SINGLE, name="A single split, noisy, 3 repeats", training_noise=0.15, repeats=3),
    GROUPED,
    replace(GROUPED, name="5 very uneven groups", unevenness=1.3),
    replace(GROUPED, name="10 groups", groups=10, folds=10),
    replace(GROUPED, name="12 uneven groups, 10 repeats", groups=12, unevenness=1, repeats=10),
    replace(GROUPED, name="40 uneven groups", groups=40, folds=10, unevenness=1),
    # The method's constants were chosen without the scenarios from here to the gaps.
    Scenario("Nearest neighbours, 500 cascades", cascades=500, features=10, learner="neighbours"),
    Scenario("Random features, 5 folds", cascades=1_000, folds=5, learner="subspace"),
    Scenario("One fit in ten fails", cascades=1_000, failures=0.1),
    Scenario("Two classes, 5% rare", (1.5, 1.5), cascades=800, shares=(0.05, 0.95), folds=5),
    Scenario("Ten classes", (1.5, 1.5), cascades=800, shares=(0.1,) * 10, folds=5),
    replace(GROUPED, name="8 groups, 4 folds, noisy", groups=8, folds=4, training_noise=0.1),
    replace(SINGLE, name="A single split, 6 groups to test", groups=30, cascades=1_200),
    GAP,
    replace(GAP, name="A small gap, 3 repeats", repeats=3),
    replace(GAP, name="A large gap", signals=(1.3, 1.0)),
    Scenario("A tiny gap, closely related", (1.07, 1.0), common=0.9),
    # Beyond any test: one fit cannot show how fits vary.
    replace(SINGLE, name="A single split, noisy, 1 repeat", training_noise=0.15),
]
FORECASTS = [
    (Scenario("2,341 cascades"), 1_170),
    (Scenario("2,341 cascades"), 50),
    (WEAK, 1_000),
    (NOISY, 1_170),
    (GROUPED, 240),
    (replace(GROUPED, name="40 groups", groups=40, folds=10), 300),
    (SINGLE, 1_170),
]


def error_rates(
    scenario: Scenario, metric: str, trials: int, random: np.random.Generator
) -> tuple[float, float, float, float]:
    """The mean gap, the share called different, and the coverage overall and per class."""
    gaps, called, overall, by_class = [], [], [], []
    for _ in range(trials):
        models = run_trial(scenario, random)
        scores = [score(model, metric) for model in models]
        found = differences(models, metric, int(np.argmax(scores)))
        gaps.append(scores[0] - scores[1])
        called.append(any(gap.significant for gap in found))
        overall.append(astuple(estimate(models[0], metric)))
        rarest = astuple(per_class(models[0])[0])
        by_class.append([each or (np.nan,) * 3 for each in rarest])
    return np.mean(gaps), np.mean(called), coverage(overall), coverage(by_class)


def coverage(intervals: list) -> float:
    """How often intervals hold the mean value over all trials; the worst, of several scores."""
    value, low, high = np.moveaxis(np.array(intervals), -1, 0)
    truth = np.nanmean(value, axis=0)
    return np.min(((low <= truth) & (truth <= high)).sum(axis=0) / np.isfinite(value).sum(axis=0))


def forecast_coverage(
    scenario: Scenario, new: int, trials: int, random: np.random.Generator
) -> float:
    held = 0
    for _ in range(trials):
        evaluated, later = run_forecast_trial(scenario, new, random)
        expected = forecast_range(evaluated, np.ones(len(evaluated.labels)), len(later.labels))
        held += expected.low <= score(later, "mcc") <= expected.high
    return held / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000)
    parser.add_argument("--metric", choices=METRICS, default="mcc")
    parser.add_argument("--only", default="", help="Run the scenarios with this in their names.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--forecasts", action="store_true")
    options = parser.parse_args()

    def random_for(scenario: Scenario) -> np.random.Generator:
        return np.random.default_rng([options.seed, zlib.crc32(scenario.name.encode())])

    if options.forecasts:
        row("Evaluated on", "New cascades", "Range holds their MCC")
        for scenario, new in FORECASTS:
            held = forecast_coverage(scenario, new, options.trials, random_for(scenario))
            row(scenario.name, f"{new:,}", f"{held:.1%}")
        return
    row("Scenario", "Mean gap", "Called different", "Interval covers", "Per class")
    for scenario in SCENARIOS:
        if options.only in scenario.name:
            gap, *rates = error_rates(
                scenario, options.metric, options.trials, random_for(scenario)
            )
            row(scenario.name, f"{gap:z.3f}", *(f"{rate:.1%}" for rate in rates))


if __name__ == "__main__":
    main()
