"""How much each group of cascades moves a score, found by leaving it out."""

from collections.abc import Callable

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
    "per class": lambda each: np.stack(
        [counts.precision(each), counts.recall(each), counts.f1(each)], axis=-1
    ),
}


def units_of(predictions: Predictions) -> Integers:
    """Each row's independent unit: its group or, where all share one group, its cascade."""
    unit = np.unique(predictions.group, return_inverse=True)[1]
    if unit.max() == 0:
        unit = np.unique(predictions.cascade, return_inverse=True)[1]
    # Bundles of independent units are independent too, and keep the work bounded.
    return unit % MAX_UNITS


def leave_each_out(
    predictions: Predictions, metric: str, unit: Integers, weights: Floats | None = None
) -> Floats:
    """A row per repeat: the score without each unit in turn, and last with all of them."""
    units, scores = int(unit.max()) + 1, []
    for rows in predictions.repeats():
        labels = predictions.labels[rows]
        if metric == "auc":
            probabilities = predictions.probabilities[rows]
            scores.append(auc_without_each(labels, probabilities, unit[rows], units))
            continue
        # The last part is empty, so leaving it out gives the whole score.
        own = counts.count(
            labels,
            predictions.predicted[rows],
            predictions.classes,
            unit[rows],
            units + 1,
            None if weights is None else weights[rows],
        )
        scores.append(_FROM_COUNTS[metric](Counts(*(each.sum(axis=0) - each for each in own))))
    return np.array(scores)
