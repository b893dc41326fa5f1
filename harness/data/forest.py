"""Whole-array operations on many trees at once, given each row's parent row, or -1."""

import numpy as np

from .cascade import Floats, Integers

NO_PARENT = -1


def tops(parents: Integers) -> Integers:
    """The root above each row. A row on or below a cycle gets some row of that cycle."""
    above = np.where(parents == NO_PARENT, np.arange(len(parents)), parents)
    climbing = np.flatnonzero(parents[above] != NO_PARENT)
    # Each step doubles the distance climbed, so even a chain of a million takes twenty.
    for _ in range(len(parents).bit_length()):
        above[climbing] = reached = above[above[climbing]]
        climbing = climbing[parents[reached] != NO_PARENT]
    return above


def cycles(parents: Integers, above: Integers) -> tuple[Integers, Integers]:
    """The rows that lie on a cycle, and a number for the cycle of each. `above` is from `tops`."""
    trapped = np.flatnonzero(parents[above] != NO_PARENT)
    if not len(trapped):
        return trapped, trapped
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    size = len(trapped)
    links = np.arange(size), trapped.searchsorted(parents[trapped])
    _, component = connected_components(
        csr_array((np.ones(size), links), (size, size)), connection="strong"
    )
    on_cycle = np.bincount(component)[component] > 1
    return trapped[on_cycle], component[on_cycle]


def along_paths(combine: np.ufunc, values: Floats, parents: Integers) -> Floats:
    """Each row's value combined with those of all its ancestors. There must be no cycle."""
    values, above = values.copy(), parents.copy()
    climbing = np.flatnonzero(above != NO_PARENT)
    while len(climbing):
        reached = above[climbing]
        values[climbing] = combine(values[climbing], values[reached])
        above[climbing] = above[reached]
        climbing = climbing[above[climbing] != NO_PARENT]
    return values


def first_of_each(groups: Integers, *keys: np.ndarray) -> Integers:
    """The position of each group's least member by the keys, the first key deciding."""
    order = np.lexsort((*reversed(keys), groups))
    ordered = groups[order]
    return order[np.r_[True, ordered[1:] != ordered[:-1]][: len(order)]]


def sorted_rows(groups: Integers, values: Floats, *tie_breaks: Integers) -> Integers:
    """As `np.lexsort` by group, value and the tie-breaks, but several times faster."""
    distinct, rank = np.unique(values, return_inverse=True)
    places = groups * len(distinct) + rank
    order = places.argsort()
    places = places[order]
    same_as_next = places[1:] == places[:-1]
    is_tied = np.r_[same_as_next, False] | np.r_[False, same_as_next]
    tied = order[is_tied]
    keys = (*(key[tied] for key in reversed(tie_breaks)), places[is_tied])
    order[is_tied] = tied[np.lexsort(keys)]
    return order
