"""The scores that follow from three counts per class, for many sets of predictions at once."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..data.cascade import Floats, Integers


class Counts(NamedTuple):
    """Classes run along the last axis."""

    true: Floats
    predicted: Floats
    correct: Floats


def count(
    labels: Integers,
    predicted: Integers,
    credit: np.ndarray,
    weights: Floats,
    classes: int,
    part: Integers,
    parts: int,
) -> Counts:
    """A row of counts for each part. `credit` says how far each prediction is correct."""

    def tally(class_of: Integers, amounts: Floats) -> Floats:
        # The extra column takes the abstentions, which belong to no class.
        cells = np.bincount(part * (classes + 1) + class_of, amounts, parts * (classes + 1))
        return np.asarray(cells, np.float64).reshape(parts, classes + 1)[:, :classes]

    correct = weights * credit
    return Counts(tally(labels, weights), tally(predicted, weights), tally(labels, correct))


def mcc(counts: Counts) -> Floats:
    """0 where only one class is present or predicted, as in scikit-learn."""
    true, predicted, correct = counts
    total = true.sum(axis=-1)
    agreement = correct.sum(axis=-1) * total - (true * predicted).sum(axis=-1)
    abstentions = total - predicted.sum(axis=-1)
    true_spread = total**2 - (true**2).sum(axis=-1)
    spread = true_spread * (total**2 - (predicted**2).sum(axis=-1) - abstentions**2)
    defined = spread > 1e-12 * total**4
    return np.where(defined, agreement / np.sqrt(np.where(defined, spread, 1)), 0.0)


def accuracy(counts: Counts) -> Floats:
    return ratio(counts.correct.sum(axis=-1), counts.true.sum(axis=-1))


def macro_f1(counts: Counts) -> Floats:
    """The mean over the classes that are present or predicted, as in scikit-learn."""
    scores = f1(counts)
    return ratio(np.nansum(scores, axis=-1), np.isfinite(scores).sum(axis=-1))


def precision(counts: Counts) -> Floats:
    return ratio(counts.correct, counts.predicted)


def recall(counts: Counts) -> Floats:
    return ratio(counts.correct, counts.true)


def f1(counts: Counts) -> Floats:
    return ratio(2 * counts.correct, counts.true + counts.predicted)


def ratio(above: np.ndarray, below: np.ndarray) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(above / np.where(below > 0, below, np.nan))
