"""A weighted mean of several plugins' probabilities."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

import harness
from harness.features import sharing_summaries

# These speak for this plugin's own code; each child makes its own declarations.
STATELESS = True
SELF_CONTAINED = True

State = tuple[list[Any], np.ndarray]
"""The members' states, and their weights."""

_WEIGHING_STEPS = 500


class FeatureParams(harness.Params):
    members: harness.Children = harness.Field(
        ("audience", "structure"), min_length=1, description="The plugins to combine."
    )


class Params(FeatureParams):
    combine: Literal["average", "stack"] = harness.Field(
        "stack",
        description="Weigh the members equally, or by their inner out-of-fold predictions.",
    )
    stack_folds: int = harness.Field(3, ge=2, description="Inner folds for stacking.")


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[tuple[Any, ...]]:
    with sharing_summaries():
        return list(zip(*(member.featurize(cascades) for member in params.members), strict=True))


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    seed: int,
) -> State:
    seeds = np.random.default_rng(seed)

    def fit_members(examples: harness.Examples) -> list[Any]:
        return [
            member.fit(
                examples.part(index), validation.part(index), classes, int(seeds.integers(2**31))
            )
            for index, member in enumerate(params.members)
        ]

    states = fit_members(train)
    stacks = params.combine == "stack"
    folds = train.folds(params.stack_folds, seed, every_class=True) if stacks else []
    if not folds:
        return states, np.full(len(states), 1 / len(states))

    opinions = np.empty((len(train), len(states), len(classes)))
    for rest, held in folds:
        opinions[held] = _opinions(params, fit_members(train.take(rest)), train.take(held).items)
    tested = np.sort(np.concatenate([held for _, held in folds]))
    return states, _best_weights(opinions[tested, :, train.labels[tested]])


@harness.hookimpl
def predict(state: State, items: Sequence[tuple[Any, ...]], params: Params) -> np.ndarray:
    states, weights = state
    return weights @ _opinions(params, states, items)


@harness.hookimpl
def save(state: State) -> dict[str, Any]:
    states, weights = state
    return {"members": states, "weights": weights}


@harness.hookimpl
def load(saved: dict[str, Any]) -> State:
    return saved["members"], saved["weights"]


def _opinions(params: Params, states: list[Any], items: Sequence[tuple[Any, ...]]) -> np.ndarray:
    """Probabilities by item, member and class."""
    parts = zip(params.members, states, zip(*items, strict=True), strict=True)
    return np.stack([member.predict(state, own) for member, state, own in parts], axis=1)


def _best_weights(of_truth: np.ndarray) -> np.ndarray:
    """The mean with the least log loss, from each member's probability of each true label.

    A member that adds nothing gets no weight, so it cannot pull the best one down. Each step gives
    a member its share of the credit for the true labels (expectation-maximisation).
    """
    of_truth = of_truth.clip(1e-6)
    weights = np.full(of_truth.shape[1], 1 / of_truth.shape[1])
    for _ in range(_WEIGHING_STEPS):
        credit = of_truth * weights
        weights = (credit / credit.sum(axis=1, keepdims=True)).mean(axis=0)
    return weights
