"""From probabilities to labels, by one rule for every plugin.

Taking the likeliest class maximises accuracy, and on imbalanced data collapses to the majority.
For calibrated probabilities p and class shares t, MCC is instead highest near
argmax(p - (1 - m) t), where m is the MCC reached. So a weak model is asked which class has become
likelier than usual, and a strong one simply which is likeliest.
"""

import numpy as np

from ..data.cascade import Floats, Integers
from .confusion import mcc_of

DECISIONS = ("mcc", "argmax")

# Leaves a model that only knows the class shares with the majority class, not with rounding noise.
_LEAST_SKILL = 1e-6


def fit_offsets(rule: str, train_labels: Integers, validation_probabilities: Floats) -> Floats:
    """What to subtract from each class's probability.

    m is the MCC that the validation probabilities would give if they were right. A few dozen
    labels would estimate it far more noisily.
    """
    classes = validation_probabilities.shape[1]
    if rule == "argmax":
        return np.zeros(classes)
    shares = np.bincount(train_labels, minlength=classes) / len(train_labels)
    skill = _LEAST_SKILL
    for _ in range(3):
        predicted = decide(validation_probabilities, (1 - skill) * shares)
        expected = validation_probabilities.T @ np.eye(classes)[predicted]
        skill = max(float(mcc_of(expected)), _LEAST_SKILL)
    return (1 - skill) * shares


def decide(probabilities: Floats, offsets: Floats) -> Integers:
    return (probabilities - offsets).argmax(axis=1)
