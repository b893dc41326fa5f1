"""Each related pair of nodes, with the kind of its relation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import harness
from harness import neural

# Four bits: follows, is followed, sent the news, got the news. None is set for a node and itself.
KINDS = 16


class Relations(NamedTuple):
    """Pairs are sorted by target, and `fan_in` says how many each node has."""

    inputs: neural.Inputs
    fan_in: np.ndarray
    sources: np.ndarray
    kinds: np.ndarray


class RelationBatch(NamedTuple):
    features: np.ndarray
    context: np.ndarray
    starts: np.ndarray
    sources: np.ndarray
    kinds: np.ndarray
    sizes: np.ndarray


def relations(cascade: harness.Cascade, time: bool | None, profile: bool | None) -> Relations:
    inputs = neural.node_inputs(cascade, time, profile)
    size, follows, edges = cascade.size, cascade.follows, cascade.edges
    loops = np.arange(size)[:, None].repeat(2, axis=1)
    parts: list[np.ndarray] = [loops, follows, follows[:, ::-1], edges, edges[:, ::-1]]
    pairs, pair_of = np.unique(np.concatenate(parts) @ [size, 1], return_inverse=True)
    # Not a sum, which a repeated edge would take past `KINDS`: the kernels check no index.
    kinds = np.zeros(len(pairs), np.int64)
    np.bitwise_or.at(kinds, pair_of, np.repeat([0, 1, 2, 4, 8], list(map(len, parts))))
    columns = np.bincount(pairs // size), pairs % size, kinds
    return Relations(inputs, *(column.astype(np.int32) for column in columns))


def batch_relations(
    items: Sequence[Relations], features: np.ndarray, context: np.ndarray
) -> RelationBatch:
    sizes = np.array([len(item.fan_in) for item in items], np.int32)
    features, spare = neural.with_filler(features)
    fan_in = np.concatenate([[0], *(item.fan_in for item in items), np.ones_like(spare)])
    sources = neural.renumbered([*(item.sources for item in items), spare], sizes)
    kinds = np.concatenate([*(item.kinds for item in items), np.zeros_like(spare)])
    return RelationBatch(features, context, fan_in.cumsum(dtype=np.int32), sources, kinds, sizes)
