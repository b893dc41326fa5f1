"""A cascade's pruned edges as the undirected sparse graph that the kernels take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Cascade, Edges
from ..errors import CascadeError
from .compiling import kernel

Indices = NDArray[np.uint32]

# A few seconds of work. The densest real cascade needs well under a hundredth of it.
STEP_LIMIT = 2_000_000_000


class Graph(NamedTuple):
    """Node v's neighbours are `neighbours[starts[v]:starts[v + 1]]`, in ascending order.

    Unsigned indices spare the kernels a check for negative ones at every access.
    """

    starts: Indices
    neighbours: Indices


def undirected(cascade: Cascade) -> Graph:
    return Graph(*_adjacency(cascade.size, cascade.edges))


def too_dense(cascade: Cascade, work: str) -> CascadeError:
    error = CascadeError(
        f"its graph ({cascade.size:,} nodes, {len(cascade.edges):,} edges) is too dense to {work}; "
        "remove the cascade, or use a plugin that does not need this measure"
    )
    error.cascade = cascade
    return error


@kernel()
def _adjacency(size: int, edges: Edges) -> tuple[Indices, Indices]:
    bounds = np.zeros(size + 1, np.int64)
    for edge in range(len(edges)):
        bounds[edges[edge, 0] + 1] += 1
        bounds[edges[edge, 1] + 1] += 1
    bounds = np.cumsum(bounds)
    unsorted = np.empty(bounds[size], np.uint32)
    ends = bounds[:size].copy()
    for edge in range(len(edges)):
        for side in range(2):
            node = edges[edge, side]
            unsorted[ends[node]] = edges[edge, 1 - side]
            ends[node] += 1
    # Transposing a symmetric matrix sorts its rows, and brings repeats together.
    neighbours = np.empty_like(unsorted)
    ends = bounds[:size].copy()
    for node in range(size):
        for other in unsorted[bounds[node] : bounds[node + 1]]:
            if ends[other] == bounds[other] or neighbours[ends[other] - 1] != node:
                neighbours[ends[other]] = node
                ends[other] += 1
    starts = np.zeros(size + 1, np.uint32)
    kept = 0
    for node in range(size):
        for slot in range(bounds[node], ends[node]):
            neighbours[kept] = neighbours[slot]
            kept += 1
        starts[node + 1] = kept
    return starts, neighbours[:kept]
