"""From probabilities to labels, by one rule for every plugin.

Taking the likeliest class maximises accuracy, and on imbalanced data collapses to the majority.
For calibrated probabilities p and class shares t, MCC is instead highest near
argmax(p - (1 - m) t), where m is the MCC reached. So a weak model is asked which class has become
likelier than usual, and a strong one simply which is likeliest.
"""

from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats, Integers
from ..metrics.counts import Counts, mcc

# Leaves a model that only knows the class shares with the majority class, not with rounding noise.
_LEAST_SKILL = 1e-6
_FEWEST_FOR_SPREAD = 10


@dataclass(frozen=True)
class Rule:
    weights: Floats
    offsets: Floats

    def decide(self, probabilities: Floats) -> Integers:
        return (_reweighted(probabilities, self.weights) - self.offsets).argmax(axis=1)


def fit_rule(
    name: str, train_labels: Integers, validation_labels: Integers, validation: Floats
) -> Rule:
    """m is the MCC that the validation probabilities would give if they were right.

    A few dozen labels would estimate it far more noisily.
    """
    classes = validation.shape[1]
    if name == "argmax":
        return Rule(np.ones(classes), np.zeros(classes))
    shares = np.bincount(train_labels, minlength=classes) / len(train_labels)
    # Rounding makes rare classes too common in a small validation part.
    mass = shares[validation_labels] / np.bincount(validation_labels)[validation_labels]
    mass /= mass.sum()
    weights = _bias_weights(validation, mass, shares)
    rule = Rule(weights, (1 - _LEAST_SKILL) * shares)
    for _ in range(3):
        expected = (_reweighted(validation, weights).T * mass) @ np.eye(classes)[
            rule.decide(validation)
        ]
        skill = mcc(Counts(expected.sum(axis=1), expected.sum(axis=0), expected.diagonal()))
        rule = Rule(weights, (1 - max(float(skill), _LEAST_SKILL)) * shares)
    return rule


def _bias_weights(probabilities: Floats, mass: Floats, shares: Floats) -> Floats:
    """Weights that bring the model's average to the class shares, but for what chance explains.

    A model trained with class weights, say, has another idea of what is usual.
    """
    weights, average = np.ones(len(shares)), mass @ probabilities
    gap = average - shares
    noise = (mass**2 @ (probabilities - average) ** 2).sum()
    # A handful of rows can all fall in one leaf, which says nothing of the model's average.
    is_informative = len(mass) >= _FEWEST_FOR_SPREAD or np.ptp(probabilities, axis=0).any()
    if is_informative and gap @ gap > noise:
        target = shares + gap * noise / (gap @ gap)
        for _ in range(50):
            current = mass @ _reweighted(probabilities, weights)
            # The bounds hold for a model that says 0 or 1, which no weight can move.
            weights = (weights * target / current.clip(1e-9)).clip(1e-3, 1e3)
    return weights


def _reweighted(probabilities: Floats, weights: Floats) -> Floats:
    weighted = probabilities * weights
    return weighted / weighted.sum(axis=1, keepdims=True)
