"""The four centralities that come from shortest paths."""

import numpy as np

from ..data.cascade import Cascade, Floats
from .compiling import kernel
from .graph import Flags, Graph, Indices, Peeled, too_dense
from .tree_paths import tree_centralities

# About half a minute of work, and enough for any graph of 20,000 nodes and 200,000 edges.
SEARCH_LIMIT = 10_000_000_000


def require_searchable(cascade: Cascade, graph: Graph, peeled: Peeled) -> None:
    """Outside trees, each node that is no leaf starts a search over its component's edges."""
    if cascade.size * len(graph.neighbours) <= SEARCH_LIMIT or peeled.in_tree.all():
        return
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    links = np.ones(len(graph.neighbours)), *(part.astype(np.int32) for part in graph[::-1])
    _, component = connected_components(csr_array(links, (cascade.size,) * 2), directed=False)
    degree = np.diff(graph.starts)
    searches = np.bincount(component, (degree > 1) & ~peeled.in_tree)
    if (steps := searches @ np.bincount(component, degree)) > SEARCH_LIMIT:
        cause = f"it has cycles, so that takes {steps:,.0f} steps; the limit is {SEARCH_LIMIT:,}"
        raise too_dense(cascade, f"find all its shortest paths ({cause})")


def path_centralities(graph: Graph, peeled: Peeled) -> Floats:
    """Rows of closeness, betweenness, load and harmonic centrality."""
    of_trees = tree_centralities(peeled.order, peeled.parents, peeled.in_tree)
    return of_trees + _search_from_each_node(*graph, peeled.in_tree)


@kernel(error_model="numpy")
def _search_from_each_node(starts: Indices, neighbours: Indices, in_tree: Flags) -> Floats:
    """Brandes's algorithm, for the components that have a cycle.

    A leaf sees the graph as its only neighbour does, one step further away. Cascades are mostly
    leaves, so searches neither start from them nor visit them: they count as their neighbour's
    weight.
    """
    size = len(starts) - 1
    result = np.zeros((4, size))
    closeness, betweenness, load, harmonic = result[0], result[1], result[2], result[3]
    anchor, leaves, core_starts, core = _fold_leaves(starts, neighbours)
    leaf_closeness, leaf_harmonic = np.zeros(size), np.zeros(size)
    inverse = 1.0 / np.arange(size + 2)

    distance = np.full(size, -1, np.int32)
    queue = np.empty(size + 1, np.uint32)
    paths, parents = np.zeros(size), np.zeros(size)
    dependency, carried = np.zeros(size), np.zeros(size)
    tails, heads = np.empty(len(core) + 1, np.uint32), np.empty(len(core) + 1, np.uint32)
    for source in range(size):
        if anchor[source] != source or in_tree[source]:
            continue
        queue[0], distance[source], paths[source] = source, 0, 1.0
        seen, done, arcs = np.uint64(1), np.uint64(0), np.uint64(0)
        while done < seen:
            node = queue[done]
            done += np.uint64(1)
            further = distance[node] + 1
            for slot in range(core_starts[node], core_starts[node + 1]):
                # Written without branches, which the processor cannot predict here.
                other = core[slot]
                known = distance[other]
                queue[seen], tails[arcs], heads[arcs] = other, node, other
                seen += np.uint64(known < 0)
                known = further if known < 0 else known
                distance[other] = known
                arcs += np.uint64(known == further)
        for arc in range(arcs):
            paths[heads[arc]] += paths[tails[arc]]
            parents[heads[arc]] += 1.0
        for back in range(np.int64(arcs) - 1, -1, -1):
            tail, head = tails[back], heads[back]
            weight = 1.0 + leaves[head]
            dependency[tail] += paths[tail] / paths[head] * (weight + dependency[head])
            carried[tail] += (weight + carried[head]) / parents[head]

        reached, total, near, near_leaf = -1.0, 0.0, 0.0, 0.0
        sources = 1.0 + leaves[source]
        for place in range(seen):
            node = queue[place]
            steps, hanging = np.uint32(distance[node]), leaves[node]
            reached += 1.0 + hanging
            total += steps + hanging * (steps + 1)
            near += hanging * inverse[steps + 1]
            near_leaf += inverse[steps + 1] + hanging * inverse[steps + 2]
            if place:
                near += inverse[steps]
                betweenness[node] += sources * (dependency[node] + hanging)
                load[node] += sources * (carried[node] + hanging)
            distance[node] = -1
            paths[node] = parents[node] = dependency[node] = carried[node] = 0.0
        betweenness[source] += leaves[source] * (reached - 1)
        load[source] += leaves[source] * (reached - 1)
        closeness[source] = reached**2 / ((size - 1) * total)
        harmonic[source] = near
        leaf_closeness[source] = reached**2 / ((size - 1) * (total + reached - 1))
        leaf_harmonic[source] = near_leaf - 0.5

    pairs = max(1, (size - 1) * (size - 2))
    for each in range(size):
        betweenness[each] /= pairs
        load[each] /= pairs
        if anchor[each] != each:
            closeness[each] = leaf_closeness[anchor[each]]
            harmonic[each] = leaf_harmonic[anchor[each]]
    return result


@kernel()
def _fold_leaves(starts: Indices, neighbours: Indices) -> tuple[Indices, Floats, Indices, Indices]:
    """The node that stands for each node, each one's count of leaves, and the leafless graph."""
    size = len(starts) - 1
    anchor = np.arange(size).astype(np.uint32)
    leaves = np.zeros(size)
    for node in range(size):
        if starts[node + 1] - starts[node] == 1 and leaves[node] == 0:
            anchor[node] = neighbours[starts[node]]
            leaves[anchor[node]] += 1
    core_starts, core = np.zeros_like(starts), np.empty_like(neighbours)
    kept = 0
    for node in range(size):
        for slot in range(starts[node], starts[node + 1]):
            core[kept] = neighbours[slot]
            kept += anchor[neighbours[slot]] == neighbours[slot]
        core_starts[node + 1] = kept
    return anchor, leaves, core_starts, core
