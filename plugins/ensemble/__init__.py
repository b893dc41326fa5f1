"""Several plugins together, averaged or stacked."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal

import numpy as np

import harness
from harness.tabular import Logistic

# These speak for this plugin's own code; each child makes its own declarations.
STATELESS = True
SELF_CONTAINED = True

State = tuple[list[Any], Logistic | None]
"""The members' states, and the model that stacks them."""


class FeatureParams(harness.Params):
    members: harness.Children = harness.Field(
        ("structure", "gat"), min_length=1, description="The plugins to combine."
    )


class Params(FeatureParams):
    combine: Literal["average", "stack"] = harness.Field(
        "average",
        description="Stacking fits a logistic regression to inner out-of-fold predictions.",
    )
    stack_folds: int = harness.Field(3, ge=2, description="Inner folds for stacking.")


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[tuple[Any, ...]]:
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
    if params.combine == "average":
        return states, None

    opinions = np.empty((len(train), len(states), len(classes)))
    for rest, held in train.folds(params.stack_folds, seed):
        opinions[held] = _opinions(params, fit_members(train.take(rest)), train.take(held).items)
    return states, Logistic.fit(_evidence(opinions), train.labels, len(classes))


@harness.hookimpl
def predict(state: State, items: Sequence[tuple[Any, ...]], params: Params) -> np.ndarray:
    states, stack = state
    opinions = _opinions(params, states, items)
    return opinions.mean(axis=1) if stack is None else stack.predict(_evidence(opinions))


@harness.hookimpl
def save(state: State) -> dict[str, Any]:
    states, stack = state
    return {"members": states, "stack": stack and asdict(stack)}


@harness.hookimpl
def load(saved: dict[str, Any]) -> State:
    return saved["members"], saved["stack"] and Logistic(**saved["stack"])


def _opinions(params: Params, states: list[Any], items: Sequence[tuple[Any, ...]]) -> np.ndarray:
    """Probabilities by item, member and class."""
    parts = zip(params.members, states, zip(*items, strict=True), strict=True)
    return np.stack([member.predict(state, own) for member, state, own in parts], axis=1)


def _evidence(opinions: np.ndarray) -> np.ndarray:
    return np.log(opinions.clip(1e-4)).reshape(len(opinions), -1)
