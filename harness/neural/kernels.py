"""The sparse steps of a graph network. Each does in one pass what takes TensorFlow several."""

import numpy as np

from ..data.cascade import Edges
from ..features.compiling import kernel
from .graphs import Rows, Singles


@kernel()
def normalised_adjacency(
    size: int, edges: Edges, directed: bool, symmetric: bool
) -> tuple[Rows, Rows, Singles]:
    """StellarGraph's two normalisations of A + I, by column. Its symmetric one transposes A."""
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
    return (
        np.bincount(sources).astype(np.int32),
        targets.astype(np.int32),
        weights.astype(np.float32),
    )


@kernel(inline="always")
def _dropout_factors(factors: Singles, node: int, rate: float, seed: Rows) -> None:
    """A hash of each cell's position, so that the backward pass can redraw the same mask."""
    threshold, kept = np.uint32(rate * 2**32), np.float32(1 / (1 - rate))
    first, salt = np.uint32(seed[0] + node * len(factors)), np.uint32(seed[1])
    for channel in range(len(factors)):
        bits = np.uint32(np.uint32(first + np.uint32(channel)) * np.uint32(0x9E3779B1))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16)) ^ salt) * np.uint32(0x85EBCA6B))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        factors[channel] = kept if bits >= threshold else np.float32(0)


@kernel(fastmath={"contract"})
def propagate(
    out: Singles,
    values: Singles,
    fan_out: Rows,
    targets: Rows,
    weights: Singles,
    rate: float,
    seed: Rows,
) -> None:
    """out = S @ dropout(values)"""
    channels = values.shape[1]
    factors, message = np.ones(channels, np.float32), np.empty(channels, np.float32)
    slot = cleared = 0
    for node in range(len(values)):
        if rate:
            _dropout_factors(factors, node, rate, seed)
        for channel in range(channels):
            message[channel] = values[node, channel] * factors[channel]
        for _ in range(fan_out[node]):
            target, weight = np.uint32(targets[slot]), weights[slot]
            # Rows are cleared just before their first use, while they are in the processor's cache.
            while cleared <= target:
                for channel in range(channels):
                    out[cleared, channel] = 0
                cleared += 1
            for channel in range(channels):
                out[target, channel] += weight * message[channel]
            slot += 1


@kernel(fastmath={"contract"})
def propagate_back(
    out: Singles,
    gradient: Singles,
    fan_out: Rows,
    targets: Rows,
    weights: Singles,
    rate: float,
    seed: Rows,
) -> None:
    """out = the gradient of `propagate` with respect to its values."""
    channels = gradient.shape[1]
    factors, total = np.ones(channels, np.float32), np.zeros(channels, np.float32)
    slot = 0
    for node in range(len(gradient)):
        for _ in range(fan_out[node]):
            target, weight = np.uint32(targets[slot]), weights[slot]
            for channel in range(channels):
                total[channel] += weight * gradient[target, channel]
            slot += 1
        if rate:
            _dropout_factors(factors, node, rate, seed)
        for channel in range(channels):
            out[node, channel] = total[channel] * factors[channel]
            total[channel] = 0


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
