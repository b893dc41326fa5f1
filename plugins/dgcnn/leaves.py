"""Graphs in which one node stands in for all the leaves that equal it.

Equal leaves have the same inputs, and hear from nobody else or from the same one node, with equal
weights. Convolutions without dropout give them equal values, which need computing only once. Most
retweets are such: merging them leaves 30 to 40% of the nodes, and changes no output or gradient.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness import neural


class Merged(NamedTuple):
    """The adjacency matrix is that of the `kept` nodes, and `inputs` are those of all."""

    inputs: neural.Inputs
    size: int
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    kept: np.ndarray
    stand_ins: np.ndarray
    """For each node, a position in `kept`."""


class MergedBatch(NamedTuple):
    """A `GraphBatch` of the kept nodes, except that `sizes` counts all."""

    features: np.ndarray
    context: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    sizes: np.ndarray
    stand_ins: np.ndarray


def merge_leaves(graph: neural.GraphItem) -> Merged:
    kept, stand_ins = _equal_leaves(graph)
    # A kept node hears from a stand-in as much as it did from all its leaves together.
    heard = kept[stand_ins[graph.targets]] == graph.targets
    cells = stand_ins[graph.sources[heard]] * len(kept) + stand_ins[graph.targets[heard]]
    cells, cell_of = np.unique(cells, return_inverse=True)
    return Merged(
        graph.inputs,
        len(kept),
        (cells // len(kept)).astype(np.int32),
        (cells % len(kept)).astype(np.int32),
        np.bincount(cell_of, graph.weights[heard]).astype(np.float32),
        kept.astype(np.int32),
        stand_ins.astype(np.int32),
    )


def _equal_leaves(graph: neural.GraphItem) -> tuple[np.ndarray, np.ndarray]:
    """The first node of each set of equal leaves, and each node's set."""
    size, is_loop = graph.size, graph.sources == graph.targets
    sender, weights = np.full(size, -1, np.int32), np.zeros((size, 2), np.float32)
    sender[graph.targets[~is_loop]] = graph.sources[~is_loop]
    weights[graph.targets, is_loop.astype(int)] = graph.weights
    # A node with several senders, apart from itself, gets a number that no other has.
    several = np.flatnonzero(np.bincount(graph.targets) > 2)
    sender[several] = size + several
    # As bytes, so that missing values are equal too.
    parts = sender[:, None], weights, np.ascontiguousarray(graph.inputs.rows.values)
    keys = np.hstack([part.view(np.uint8) for part in parts])
    first_with: dict[bytes, int] = {}
    rows = keys.view(f"V{keys.shape[1]}").ravel().tolist()
    firsts = np.fromiter(map(first_with.setdefault, rows, range(size)), int, size)
    kept = np.flatnonzero(firsts == np.arange(size))
    return kept, kept.searchsorted(firsts)


def batch_merged(items: Sequence[Merged], features: np.ndarray, context: np.ndarray) -> MergedBatch:
    sizes = np.array([len(item.stand_ins) for item in items], np.int32)
    kept_sizes = np.array([item.size for item in items], np.int32)
    kept = neural.renumbered([item.kept for item in items], sizes)
    stand_ins = neural.renumbered([item.stand_ins for item in items], kept_sizes)
    graph = neural.batch_graphs(items, features.take(kept, axis=0), context)
    return MergedBatch(*graph._replace(sizes=sizes), stand_ins)
