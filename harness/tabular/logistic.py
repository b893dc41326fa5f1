"""Logistic regression, on the rows themselves or on their likeness to some training rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..data.cascade import Floats, Integers

KERNEL_ROWS = 20_000
"""Callers fit a kernel model to no more: with a weight per landmark, little is left to learn."""
_ROWS_PER_BATCH = 2048


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def class_probabilities(scores: Floats, present: Integers, class_count: int) -> Floats:
    """A column per class, from a score for each class that was present in training."""
    probabilities = np.zeros((len(scores), class_count))
    probabilities[:, present] = softmax(scores)
    return probabilities


@dataclass(frozen=True)
class Logistic:
    weights: Floats
    intercepts: Floats
    present: Integers
    class_count: int

    @classmethod
    def fit(cls, rows: Floats, labels: Integers, class_count: int, freedom: float) -> Self:
        """`freedom` is the inverse of the penalty on the weights."""
        from sklearn.linear_model import LogisticRegression

        present = np.unique(labels)
        weights, intercepts = np.zeros((rows.shape[1], len(present))), np.zeros(len(present))
        if len(present) > 1:
            # Of two classes, one row of weights is fitted in place of two halves of it, which
            # would double the penalty.
            freedom *= 2 if len(present) == 2 else 1
            fitted = LogisticRegression(C=freedom, max_iter=1000).fit(rows, labels)
            # Of two classes only the second has weights, and the first scores 0.
            scored = len(fitted.coef_)
            weights[:, -scored:], intercepts[-scored:] = fitted.coef_.T, fitted.intercept_
        return cls(weights, intercepts, present, class_count)

    def predict(self, rows: Floats) -> Floats:
        scores = rows @ self.weights + self.intercepts
        return class_probabilities(scores, self.present, self.class_count)


@dataclass(frozen=True)
class KernelLogistic:
    """Logistic regression on exp(-gamma * squared distance) to each landmark (Nystroem's way)."""

    landmarks: Floats
    gamma: float
    logistic: Logistic

    @classmethod
    def fit(
        cls,
        rows: Floats,
        labels: Integers,
        class_count: int,
        *,
        landmarks: int,
        gamma: float,
        freedom: float,
        seed: int,
    ) -> Self:
        from sklearn.kernel_approximation import Nystroem

        kernel = Nystroem(gamma=gamma, n_components=min(landmarks, len(rows)), random_state=seed)
        # With equal rows among the landmarks, whitening multiplies rounding errors by a million.
        # In single precision the fit would learn from those, and `predict` would not repeat them.
        kernel.fit(rows.astype(float))
        whitened = np.vstack([kernel.transform(each).astype(rows.dtype) for each in _doubles(rows)])
        fitted = Logistic.fit(whitened, labels, class_count, freedom)
        # The whitening of the likenesses is linear too, so the weights can take it in.
        weights = kernel.normalization_.T @ fitted.weights
        logistic = Logistic(weights, fitted.intercepts, fitted.present, class_count)
        return cls(np.ascontiguousarray(kernel.components_, rows.dtype), gamma, logistic)

    @classmethod
    def load(cls, saved: dict[str, Any]) -> Self:
        return cls(saved["landmarks"], saved["gamma"], Logistic(**saved["logistic"]))

    def predict(self, rows: Floats) -> Floats:
        # In single precision, rounding would depend visibly on the size of the batch.
        landmarks = self.landmarks.astype(float)
        lengths = (landmarks**2).sum(axis=1)
        parts = []
        for batch in _doubles(rows):
            distances = (batch**2).sum(axis=1, keepdims=True) - 2 * batch @ landmarks.T + lengths
            parts.append(self.logistic.predict(np.exp(-self.gamma * distances)))
        return np.vstack(parts)


def _doubles(rows: Floats) -> Iterator[Floats]:
    for start in range(0, len(rows), _ROWS_PER_BATCH):
        yield rows[start : start + _ROWS_PER_BATCH].astype(float)
