"""How much each group of cascades, and each fit, moves a score, found by leaving it out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats, Integers
from . import counts
from .counts import Counts
from .predictions import Predictions
from .ranking import auc_without_each

MAX_UNITS = 4_000
_FROM_COUNTS: dict[str, Callable[[Counts], Floats]] = {
    "mcc": counts.mcc,
    "f1": counts.macro_f1,
    "accuracy": counts.accuracy,
    "recall": counts.recall,
    "per class": lambda each: np.stack(
        [counts.precision(each), counts.recall(each), counts.f1(each)], axis=-1
    ),
}


@dataclass(frozen=True)
class LeftOut:
    """A row per repeat, holding the score without each part in turn, and last with all."""

    by_unit: Floats
    by_fit: Floats

    @property
    def value(self) -> Floats:
        return mean_of_defined(self.by_unit[:, -1])

    def __sub__(self, other: LeftOut) -> LeftOut:
        return LeftOut(self.by_unit - other.by_unit, self.by_fit - other.by_fit)


def units_of(predictions: Predictions) -> Integers:
    """Each row's independent unit: its group or, where all share one group, its cascade."""
    unit = np.unique(predictions.group, return_inverse=True)[1]
    if unit.max() == 0:
        unit = np.unique(predictions.cascade, return_inverse=True)[1]
    # Bundles of independent units are independent too, and keep the work bounded.
    return unit % MAX_UNITS


class Jackknife:
    """The units and fits of one set of folds, which all the models tested on them share."""

    def __init__(self, predictions: Predictions, weights: Floats | None = None) -> None:
        self.weights = np.ones(len(predictions.labels)) if weights is None else weights
        self.repeats = predictions.repeats()
        self.unit = units_of(predictions)
        self.fit = np.zeros_like(self.unit)
        for rows in self.repeats:
            self.fit[rows] = np.unique(predictions.fold[rows], return_inverse=True)[1]
        self.units, self.fits = int(self.unit.max()) + 1, int(self.fit.max()) + 1

    def leave_out(self, predictions: Predictions, metric: str) -> LeftOut:
        by_unit, by_fit = zip(
            *(
                scores_of_repeat(
                    predictions,
                    metric,
                    rows,
                    [(self.unit[rows], self.units), (self.fit[rows], self.fits)],
                    self.weights[rows],
                )
                for rows in self.repeats
            ),
            strict=True,
        )
        return LeftOut(np.array(by_unit), np.array(by_fit))


def scores_of_repeat(
    predictions: Predictions,
    metric: str,
    rows: Integers,
    partitions: Sequence[tuple[Integers, int]],
    weights: Floats,
) -> list[Floats]:
    """For each partition of the rows, the score without each part, and last with all."""
    labels, predicted = predictions.labels[rows], predictions.predicted[rows]
    if metric == "auc":
        return auc_without_each(labels, predictions.probabilities[rows], partitions)
    credit = labels == predicted
    if metric == "soft recall":
        metric, credit = "recall", predictions.probabilities[rows, labels]
    scores = []
    for part, parts in partitions:
        # The last part is empty, so leaving it out gives the whole score.
        own = counts.count(labels, predicted, credit, weights, predictions.classes, part, parts + 1)
        scores.append(_FROM_COUNTS[metric](Counts(*(each.sum(axis=0) - each for each in own))))
    return scores


def variance_of_mean(left_out: Floats) -> Floats:
    """The jackknife variance of the mean score over repeats."""
    return _variance(_moves(left_out).mean(axis=0, keepdims=True))


def variance_of_one(left_out: Floats) -> Floats:
    """The jackknife variance of one repeat's score, averaged over repeats."""
    return _variance(_moves(left_out))


def mean_of_defined(values: Floats) -> Floats:
    return counts.ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def _moves(left_out: Floats) -> Floats:
    moves = left_out[:, :-1] - left_out[:, -1:]
    moves[np.isnan(moves)] = 0
    return moves


def _variance(moves: Floats) -> Floats:
    parts = moves.shape[1]
    return np.asarray((moves**2).sum(axis=1).mean(axis=0) * (parts - 1) / parts)
