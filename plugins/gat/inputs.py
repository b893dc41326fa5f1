"""Each related pair of nodes, with the kind of its relation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import harness
from harness import features, neural

# Four bits: follows, is followed, sent the news, got the news. None is set for a node and itself.
KINDS = 16


class Relations(NamedTuple):
    """One cascade or a batch of them. Pairs are sorted by target."""

    features: np.ndarray
    targets: np.ndarray
    sources: np.ndarray
    kinds: np.ndarray
    sizes: np.ndarray


def relations(cascades: Sequence[harness.Cascade], profile: bool | None) -> list[Relations]:
    items = []
    for cascade, measures in zip(cascades, features.node_measures(cascades), strict=True):
        counts = cascade.followers is not None if profile is None else profile
        context = features.node_context(cascade, time=True, profile=counts)
        size, follows, edges = cascade.size, cascade.follows, cascade.edges
        loops = np.arange(size)[:, None].repeat(2, axis=1)
        parts: list[np.ndarray] = [loops, follows, follows[:, ::-1], edges, edges[:, ::-1]]
        pairs, pair_of = np.unique(np.concatenate(parts) @ [size, 1], return_inverse=True)
        kinds = np.bincount(pair_of, np.repeat([0, 1, 2, 4, 8], list(map(len, parts))))
        columns = *np.divmod(pairs, size), kinds, np.array([size])
        inputs = np.hstack([measures, context]).astype(np.float32)
        items.append(Relations(inputs, *(column.astype(np.int32) for column in columns)))
    return items


def batch_relations(items: Sequence[Relations]) -> Relations:
    nodes = sum(len(item.features) for item in items)
    spare = np.arange(neural.filler_nodes(nodes), dtype=np.int32)
    blank = np.zeros((len(spare), items[0].features.shape[1]), np.float32)
    parts = [*items, Relations(blank, spare, spare, 0 * spare, spare[:0])]
    inputs, targets, sources, kinds, sizes = map(np.concatenate, zip(*parts, strict=True))
    first = np.repeat(np.r_[0, sizes.cumsum()], [len(part.kinds) for part in parts]).astype(
        np.int32
    )
    return Relations(inputs, targets + first, sources + first, kinds, sizes)
