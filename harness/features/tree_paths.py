"""The four path centralities of the components that are trees, in linear time."""

import numpy as np

from ..data.cascade import Floats
from .compiling import kernel
from .graph import Flags, Indices

_FIRST_U = -3.5
_STEP = 0.25


@kernel(error_model="numpy")
def tree_centralities(order: Indices, parents: Indices, in_tree: Flags) -> Floats:
    """Rows of closeness, betweenness, load and harmonic centrality; 0 outside trees.

    `order` has each node before its parent, and a root is its own parent.
    """
    size = len(parents)
    result = np.zeros((4, size))
    # Numbered by their place in `order`, so that the many passes read memory in sequence.
    nodes, place, count = np.empty(size, np.uint32), np.empty(size, np.uint32), 0
    for node in order:
        if in_tree[node]:
            nodes[count], place[node] = node, count
            count += 1
    above = np.empty(count, np.uint32)
    for node in range(count):
        above[node] = place[parents[nodes[node]]]

    below, squares, distances = np.ones(count), np.zeros(count), np.zeros(count)
    for node in range(count):
        if above[node] != node:
            below[above[node]] += below[node]
            squares[above[node]] += below[node] ** 2
            distances[above[node]] += distances[node] + below[node]
    whole = below.copy()
    for node in range(count - 1, -1, -1):
        whole[node] = whole[above[node]]
        outside = whole[node] - below[node]
        if above[node] != node:
            # The step down brings the subtree one nearer, and takes all else one further.
            distances[node] = distances[above[node]] + outside - below[node]
        others = whole[node] - 1
        if others:
            result[0, nodes[node]] = others**2 / ((size - 1) * distances[node])
        # A node lies between each pair from two different branches. With one path per pair, load
        # is betweenness.
        between = (others**2 - squares[node] - outside**2) / max(1, (size - 1) * (size - 2))
        result[1, nodes[node]] = result[2, nodes[node]] = between

    harmonic = _harmonic(above)
    for node in range(count):
        result[3, nodes[node]] = harmonic[node]
    return result


@kernel()
def _harmonic(above: Indices) -> Floats:
    """Each node's sum of 1 / distance, for nodes that are numbered before their parents.

    1 / d is the integral of exp(-d * t) over t > 0, and for one t the sums over a tree take two
    passes. The trapezoid rule in u, where t = exp(u - exp(-u)) / scale, gives twelve digits for
    every distance up to the scale, from at most 100 values of t.
    """
    count = len(above)
    depths = np.zeros(count)
    scale = 1.0
    for node in range(count - 1, -1, -1):
        if above[node] != node:
            depths[node] = depths[above[node]] + 1
            scale = max(scale, 2 * depths[node])

    harmonic = np.zeros(count)
    for point in range(int((np.log(36 * scale) - _FIRST_U) / _STEP) + 2):
        u = _FIRST_U + point * _STEP
        t = np.exp(u - np.exp(-u)) / scale
        weight, fading = _STEP * t * (1 + np.exp(-u)), np.exp(-t)
        # The sum of fading ** distance over the other nodes: first those below, then all.
        near = np.zeros(count)
        for node in range(count):
            if above[node] != node:
                near[above[node]] += fading * (1 + near[node])
        for node in range(count - 1, -1, -1):
            if above[node] != node:
                beside = near[above[node]] - fading * (1 + near[node])
                near[node] += fading * (1 + beside)
            harmonic[node] += weight * near[node]
    return harmonic
