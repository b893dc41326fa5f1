"""Cascades as inputs to graph convolutions, and many of them as one unpadded sparse graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Cascade
from ..features import node_context, node_measures
from .settings import GraphInputs

Singles = NDArray[np.float32]
Rows = NDArray[np.int32]


class GraphItem(NamedTuple):
    """The normalised adjacency matrix is held by column: whom each node sends to, and how much."""

    features: Singles
    fan_out: Rows
    targets: Rows
    weights: Singles


class GraphBatch(NamedTuple):
    features: Singles
    fan_out: Rows
    targets: Rows
    weights: Singles
    sizes: Rows


def graph_items(cascades: Sequence[Cascade], params: GraphInputs) -> list[GraphItem]:
    from .kernels import normalised_adjacency

    items = []
    symmetric = params.normalisation == "symmetric"
    for cascade in cascades:
        context = node_context(cascade, time=params.time, profile=params.profile)
        features = np.concatenate([*node_measures([cascade]), context], axis=1, dtype=np.float32)
        matrix = normalised_adjacency(cascade.size, cascade.edges, params.directed, symmetric)
        items.append(GraphItem(features, *matrix))
    return items


def filler_nodes(nodes: int) -> int:
    """How many isolated nodes, at most 3% more, bring a batch to one of a few standard sizes.

    TensorFlow compiles a matrix product for every new shape, and keeps a megabyte for each.
    """
    return -nodes % (1 << max(0, nodes.bit_length() - 6))


def batch_graphs(items: Sequence[GraphItem]) -> GraphBatch:
    """Rows past the sum of `sizes` are filler, which pooling ignores."""
    sizes = np.array([len(item.features) for item in items], np.int32)
    spare = np.arange(filler_nodes(int(sizes.sum())), dtype=np.int32)
    blank = np.zeros((len(spare), items[0].features.shape[1]), np.float32)
    parts = [*items, GraphItem(blank, np.ones_like(spare), spare, blank[:, 0])]
    features, fan_out, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    targets += np.repeat(np.r_[0, sizes.cumsum()], [len(part.targets) for part in parts])
    return GraphBatch(features, fan_out, targets, weights, sizes)
