"""Maximal cliques, by Bron and Kerbosch's search with pivots, on bit sets."""

import numpy as np
from numpy.typing import NDArray

from ..data.cascade import Cascade, Integers
from .compiling import kernel
from .graph import STEP_LIMIT, Graph, Indices, Peeled, too_dense

CLIQUE_LIMIT = 5_000_000
# The search holds a bit for each pair of these nodes, and local efficiency up to two bytes.
CORE_LIMIT = 20_000
_ONE = np.uint64(1)

Bits = NDArray[np.uint64]


def maximal_cliques(cascade: Cascade, graph: Graph, peeled: Peeled) -> tuple[Integers, Integers]:
    """Per node: the maximal cliques that hold it, and the largest clique that it completes."""
    core = np.flatnonzero(peeled.in_core)
    if len(core) > CORE_LIMIT:
        cause = f"{len(core):,} nodes are on or between cycles, and the limit is {CORE_LIMIT:,}"
        raise too_dense(cascade, f"count its maximal cliques ({cause})")
    counts, completed = _outside_core(graph.starts, peeled.parents)
    if len(core):
        of_core, completed_in_core, finished = _search(*graph, core, CLIQUE_LIMIT, STEP_LIMIT)
        if not finished:
            raise too_dense(cascade, f"count its maximal cliques (the limit is {CLIQUE_LIMIT:,})")
        counts[core] += of_core
        completed[core] = np.maximum(completed[core], completed_in_core)
    return counts, completed


@kernel()
def _outside_core(starts: Indices, parents: Indices) -> tuple[Integers, Integers]:
    """There, each edge and each isolated node is a maximal clique."""
    size = len(parents)
    counts, completed = np.zeros(size, np.int64), np.ones(size, np.int64)
    for node in range(size):
        parent = parents[node]
        if starts[node] == starts[node + 1]:
            counts[node] = 1
        elif parent != node:
            counts[node] += 1
            counts[parent] += 1
            completed[max(node, int(parent))] = 2
    return counts, completed


@kernel(inline="always")
def _count_bits(word: np.uint64) -> np.int64:
    # LLVM recognises this sum and emits one instruction.
    word -= (word >> _ONE) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel(inline="always")
def _lowest_bit(word: np.uint64) -> np.int64:
    return _count_bits(~word & (word - _ONE))


@kernel()
def _search(
    starts: Indices, neighbours: Indices, core: Integers, clique_limit: int, step_limit: int
) -> tuple[Integers, Integers, bool]:
    """Nodes are numbered by their place in `core`."""
    size = len(core)
    place_of = np.full(len(starts), -1)
    for node in range(size):
        place_of[core[node]] = node
    words = (size + 63) // 64
    adjacent = np.zeros((size, words), np.uint64)
    deepest = int(np.sqrt(len(neighbours))) + 3
    # One row per depth of the search: nodes that may join, nodes already tried, branches left.
    candidates = np.zeros((deepest, words), np.uint64)
    excluded, branches = np.zeros_like(candidates), np.zeros_like(candidates)
    for node in range(size):
        candidates[0, node >> 6] |= _ONE << np.uint64(node & 63)
        for neighbour in neighbours[starts[core[node]] : starts[core[node] + 1]]:
            other = place_of[neighbour]
            if other >= 0:
                adjacent[node, other >> 6] |= _ONE << np.uint64(other & 63)

    counts, completed = np.zeros(size, np.int64), np.zeros(size, np.int64)
    clique = np.empty(deepest, np.int64)
    depth = found = 0
    steps = _choose_branches(adjacent, candidates, excluded, branches, 0)
    while depth >= 0:
        word = 0
        while word < words and not branches[depth, word]:
            word += 1
        if word == words:
            depth -= 1
            continue
        place = _lowest_bit(branches[depth, word])
        clique[depth] = chosen = word * 64 + place
        bit = _ONE << np.uint64(place)
        branches[depth, word] ^= bit
        candidates[depth, word] ^= bit
        excluded[depth, word] |= bit
        extendable = covered = np.uint64(0)
        for each in range(words):
            candidates[depth + 1, each] = candidates[depth, each] & adjacent[chosen, each]
            excluded[depth + 1, each] = excluded[depth, each] & adjacent[chosen, each]
            extendable |= candidates[depth + 1, each]
            covered |= excluded[depth + 1, each]
        steps += words
        if extendable:
            depth += 1
            steps += _choose_branches(adjacent, candidates, excluded, branches, depth)
        elif not covered:
            found += 1
            steps += (depth + 1) ** 2 // 8
            for member in range(depth + 1):
                rank = 0
                for earlier in range(depth + 1):
                    rank += clique[earlier] <= clique[member]
                counts[clique[member]] += 1
                completed[clique[member]] = max(completed[clique[member]], rank)
        if found > clique_limit or steps > step_limit:
            return counts, completed, False
    return counts, completed, True


@kernel(inline="always")
def _choose_branches(
    adjacent: Bits, candidates: Bits, excluded: Bits, branches: Bits, depth: int
) -> int:
    """Keep the candidates that are not next to the best pivot, and return the steps taken."""
    words = adjacent.shape[1]
    pivot, most, steps = np.int64(0), np.int64(-1), 0
    for word in range(words):
        left = candidates[depth, word] | excluded[depth, word]
        while left:
            node = word * 64 + _lowest_bit(left)
            left &= left - _ONE
            shared = np.int64(0)
            for each in range(words):
                shared += _count_bits(candidates[depth, each] & adjacent[node, each])
            if shared > most:
                pivot, most = node, shared
            steps += words + 2
    for word in range(words):
        branches[depth, word] = candidates[depth, word] & ~adjacent[pivot, word]
    return steps
