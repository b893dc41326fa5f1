"""The paper's graph convolutional network, on nine measures per node."""

from collections.abc import Callable, Sequence

import numpy as np

import harness
from harness import neural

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
