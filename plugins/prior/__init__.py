"""The baseline: it ignores its input and predicts the training part's class shares."""

from collections.abc import Sequence

import numpy as np

import harness

STATELESS = True
SELF_CONTAINED = True


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade]) -> list[None]:
    return [None] * len(cascades)


@harness.hookimpl
def fit(train: harness.Examples, classes: Sequence[str]) -> np.ndarray:
    return np.bincount(train.labels, minlength=len(classes)) / len(train)


@harness.hookimpl
def predict(state: np.ndarray, items: Sequence[None]) -> np.ndarray:
    return np.tile(state, (len(items), 1))


@harness.hookimpl
def save(state: np.ndarray) -> np.ndarray:
    return state


@harness.hookimpl
def load(saved: np.ndarray) -> np.ndarray:
    return saved
