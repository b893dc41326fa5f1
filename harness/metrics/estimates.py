"""Scores with 95% intervals. Each is pooled within a repeat, then averaged over repeats."""

from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats
from .counts import ratio
from .jackknife import leave_each_out, units_of
from .predictions import Predictions

METRICS = ("mcc", "f1", "auc", "accuracy")


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ClassScores:
    """Precision is None for a class that is never predicted, and recall for one that is absent."""

    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None


def score(predictions: Predictions, metric: str) -> float | None:
    """The value alone; None where it is undefined, as AUC is with one class."""
    value = _over_repeats(leave_each_out(predictions, metric, np.zeros_like(predictions.group)))[-1]
    return None if np.isnan(value) else float(value)


def estimate(predictions: Predictions, metric: str) -> Estimate | None:
    scores = _over_repeats(leave_each_out(predictions, metric, units_of(predictions)))
    return None if np.isnan(scores[-1]) else _interval(scores, -1 if metric == "mcc" else 0)


def per_class(predictions: Predictions) -> list[ClassScores]:
    scores = _over_repeats(leave_each_out(predictions, "per class", units_of(predictions)))
    return [
        ClassScores(*(None if np.isnan(each[-1]) else _interval(each, 0) for each in of_class))
        for of_class in scores.transpose(1, 2, 0)
    ]


def forecast_range(predictions: Predictions, weights: Floats, cascades: int) -> Estimate:
    """The MCC to expect on so many new cascades, which are like the rows weighted so."""
    scores = _over_repeats(leave_each_out(predictions, "mcc", units_of(predictions), weights))
    per_cascade = np.bincount(predictions.cascade, weights)
    evidence = per_cascade.sum() ** 2 / (per_cascade**2).sum()
    return _interval(scores, -1, 1 + evidence / cascades)


def _over_repeats(scores: Floats) -> Floats:
    return ratio(np.nansum(scores, axis=0), np.isfinite(scores).sum(axis=0))


def _interval(scores: Floats, lowest: float, widening: float = 1) -> Estimate:
    from scipy.special import stdtrit

    value, units = float(scores[-1]), len(scores) - 1
    variance = np.nansum((scores[:-1] - value) ** 2) * (units - 1) / units
    margin = float(stdtrit(max(units - 1, 1), 0.975) * np.sqrt(variance * widening))
    return Estimate(value, max(value - margin, lowest), min(value + margin, 1))
