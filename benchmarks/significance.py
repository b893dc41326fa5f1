"""How often `compare` calls models different, on fresh simulated datasets.

    python -m benchmarks.significance

Each model is a classifier really trained in each fold, on its own block of Gaussian features.
Blocks of equal signal make equally good models.
"""

import numpy as np

from harness.metrics.confusion import confusions, mcc_of
from harness.results.comparison import SIGNIFICANCE, differences_from_first
from harness.splits.assignment import assign_folds

from .measure import row

SHARES = np.array([0.12, 0.17, 0.71])
FEATURES, FOLDS, TRIALS = 30, 10, 1_000
# Name, cascades, repeats, each model's signal, and the share of noise that is common to them.
SCENARIOS = [
    ("2 equal models", 2_341, 1, [1.0] * 2, 0.0),
    ("2 equal, closely related models", 2_341, 1, [1.0] * 2, 0.9),
    ("2 equal models, 3 repeats", 2_341, 3, [1.0] * 2, 0.0),
    ("2 equal weak models, 300 cascades", 300, 1, [0.5] * 2, 0.0),
    ("6 equal models", 2_341, 1, [1.0] * 6, 0.5),
    ("A small gap", 2_341, 1, [1.15, 1.0], 0.5),
    ("A large gap", 2_341, 1, [1.3, 1.0], 0.5),
]


def cross_validate(table: np.ndarray, labels: np.ndarray, fold_of: np.ndarray) -> np.ndarray:
    """Confusion matrices of the nearest class mean."""
    predicted = np.empty_like(labels)
    for fold in range(FOLDS):
        members = np.eye(len(SHARES))[labels] * (fold_of != fold)[:, None]
        means = members.T @ table / members.sum(axis=0)[:, None]
        scores = table[fold_of == fold] @ means.T - (means**2).sum(axis=1) / 2
        predicted[fold_of == fold] = (scores + np.log(SHARES) / 2).argmax(axis=1)
    return confusions(labels, predicted, fold_of, len(SHARES))


def main() -> None:
    random = np.random.default_rng(0)
    row("Scenario", "Mean MCC gap", "Called different")
    for name, size, repeats, signals, common in SCENARIOS:
        gaps, called = [], 0
        for trial in range(TRIALS):
            labels = random.choice(len(SHARES), size, p=SHARES)
            splits = [
                assign_folds(labels, np.arange(size), FOLDS, trial * 9 + r) for r in range(repeats)
            ]
            shared, *own = random.normal(size=(len(signals) + 1, size, FEATURES))
            models = []
            for signal, noise in zip(signals, own, strict=True):
                table = common**0.5 * shared + (1 - common) ** 0.5 * noise
                table[np.arange(size), labels] += signal
                models.append(np.array([cross_validate(table, labels, split) for split in splits]))
            scores = [mcc_of(model.sum(axis=1)).mean() for model in models]
            ranked = [models[index] for index in np.argsort(scores)[::-1]]
            called += any(gap.p < SIGNIFICANCE for gap in differences_from_first(ranked))
            gaps.append(scores[0] - scores[1])
        row(name, f"{np.mean(gaps):z.3f}", f"{called / TRIALS:.1%}")


if __name__ == "__main__":
    main()
