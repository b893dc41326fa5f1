"""Scores, intervals and paired tests, from predictions alone."""

from .estimates import (
    METRIC_NAMES,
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
    "METRIC_NAMES",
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
