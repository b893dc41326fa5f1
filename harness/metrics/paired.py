"""Whether two models differ, by a test that allows for overlapping training sets."""

from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats, Integers
from .confusion import mcc_of


@dataclass(frozen=True)
class Difference:
    estimate: float
    low: float
    high: float
    p: float


def fold_contributions(matrices: Integers) -> tuple[float, Floats]:
    """The pooled MCC, and each fold's jackknife pseudo-value, from (repeat, fold) confusions.

    Unlike a fold's own MCC, a pseudo-value makes sense when the fold lacks a class.
    """
    folds = matrices.shape[1]
    pooled = matrices.sum(axis=1, keepdims=True)
    whole = mcc_of(pooled)
    return float(whole.mean()), folds * whole - (folds - 1) * mcc_of(pooled - matrices)


def paired_difference(first: tuple[float, Floats], second: tuple[float, Floats]) -> Difference:
    """Nadeau and Bengio's corrected resampled t-test, on the folds' contributions."""
    from scipy.special import stdtr, stdtrit

    estimate, differences = first[0] - second[0], first[1] - second[1]
    folds, freedom = differences.shape[1], differences.size - 1
    error = np.sqrt(differences.var(ddof=1) * (1 / differences.size + 1 / (folds - 1)))
    if error < 1e-12:
        return Difference(estimate, estimate, estimate, float(abs(estimate) < 1e-12))
    margin = float(stdtrit(freedom, 0.975) * error)
    p_value = float(2 * stdtr(freedom, -abs(estimate) / error))
    return Difference(estimate, estimate - margin, estimate + margin, p_value)


def holm(p_values: Floats) -> Floats:
    order = p_values.argsort()
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
