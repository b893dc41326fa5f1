"""A cascade's pruned edges as the undirected sparse graph that the kernels take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Cascade, Edges
from ..errors import CascadeError
from .compiling import kernel

Indices = NDArray[np.uint32]
Flags = NDArray[np.bool_]

# A few seconds of work. The densest real cascade needs well under a hundredth of it.
STEP_LIMIT = 2_000_000_000


class Graph(NamedTuple):
    """Node v's neighbours are `neighbours[starts[v]:starts[v + 1]]`, in ascending order.

    Unsigned indices spare the kernels a check for negative ones at every access.
    """

    starts: Indices
    neighbours: Indices


class Peeled(NamedTuple):
    """What removing leaves, until there are none, tells of a graph. Cascades are mostly trees."""

    order: Indices
    """The removed nodes, each before its parent."""
    parents: Indices
    """The neighbour that a node still had when it was removed, or else the node itself."""
    in_core: Flags
    """The nodes that remain: those on cycles, and on paths between cycles."""
    in_tree: Flags
    """The nodes whose whole component was removed."""


def peel(graph: Graph) -> Peeled:
    return Peeled(*_peel(*graph))


def undirected(cascade: Cascade) -> Graph:
    return Graph(*_adjacency(cascade.size, cascade.edges))


def too_dense(cascade: Cascade, work: str) -> CascadeError:
    error = CascadeError(
        f"its graph ({cascade.size:,} nodes, {len(cascade.edges):,} edges) is too dense to {work}; "
        "cut it with --first or --until, or use a plugin that does not need this measure"
    )
    error.cascade = cascade
    return error


@kernel()
def _peel(starts: Indices, neighbours: Indices) -> tuple[Indices, Indices, Flags, Flags]:
    size = len(starts) - 1
    order, parents = np.empty(size, np.uint32), np.empty(size, np.uint32)
    degree = np.empty(size, np.uint32)
    in_core, in_tree = np.ones(size, np.bool_), np.zeros(size, np.bool_)
    queued = done = 0
    for node in range(size):
        parents[node], degree[node] = node, starts[node + 1] - starts[node]
        if degree[node] < 2:
            order[queued] = node
            queued += 1
    while done < queued:
        leaf = order[done]
        done += 1
        in_core[leaf] = False
        for other in neighbours[starts[leaf] : starts[leaf + 1]]:
            if in_core[other]:
                parents[leaf] = other
                degree[other] -= 1
                if degree[other] == 1:
                    order[queued] = other
                    queued += 1
    for leaf in order[:done][::-1]:
        in_tree[leaf] = parents[leaf] == leaf or in_tree[parents[leaf]]
    return order[:done], parents, in_core, in_tree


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
