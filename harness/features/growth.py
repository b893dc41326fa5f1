"""Measures of a graph after each node's arrival, updated instead of recomputed."""

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Floats, Integers
from .compiling import kernel
from .graph import Flags, Indices


@kernel()
def components_and_isolates(starts: Indices, neighbours: Indices) -> Floats:
    size = len(starts) - 1
    result = np.empty((2, size))
    leader = np.arange(size)
    alone = np.ones(size, np.bool_)
    components = isolates = 0
    for node in range(size):
        components += 1
        isolates += 1
        for other in neighbours[starts[node] : starts[node + 1]]:
            if other > node:
                break
            isolates -= int(alone[node]) + int(alone[other])
            alone[node] = alone[other] = False
            root = np.int64(other)
            while leader[root] != root:
                leader[root] = leader[leader[root]]
                root = leader[root]
            components -= root != node
            leader[root] = node
        result[0, node], result[1, node] = components, isolates
    return result


@kernel(error_model="numpy")
def clustering_and_efficiency(
    starts: Indices, neighbours: Indices, in_core: Flags, step_limit: int
) -> tuple[Floats, bool]:
    """Average clustering and local efficiency, and whether they were finished within the limit.

    Both describe the graph among one node's neighbours, which grows as they arrive.
    """
    size = len(starts) - 1
    change = np.zeros((2, size))
    # Only neighbours that link to each other get a row, and those are all in the core.
    widest = min(int(np.max(starts[1:] - starts[:-1])), int(in_core.sum()))
    distances = np.empty((widest, widest), np.uint16)
    scratch = np.empty((3, widest), np.int64)
    inverse = np.zeros(widest + 2)
    inverse[1:-1] = 1 / np.arange(1, len(inverse) - 1)
    arrived, row = np.full(size, -1), np.full(size, -1)
    steps = scanned = 0
    for centre in range(size):
        if not in_core[centre]:
            continue
        first, last = starts[centre], starts[centre + 1]
        rows = links = 0
        nearness = clustering = efficiency = 0.0
        for slot in range(first, last):
            member = neighbours[slot]
            contacts = 0
            for onward in range(starts[member], starts[member + 1]):
                other = neighbours[onward]
                if other > member:
                    break
                scanned += 1
                if arrived[other] == centre:
                    if row[other] < 0:
                        row[other] = rows
                        _add_node(distances, rows, 0, scratch, inverse)
                        rows += 1
                    scratch[0, contacts] = row[other]
                    contacts += 1
            arrived[member], row[member] = centre, -1
            if contacts:
                gain, work = _add_node(distances, rows, contacts, scratch, inverse)
                row[member] = rows
                rows, links, nearness = rows + 1, links + contacts, nearness + gain
                steps += work
            if steps + scanned // 4 > step_limit:
                return change, False
            if links:
                pairs = (slot - first + 1) * (slot - first) / 2
                when = max(centre, int(member))
                change[0, when] += links / pairs - clustering
                change[1, when] += nearness / pairs - efficiency
                clustering, efficiency = links / pairs, nearness / pairs
    for measure in range(2):
        change[measure] = np.cumsum(change[measure]) / np.arange(1, size + 1)
    return change, True


@kernel(inline="always")
def _add_node(
    distances: NDArray[np.uint16], new: int, contacts: int, scratch: Integers, inverse: Floats
) -> tuple[float, int]:
    """Link row `new` to the rows in `scratch[0]`; return the gain in summed 1/distance, and work.

    The last place in `inverse` stands for no path, and holds 0.
    """
    apart = len(inverse) - 1
    gain, bridged = 0.0, 0
    for other in range(new):
        scratch[1, other], scratch[2, other] = apart, 0
    for contact in range(contacts):
        via = scratch[0, contact]
        for other in range(new):
            scratch[1, other] = min(scratch[1, other], distances[via, other])
            scratch[2, other] = max(scratch[2, other], distances[via, other])
    for other in range(new):
        nearest, furthest = scratch[1, other], scratch[2, other]
        reach = min(nearest + 1, apart)
        distances[new, other] = distances[other, new] = reach
        gain += inverse[reach]
        # A path gets shorter only between nodes that each come closer to one of the contacts.
        if furthest > nearest + 2 or (furthest == apart and nearest < apart):
            scratch[2, bridged] = other
            bridged += 1
    distances[new, new] = 0
    for index in range(bridged):
        one = scratch[2, index]
        for place in range(index):
            two = scratch[2, place]
            through = np.int64(distances[new, one]) + np.int64(distances[new, two])
            if through < distances[one, two]:
                gain += inverse[through] - inverse[distances[one, two]]
                distances[one, two] = distances[two, one] = through
    return gain, new * (contacts // 4 + 2) + bridged * bridged // 2
