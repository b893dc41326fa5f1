"""The mean of two calibrated models that err differently: one smooth, one of thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

import harness
from harness.features import Named
from harness.tabular import BoostedTrees, Columns, KernelLogistic, Standardiser


@dataclass(frozen=True)
class StructureModel:
    columns: Columns
    standardiser: Standardiser
    smooth: KernelLogistic
    boosted: BoostedTrees

    @classmethod
    def fit(
        cls, train: harness.Examples, class_count: int, trees: int, landmarks: int, seed: int
    ) -> Self:
        columns = Columns.fit(train.items)
        table = columns.table(train.items)
        standardiser = Standardiser.fit(table, columns.shares())
        smooth = KernelLogistic.fit(
            standardiser(table),
            train.labels,
            class_count,
            landmarks=landmarks,
            gamma=0.5,
            freedom=2.5,
            seed=seed,
        )
        settings = _boosting(trees, len(np.unique(train.labels)), seed)
        boosted = BoostedTrees.fit(table, train.labels, class_count, settings)
        return cls(columns, standardiser, smooth, boosted)

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Self:
        return cls(
            Columns(**saved["columns"]),
            Standardiser(**saved["standardiser"]),
            KernelLogistic.load(saved["smooth"]),
            BoostedTrees(**saved["boosted"]),
        )

    def predict(self, items: Sequence[Named]) -> np.ndarray:
        table = self.columns.table(items)
        return (self.smooth.predict(self.standardiser(table)) + self.boosted.predict(table)) / 2


def _boosting(trees: int, classes: int, seed: int) -> dict[str, Any]:
    # LightGBM multiplies the curvature of a many-class loss by this, which would shorten each step.
    curvature = classes / (classes - 1) if classes > 2 else 1
    return {
        "num_iterations": trees,
        "learning_rate": 0.03 * curvature,
        "lambda_l2": 5 * curvature,
        "max_depth": 6,
        "max_bin": 32,
        # The signal is weak and spread over many columns, so each split sees few of them.
        "feature_fraction_bynode": 0.1,
        "seed": seed % 2**31,
    }
