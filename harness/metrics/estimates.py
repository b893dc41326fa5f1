"""Scores with 95% intervals. Each is pooled within a repeat, then averaged over repeats."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..data.cascade import Floats
from .counts import count
from .jackknife import Jackknife, mean_of_defined, scores_of_repeat, variance_of_one
from .predictions import Predictions
from .uncertainty import Evidence, effective_count

METRIC_NAMES = {"mcc": "MCC", "f1": "macro-F1", "auc": "AUC", "accuracy": "accuracy"}
METRICS = tuple(METRIC_NAMES)
LOWEST = dict.fromkeys(METRICS, 0) | {"mcc": -1}
"""Every scale ends at 1."""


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


def flatten(estimates: Mapping[str, Estimate | None]) -> dict[str, float | None]:
    """As columns of a table: `f1`, `f1_low`, `f1_high` and so on."""
    return {
        name + suffix: getattr(found, part, None)
        for name, found in estimates.items()
        for suffix, part in (("", "value"), ("_low", "low"), ("_high", "high"))
    }


def score(predictions: Predictions, metric: str) -> float | None:
    """The value alone; None where it is undefined, as AUC is with one class."""
    values = []
    for rows in predictions.repeats():
        one_part, weights = (np.zeros_like(rows), 1), np.ones(len(rows))
        values.append(scores_of_repeat(predictions, metric, rows, [one_part], weights)[0][-1])
    value = float(mean_of_defined(np.array(values)))
    return None if np.isnan(value) else value


def estimate(predictions: Predictions, metric: str, *, as_trained: bool = False) -> Estimate | None:
    """`as_trained` asks about this one predictor, and not the model trained on other data."""
    jackknife = Jackknife(predictions)
    evidence = Evidence.of(predictions, metric, jackknife, as_trained)
    margin = evidence.uncertainty(np.bincount(jackknife.unit)).margin()
    class_sizes = np.unique(predictions.labels, return_counts=True)[1] / len(jackknife.repeats)
    # All but accuracy hang on the rarest class.
    cascades = class_sizes.sum() if metric == "accuracy" else class_sizes.min() * len(class_sizes)
    return _interval(float(evidence.scores.value), float(margin), cascades, LOWEST[metric])


def per_class(predictions: Predictions, *, as_trained: bool = False) -> list[ClassScores]:
    jackknife = Jackknife(predictions)
    evidence = Evidence.of(predictions, "per class", jackknife, as_trained)
    labels, predicted = predictions.labels, predictions.predicted
    own = count(
        labels,
        predicted,
        labels == predicted,
        jackknife.weights,
        predictions.classes,
        jackknife.unit,
        jackknife.units,
    )
    # Each score rests only on the cascades in its denominator.
    sizes = np.stack([own.predicted, own.true, own.true + own.predicted - own.correct], axis=-1)
    margins = evidence.uncertainty(sizes).margin()
    # One unit cannot show how units differ.
    margins[np.count_nonzero(sizes, axis=0) == 1] = np.inf
    cascades = sizes.sum(axis=0) / len(jackknife.repeats)
    return [
        ClassScores(*map(_interval, *(each.tolist() for each in of_class)))
        for of_class in zip(evidence.scores.value, margins, cascades, strict=True)
    ]


def forecast_range(predictions: Predictions, weights: Floats, cascades: int) -> Estimate:
    """The MCC that one more fit will get on so many new cascades, like the rows weighted so."""
    jackknife = Jackknife(predictions, weights)
    evidence = Evidence.of(predictions, "mcc", jackknife)
    unit_sizes = np.bincount(jackknife.unit, weights)
    known = evidence.uncertainty(unit_sizes)

    ungrouped = replace(predictions, group=predictions.cascade)
    of_cascades = variance_of_one(Jackknife(ungrouped, weights).leave_out(ungrouped, "mcc").by_unit)
    of_groups = np.maximum(variance_of_one(evidence.scores.by_unit) - of_cascades, 0)
    times_fewer = effective_count(np.bincount(predictions.cascade, weights)) / cascades
    # However few the new cascades are, they come from at least one group.
    times_fewer_groups = np.minimum(times_fewer, effective_count(unit_sizes))
    of_new_data = of_cascades * times_fewer + of_groups * times_fewer_groups
    of_new_fit = known.of_fits * jackknife.fits * len(jackknife.repeats)

    whole = replace(known, of_data=known.of_data + of_new_data, of_fits=known.of_fits + of_new_fit)
    value, margin = float(evidence.scores.value), float(whole.margin())
    return Estimate(value, max(value - margin, -1), min(value + margin, 1))


def _interval(value: float, margin: float, cascades: float, lowest: float = 0) -> Estimate | None:
    """Wilson's interval, which leans away from the ends of the scale, for this margin."""
    if np.isnan(value):
        return None
    if np.isinf(margin):
        return Estimate(value, lowest, 1)
    span = 1 - lowest
    share = (value - lowest) / span
    spread = share * (1 - share)
    # Wilson's z²/n. At an end of the scale nothing varies, so n is the number of cascades.
    doubt = (margin / span) ** 2 / spread if spread > 1e-12 else 1.96**2 / cascades
    centre = lowest + span * (share + doubt / 2) / (1 + doubt)
    half = span * (doubt * spread + doubt**2 / 4) ** 0.5 / (1 + doubt)
    low, high = np.clip([min(centre - half, value), max(centre + half, value)], lowest, 1).tolist()
    return Estimate(value, low, high)
