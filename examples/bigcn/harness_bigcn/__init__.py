"""Bian et al.'s BiGCN: top-down and bottom-up graph convolutions on the data's node features."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

import harness
from harness import pyg

from .network import BiGCN

STATELESS = True
SELF_CONTAINED = True


class FeatureParams(harness.Params):
    built_in: bool | None = harness.Field(
        None, description="Use degrees, times and counts; by default, if nodes have no features."
    )


class Params(FeatureParams):
    units: int = harness.Field(64, ge=1, description="Width of each convolution.")
    dropout: float = harness.Field(0.5, ge=0, lt=1, description="Dropout between convolutions.")
    drop_edge: float = harness.Field(0.2, ge=0, lt=1, description="Share of edges dropped.")
    learning_rate: float = harness.Field(0.0005, gt=0, description="Adam's step size.")
    weight_decay: float = harness.Field(0.0001, ge=0, description="Strength of the L2 penalty.")
    batch_size: int = harness.Field(128, ge=1, description="Cascades per step.")
    epochs: int = harness.Field(200, ge=1, description="The most passes over the training part.")
    patience: int = harness.Field(10, ge=1, description="Epochs without progress before stopping.")


def builder(params: Params) -> Callable[[int, int], BiGCN]:
    return partial(BiGCN, units=params.units, dropout=params.dropout, drop_edge=params.drop_edge)


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[Data]:
    return [pyg.to_data(cascade, built_in=params.built_in) for cascade in cascades]


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    log: Callable[..., None],
) -> pyg.Classifier:
    # The harness has seeded PyTorch, which draws the weights, the batches and both dropouts.
    classifier = pyg.Classifier.create(builder(params), train, classes)
    network = classifier.network
    loader = DataLoader(classifier.graphs(train), params.batch_size, shuffle=True)
    optimizer = torch.optim.Adam(
        network.parameters(), params.learning_rate, weight_decay=params.weight_decay
    )
    best_loss, best_epoch = math.inf, 0
    for epoch in range(params.epochs):
        total = 0.0
        for batch in loader:
            batch = batch.to(classifier.device)
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(network(batch), batch.y)
            loss.backward()
            optimizer.step()
            total += loss.item() * batch.num_graphs
        validation_loss = classifier.loss(validation)
        if not math.isfinite(validation_loss):
            raise FloatingPointError("the loss diverged; try a lower learning_rate")
        log(loss=total / len(train), validation_loss=validation_loss)
        if validation_loss < best_loss:
            best_loss, best_epoch, best = validation_loss, epoch, pyg.get_weights(network)
        elif epoch - best_epoch >= params.patience:
            break
    pyg.set_weights(network, best)
    return classifier


@harness.hookimpl
def predict(state: pyg.Classifier, items: Sequence[Data]) -> np.ndarray:
    return state.predict(items)


@harness.hookimpl
def save(state: pyg.Classifier) -> dict[str, Any]:
    return state.save()


@harness.hookimpl
def load(saved: dict[str, Any], params: Params) -> pyg.Classifier:
    return pyg.Classifier.load(builder(params), saved)
