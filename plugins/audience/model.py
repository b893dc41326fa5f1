"""Kernel logistic regression on a cascade's summaries, label history and community together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .evidence import Communities, history
from .overlap import Overlap, Roster

if TYPE_CHECKING:
    import harness

    from . import Item, Params

# How far apart each kind of evidence can place two cascades, whatever its number of columns.
_WEIGHTS = {"summaries": 0.45, "history": 0.3, "communities": 0.75}


class AudienceModel:
    def __init__(
        self, train: harness.Examples, class_count: int, params: Params, seed: int
    ) -> None:
        audiences = [item.accounts for item in train.items]
        self._labels = np.eye(class_count)[train.labels]
        self._roster = Roster(audiences, train.groups)
        overlap = Overlap(self._roster, audiences, training=True)
        landmarks = np.random.default_rng(seed).permutation(len(train))[: params.landmarks]
        self._communities = Communities(overlap, landmarks) if params.communities else None
        self._scalers = {
            name: StandardScaler().fit(table)
            for name, table in self._tables(train.items, overlap).items()
            if getattr(params, name)
        }
        self._classifier = make_pipeline(
            Nystroem(gamma=1, n_components=len(landmarks), random_state=seed),
            LogisticRegression(C=2, max_iter=1000),
        ).fit(self._rows(train.items, overlap), train.labels)

    def predict(self, items: Sequence[Item]) -> tuple[np.ndarray, np.ndarray]:
        """Class probabilities, and how many of each cascade's accounts were seen in training."""
        overlap = Overlap(self._roster, [item.accounts for item in items])
        # In single precision, rounding would depend visibly on the size of the batch.
        probabilities = self._classifier.predict_proba(self._rows(items, overlap).astype(float))
        in_class_order = np.eye(self._labels.shape[1])[self._classifier.classes_]
        return probabilities @ in_class_order, overlap.known_accounts()

    def _tables(self, items: Sequence[Item], overlap: Overlap) -> dict[str, np.ndarray]:
        return {
            "summaries": np.array([item.summary for item in items]),
            "history": history(overlap, self._labels),
        }

    def _rows(self, items: Sequence[Item], overlap: Overlap) -> np.ndarray:
        tables, blocks = self._tables(items, overlap), []
        for name, scaler in self._scalers.items():
            standard = scaler.transform(tables[name]).clip(-4, 4)
            blocks.append(standard * _WEIGHTS[name] / standard.shape[1] ** 0.5)
        if self._communities:
            blocks.append(self._communities.place(overlap) * _WEIGHTS["communities"])
        return np.hstack(blocks, dtype=np.float32)
