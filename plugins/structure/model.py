"""The mean of two calibrated models that err differently: one smooth, one of thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

import harness
from harness.features import Named
from harness.tabular import KERNEL_ROWS, BoostedTrees, Columns, KernelLogistic, Standardiser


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
        boosted = BoostedTrees.fit(table, train.labels, class_count, trees, seed)
        # Examples come shuffled, so the first are a fair sample. A copy lets the rest go.
        table, labels = table[:KERNEL_ROWS].copy(), train.labels[:KERNEL_ROWS]
        standardiser = Standardiser.fit(table, boosted.reweigh(columns.shares()))
        smooth = KernelLogistic.fit(
            standardiser(table).astype(np.float32),
            labels,
            class_count,
            landmarks=landmarks,
            gamma=0.5,
            freedom=3,
            seed=seed,
        )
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
