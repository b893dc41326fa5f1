"""MCC, AUC and accuracy, from scikit-learn."""

import warnings

import numpy as np

from ..data.cascade import Floats, Integers


def mcc(labels: Integers, predicted: Integers) -> float:
    from sklearn.metrics import matthews_corrcoef

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A single label was found|The number of unique classes")
        return float(matthews_corrcoef(labels, predicted))


def auc(labels: Integers, probabilities: Floats) -> float | None:
    """The mean over classes of one against the rest; None if a class is absent."""
    from sklearn.metrics import roc_auc_score

    membership = np.eye(probabilities.shape[1], dtype=int)[labels]
    if not membership.any(axis=0).all():
        return None
    return float(roc_auc_score(membership, probabilities, average="macro"))


def accuracy(labels: Integers, predicted: Integers) -> float:
    return float(np.mean(labels == predicted))
