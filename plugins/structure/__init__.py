"""Boosted trees and a kernel model on shape, timing and profile counts; no account identity."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import harness
from harness.features import summaries


class Params(harness.Params):
    trees: int = harness.Field(120, ge=1, description="Rounds of boosting.")
    landmarks: int = harness.Field(
        600, ge=1, description="Training cascades that the kernel model compares each one with."
    )


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade]) -> list[np.ndarray]:
    return list(summaries(cascades))


@harness.hookimpl
def fit(train: harness.Examples, classes: Sequence[str], params: Params, seed: int) -> Any:
    from .model import classifier

    model = classifier(params.trees, min(params.landmarks, len(train)), seed)
    return model.fit(np.array(train.items), train.labels), len(classes)


@harness.hookimpl
def predict(state: Any, items: Sequence[np.ndarray]) -> np.ndarray:
    model, class_count = state
    return model.predict_proba(np.array(items)) @ np.eye(class_count)[model.classes_]
