"""The measures that look no further than two steps from a node."""

import numpy as np

from ..data.cascade import Floats
from .compiling import kernel
from .graph import Flags, Indices


@kernel(error_model="numpy")
def neighbourhood_measures(starts: Indices, neighbours: Indices, in_core: Flags) -> Floats:
    """Rows of degree centrality, clustering, square clustering and average neighbour degree."""
    size = len(starts) - 1
    result = np.zeros((4, size))
    # Two-step walks from the current node to each other node.
    walks = np.zeros(size, np.int64)
    reached = np.empty(size + 1, np.uint32)
    for node in range(size):
        first, last = starts[node], starts[node + 1]
        degree = np.int64(last - first)
        result[0, node] = degree / (size - 1) if size > 1 else 1.0
        if degree == 0:
            continue
        degree_sum = np.int64(0)
        for slot in range(first, last):
            degree_sum += np.int64(starts[neighbours[slot] + 1] - starts[neighbours[slot]])
        result[3, node] = degree_sum / degree
        if not in_core[node]:  # It is on no triangle and no square.
            continue
        count = np.uint64(0)
        for slot in range(first, last):
            middle = neighbours[slot]
            for onward in range(starts[middle], starts[middle + 1]):
                end = neighbours[onward]
                reached[count] = end
                count += np.uint64(walks[end] == 0)
                walks[end] += 1
        walks[node] = 0
        twice_triangles = squares = 0
        for slot in range(first, last):
            twice_triangles += walks[neighbours[slot]]
        for place in range(count):
            end = reached[place]
            squares += walks[end] * (walks[end] - 1) // 2
            walks[end] = 0
        result[1, node] = twice_triangles / (degree * (degree - 1))
        possible = (degree_sum - degree) * (degree - 1) - twice_triangles - squares
        if possible > 0:
            result[2, node] = squares / possible
    return result
