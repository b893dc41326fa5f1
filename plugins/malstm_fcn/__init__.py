"""The paper's MALSTM-FCN, on six measures of the growing cascade."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import harness
from harness import features, neural
from harness.features.named import GRAPH, TIMES, Named, column_name

# Fits share a traced network, but each starts it afresh from its own seed.
STATELESS = True
SELF_CONTAINED = True

GRID = {"units": (8, 16, 32)}

_COLUMNS = tuple(
    column_name(TIMES if name == "time" else GRAPH, name) for name in features.SERIES_MEASURES
)


class FeatureParams(harness.Params):
    snapshots: int = harness.Field(
        16, ge=1, le=10_000, description="Length of each series, evenly spaced in retweet order."
    )
    relative_time: bool = harness.Field(
        False, description="Divide times by the cascade's last, which hides how fast it spread."
    )


class Params(neural.TrainingParams, FeatureParams):
    units: int = harness.Field(8, ge=1, description="Size of the LSTM's state.")
    attention: bool = harness.Field(True, description="False gives MLSTM-FCN.")
    dropout: float = harness.Field(0.8, ge=0, lt=1, description="Dropout after the LSTM.")
    # The paper ran the method's own code, whose recipe differs from that of its graph networks.
    decay: float = harness.Field(
        0.0, ge=0, description="After t steps the rate is divided by 1 + decay * t."
    )
    rate_cut: float = harness.Field(
        2 ** (-1 / 3), gt=0, le=1, description="What a cut multiplies the rate by."
    )
    min_rate: float = harness.Field(0.0001, ge=0, description="Cuts stop at this rate.")


class Series(NamedTuple):
    inputs: neural.Inputs


class SeriesBatch(NamedTuple):
    features: np.ndarray


def stack(items: Sequence[Series], rows: np.ndarray, _: np.ndarray) -> SeriesBatch:
    return SeriesBatch(rows.reshape(len(items), -1, rows.shape[1]))


@harness.hookimpl
def featurize(cascades: Sequence[harness.Cascade], params: FeatureParams) -> list[Series]:
    tables = features.growth_series(cascades, params.snapshots)
    if params.relative_time:
        for table in tables:
            table[:, -1] /= table[-1, -1] or 1
    return [Series(neural.Inputs(Named(_COLUMNS, table.astype(np.float32)))) for table in tables]


@harness.hookimpl
def fit(
    train: harness.Examples,
    validation: harness.Examples,
    classes: Sequence[str],
    params: Params,
    seed: int,
    log: Callable[..., None],
) -> neural.Network:
    from .network import MALSTMFCN

    arguments = len(classes), params.units, params.attention, params.dropout
    return neural.Network(MALSTMFCN, arguments, stack, params).fit(train, validation, seed, log)


@harness.hookimpl
def predict(state: neural.Network, items: Sequence[Series]) -> np.ndarray:
    return state.predict(items)


@harness.hookimpl
def save(state: neural.Network) -> dict[str, Any]:
    return state.save()


@harness.hookimpl
def load(saved: dict[str, Any], params: Params) -> neural.Network:
    from .network import MALSTMFCN

    return neural.Network.load(MALSTMFCN, stack, params, saved)
