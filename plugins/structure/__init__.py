"""Boosted trees and a kernel model on shape, timing and profile counts; no account identity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

import harness
from harness.features import Named, summary_rows
from harness.tabular import OptionalInputs

from .model import StructureModel

STATELESS = True
SELF_CONTAINED = True

FeatureParams = OptionalInputs


class Params(FeatureParams):
    trees: int = harness.Field(250, ge=1, description="Rounds of boosting.")
    landmarks: int = harness.Field(
        600, ge=1, description="Training cascades that the kernel model compares each one with."
    )


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[Named]:
    return summary_rows(cascades, params.time, params.profile)


@harness.hookimpl
def fit(
    train: harness.Examples, classes: Sequence[str], params: Params, seed: int
) -> StructureModel:
    return StructureModel.fit(train, len(classes), params.trees, params.landmarks, seed)


@harness.hookimpl
def predict(state: StructureModel, items: Sequence[Named]) -> np.ndarray:
    return state.predict(items)


@harness.hookimpl
def save(state: StructureModel) -> dict[str, Any]:
    return asdict(state)


@harness.hookimpl
def load(saved: dict[str, Any]) -> StructureModel:
    return StructureModel.load(saved)
