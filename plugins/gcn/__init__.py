"""The paper's graph convolutional network, on nine measures per node."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import harness
from harness import neural

# Fits share a traced network, but each starts it afresh from its own seed.
STATELESS = True
SELF_CONTAINED = True

FeatureParams = neural.GraphInputs


class Params(neural.TrainingParams, FeatureParams):
    dropout: float = harness.Field(0.2, ge=0, lt=1, description="Dropout before each convolution.")


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[neural.GraphItem]:
    return neural.graph_items(cascades, params)


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    seed: int,
    log: Callable[..., None],
) -> neural.Network:
    from .network import GCN

    network = neural.Network(GCN, (len(classes), params.dropout), neural.batch_graphs, params)
    return network.fit(train, validation, seed, log)


@harness.hookimpl
def predict(state: neural.Network, items: Sequence[neural.GraphItem]) -> np.ndarray:
    return state.predict(items)


@harness.hookimpl
def save(state: neural.Network) -> dict[str, Any]:
    return state.save()


@harness.hookimpl
def load(saved: dict[str, Any], params: Params) -> neural.Network:
    from .network import GCN

    return neural.Network.load(GCN, neural.batch_graphs, params, saved)
