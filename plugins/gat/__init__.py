"""Monti et al.'s graph attention network, on follow and spread edges with time and profiles."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import harness
from harness import neural
from harness.tabular import OptionalInputs

from .inputs import Relations, batch_relations, relations

# Fits share a traced network, but each starts it afresh from its own seed.
STATELESS = True
SELF_CONTAINED = True

FeatureParams = OptionalInputs


class Params(neural.TrainingParams, FeatureParams):
    units: int = harness.Field(64, ge=2, description="Width of the attention layers.")


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[Relations]:
    return [relations(cascade, params.time, params.profile) for cascade in cascades]


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    seed: int,
    log: Callable[..., None],
) -> neural.Network:
    from .network import GAT

    network = neural.Network(GAT, (len(classes), params.units), batch_relations, params)
    return network.fit(train, validation, seed, log)


@harness.hookimpl
def predict(state: neural.Network, items: Sequence[Relations]) -> np.ndarray:
    return state.predict(items)


@harness.hookimpl
def save(state: neural.Network) -> dict[str, Any]:
    return state.save()


@harness.hookimpl
def load(saved: dict[str, Any], params: Params) -> neural.Network:
    from .network import GAT

    return neural.Network.load(GAT, batch_relations, params, saved)
