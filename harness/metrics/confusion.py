"""Confusion matrices in bulk. Reported scores come from scikit-learn; resampling needs these."""

import numpy as np
from numpy.typing import ArrayLike

from ..data.cascade import Floats, Integers


def confusions(
    labels: ArrayLike, predicted: ArrayLike, part_of: ArrayLike, classes: int
) -> Integers:
    """One matrix per part, with a row per true class."""
    parts = np.asarray(part_of)
    cells = (parts * classes + np.asarray(labels)) * classes + np.asarray(predicted)
    counts = np.bincount(cells, minlength=(parts.max() + 1) * classes**2)
    return counts.reshape(-1, classes, classes)


def mcc_of(matrices: ArrayLike) -> Floats:
    """The MCC of each matrix in the last two axes; 0 where it is undefined."""
    counts = np.asarray(matrices, np.float64)
    true, predicted = counts.sum(axis=-1), counts.sum(axis=-2)
    total = true.sum(axis=-1)
    agreement = np.trace(counts, axis1=-2, axis2=-1) * total - (true * predicted).sum(axis=-1)
    spread = (total**2 - (true**2).sum(axis=-1)) * (total**2 - (predicted**2).sum(axis=-1))
    defined = spread > 1e-12 * total**4
    return np.where(defined, agreement / np.sqrt(np.where(defined, spread, 1)), 0.0)
