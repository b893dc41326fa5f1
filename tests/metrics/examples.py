"""Invented predictions."""

import numpy as np

from harness.metrics import Predictions


def predictions_of(labels, probabilities, group=None, fold=None):
    """One repeat, in which the likeliest class is predicted."""
    labels, probabilities = np.asarray(labels), np.asarray(probabilities, float)
    cascade = np.arange(len(labels))
    return Predictions(
        labels=labels,
        predicted=probabilities.argmax(axis=1),
        probabilities=probabilities,
        cascade=cascade,
        group=cascade if group is None else np.asarray(group),
        fold=cascade * 0 if fold is None else np.asarray(fold),
        repeat=cascade * 0,
    )


def guesses(size=300, signal=1.0, seed=0, classes=3, **layout):
    labels = np.arange(size) % classes
    noise = np.random.default_rng(seed).normal(size=(size, classes))
    odds = np.exp(signal * np.eye(classes)[labels] + noise)
    return predictions_of(labels, odds / odds.sum(axis=1, keepdims=True), **layout)


def repeated(*repeats):
    columns = {
        name: np.concatenate([getattr(each, name) for each in repeats]) for name in vars(repeats[0])
    }
    columns["repeat"] = np.repeat(range(len(repeats)), [len(each.labels) for each in repeats])
    columns["fold"] += columns["repeat"] * (columns["fold"].max() + 1)
    return Predictions(**columns)
