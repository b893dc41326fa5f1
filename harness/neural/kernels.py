"""The sparse steps of a graph network. Each does in one pass what takes TensorFlow several."""

import numpy as np

from ..data.cascade import Edges
from ..features.compiling import kernel
from ..features.graph import Flags
from .graphs import Rows, Singles


@kernel()
def normalised_adjacency(
    size: int, edges: Edges, directed: bool, symmetric: bool
) -> tuple[Rows, Rows, Singles]:
    """StellarGraph's two normalisations of A + I, as cells. Its symmetric one transposes A."""
    tails, heads = edges[:, 0].astype(np.int64), edges[:, 1].astype(np.int64)
    cells = np.concatenate((tails * size + heads, np.arange(size) * (size + 1)))
    if not directed:
        cells = np.concatenate((cells, heads * size + tails))
    cells = np.unique(cells)
    degree = np.bincount(cells // size)
    if not symmetric:
        cells = np.sort(cells % size * size + cells // size)
    sources, targets = cells // size, cells % size
    weights = 1 / np.sqrt(degree[targets] * degree[sources if symmetric else targets])
    return sources.astype(np.int32), targets.astype(np.int32), weights.astype(np.float32)


@kernel(fastmath={"contract"})
def add_product(
    out: Singles, sources: Rows, targets: Rows, weights: Singles, values: Singles
) -> None:
    """out += S @ values, where S has these cells."""
    for cell in range(len(weights)):
        # Unsigned, so that numba need not allow for counting from the end.
        source, target, weight = np.uint32(sources[cell]), np.uint32(targets[cell]), weights[cell]
        for channel in range(values.shape[1]):
            out[target, channel] += weight * values[source, channel]


@kernel(inline="always")
def _random_bits(first: np.uint32, offset: int, salt: np.uint32) -> np.uint32:
    """A hash of a cell's position. Unlike a generator's draws, many can be computed at once."""
    bits = np.uint32(np.uint32(first + np.uint32(offset)) * np.uint32(0x9E3779B1))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16)) ^ salt) * np.uint32(0x85EBCA6B))
    return np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))


@kernel(fastmath={"contract"})
def add_activated_product(
    out: Singles,
    passed: Flags,
    values: Singles,
    bias: Singles,
    floor: np.float32,
    rate: float,
    seed: Rows,
    sources: Rows,
    targets: Rows,
    weights: Singles,
) -> None:
    """out += S @ dropout(values + bias), with 0 where that sum is at most the floor.

    The cells are in order of source, so each row is sent on while it is still in the cache.
    """
    threshold, scale = np.uint32(rate * 2**32), np.float32(1 / (1 - rate))
    channels, salt = len(bias), np.uint32(seed[1])
    active, cell = np.empty(channels, np.float32), 0
    for node in range(len(values)):
        first = np.uint32(seed[0] + node * channels)
        for channel in range(channels):
            value = values[node, channel] + bias[channel]
            is_stopped = (value <= floor) | (_random_bits(first, channel, salt) < threshold)
            passed[node, channel] = not is_stopped
            active[channel] = np.float32(0) if is_stopped else value * scale
        while cell < len(sources) and sources[cell] == node:
            target, weight = np.uint32(targets[cell]), weights[cell]
            for channel in range(channels):
                out[target, channel] += weight * active[channel]
            cell += 1


@kernel(fastmath={"contract"})
def activated_product_back(
    gradient: Singles,
    back: Singles,
    passed: Flags,
    rate: float,
    sources: Rows,
    targets: Rows,
    weights: Singles,
) -> Singles:
    """Fills in the gradient of the values, given that of the product, and returns the bias's."""
    scale, channels = np.float32(1 / (1 - rate)), back.shape[1]
    heard, total, cell = np.zeros(channels, np.float32), np.zeros(channels, np.float32), 0
    for node in range(len(gradient)):
        while cell < len(sources) and sources[cell] == node:
            target, weight = np.uint32(targets[cell]), weights[cell]
            for channel in range(channels):
                heard[channel] += weight * back[target, channel]
            cell += 1
        for channel in range(channels):
            value = heard[channel] * (scale * np.float32(passed[node, channel]))
            gradient[node, channel] = value
            total[channel] += value
            heard[channel] = 0
    return total


@kernel()
def top_rows(keys: Singles, sizes: Rows, count: int) -> Rows:
    """Each graph's rows by falling key, ties in row order, filled up with one past the last row."""
    rows = np.full((len(sizes), count), len(keys), np.int32)
    start = 0
    for graph, size in enumerate(sizes):
        order = np.argsort(-keys[start : start + size], kind="mergesort")[:count]
        rows[graph, : len(order)] = start + order
        start += size
    return rows
