"""Cascades as inputs to graph convolutions, and many of them as one unpadded sparse graph."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Cascade
from .inputs import Inputs, node_inputs
from .settings import GraphInputs

Singles = NDArray[np.float32]
Rows = NDArray[np.int32]


class GraphItem(NamedTuple):
    """The normalised adjacency matrix is held as its cells: who sends to whom, and how much."""

    inputs: Inputs
    size: int
    sources: Rows
    targets: Rows
    weights: Singles


class GraphBatch(NamedTuple):
    features: Singles
    context: Singles
    sources: Rows
    targets: Rows
    weights: Singles
    sizes: Rows


def graph_items(cascades: Sequence[Cascade], params: GraphInputs) -> list[GraphItem]:
    from .kernels import normalised_adjacency

    items = []
    symmetric = params.normalisation == "symmetric"
    for cascade in cascades:
        inputs = node_inputs(cascade, params.time, params.profile)
        matrix = normalised_adjacency(cascade.size, cascade.edges, params.directed, symmetric)
        items.append(GraphItem(inputs, cascade.size, *matrix))
    return items


def with_filler(features: Singles) -> tuple[Singles, Rows]:
    """Add isolated nodes, at most 3% more, to reach a standard size; and number them from 0.

    TensorFlow compiles a matrix product for every new shape, and keeps a megabyte for each.
    """
    spare = -len(features) % (1 << max(0, len(features).bit_length() - 6))
    return np.pad(features, [(0, spare), (0, 0)]), np.arange(spare, dtype=np.int32)


def renumbered(parts: Sequence[Rows], sizes: Rows) -> Rows:
    """Node numbers of several graphs, end to end, as numbers in one. Filler's may follow them."""
    firsts = np.cumsum([0, *sizes.tolist()], dtype=np.int32)[: len(parts)]
    return np.concatenate(parts) + np.repeat(firsts, list(map(len, parts)))


def batch_graphs(items: Sequence[Any], features: Singles, context: Singles) -> GraphBatch:
    """Rows past the sum of `sizes` are filler, which pooling ignores."""
    sizes = np.array([item.size for item in items], np.int32)
    sources = renumbered([item.sources for item in items], sizes)
    targets = renumbered([item.targets for item in items], sizes)
    weights = np.concatenate([item.weights for item in items])
    return GraphBatch(with_filler(features)[0], context, sources, targets, weights, sizes)
