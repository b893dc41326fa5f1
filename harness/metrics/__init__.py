"""Scores, intervals and paired tests, from predictions alone."""

from .estimates import (
    METRICS,
    ClassScores,
    Estimate,
    estimate,
    flatten,
    forecast_range,
    per_class,
    score,
)
from .predictions import Predictions
from .significance import SIGNIFICANCE, Difference, differences

__all__ = [
    "METRICS",
    "SIGNIFICANCE",
    "ClassScores",
    "Difference",
    "Estimate",
    "Predictions",
    "differences",
    "estimate",
    "flatten",
    "forecast_range",
    "per_class",
    "score",
]
