"""From posts that name their parents to one tree per cascade, with every repair counted."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from . import forest
from .accounts import scramble
from .cascade import Floats, Integers
from .forest import NO_PARENT
from .ids import Mask


@dataclass(frozen=True)
class Trees:
    """Positions count the distinct posts, not the rows of the table."""

    rows: Integers
    """The row of the table that stands for each post."""
    post_of_row: Integers
    """The position of each row's post, which its repeats share."""
    parents: Integers
    cascades: Integers
    """The number of each post's cascade."""
    sources: Integers
    """The position of each cascade's source."""
    lacks_source: Mask
    """For each cascade, whether the post that stands in as its source has a missing parent."""


def link(
    posts: Integers,
    parents: Integers,
    has_parent: Mask,
    cascades: Integers | None,
    times: Floats,
    content: list[np.ndarray],
    repairs: Counter[str],
) -> Trees:
    """`posts` and `parents` are ids. `content` is the other columns, which tell repeats apart."""
    # An id need only be unique within its cascade.
    offset = 0 if cascades is None else scramble(cascades)
    own_row, parent_row = _look_up(posts + offset, parents + offset)
    rows, post_of_row = _distinct(own_row, [times, ~has_parent, parents, *content], repairs)
    posts, parents, has_parent, times = posts[rows], parents[rows], has_parent[rows], times[rows]
    parent_row = parent_row[rows]

    is_own_parent = has_parent & (parents == posts)
    repairs["posts that are their own parent, read as having none"] += int(is_own_parent.sum())
    has_parent = has_parent & ~is_own_parent
    is_orphan = has_parent & (parent_row == NO_PARENT)
    links = np.where(has_parent & ~is_orphan, post_of_row[parent_row], NO_PARENT)

    above = forest.tops(links)
    on_cycle, cycle = forest.cycles(links, above)
    earliest = on_cycle[forest.first_of_each(cycle, times[on_cycle], posts[on_cycle])]
    repairs["cycles of parents, broken at their earliest post"] += len(earliest)
    if len(earliest):
        links[earliest] = NO_PARENT
        above = forest.tops(links)

    roots = np.flatnonzero(links == NO_PARENT)
    if cascades is None:
        # Posts that answer the same missing post belong together.
        heads = np.where(is_orphan[roots], parents[roots], posts[roots])
        cascade_of_root = np.unique(heads, return_inverse=True)[1]
        cascades = cascade_of_root[roots.searchsorted(above)]
    else:
        cascades = cascades[rows]
    # A root without a time is an article, which comes before its posts.
    root_times = np.nan_to_num(times[roots], nan=-np.inf)
    preferences = has_parent[roots], root_times, posts[roots]
    sources = roots[forest.first_of_each(cascades[roots], *preferences)]

    strays = roots[roots != sources[cascades[roots]]]
    links[strays] = sources[cascades[strays]]
    repairs["posts whose parent is missing, joined to the source"] += int(is_orphan[strays].sum())
    repairs["further posts without a parent, joined to the source"] += int(
        (~has_parent[strays]).sum()
    )
    lacks_source = is_orphan[sources]
    repairs["cascades whose source is missing, begun at a later post"] += int(lacks_source.sum())
    return Trees(rows, post_of_row, links, cascades, sources, lacks_source)


def _look_up(posts: Integers, parents: Integers) -> tuple[Integers, Integers]:
    """One row with each row's own id, the same for all its repeats, and one with its parent's."""
    by_post, by_parent = posts.argsort(), parents.argsort()
    known, wanted = posts[by_post], parents[by_parent]
    own_row, parent_row = np.arange(len(posts)), np.empty(len(posts), np.int64)
    repeats = np.flatnonzero(known[1:] == known[:-1]) + 1
    own_row[by_post[repeats]] = by_post[known.searchsorted(known[repeats])]
    # Searching in order stays in the processor's cache, and is faster than a hash table.
    found = known.searchsorted(wanted).clip(max=len(known) - 1)
    parent_row[by_parent] = np.where(known[found] == wanted, by_post[found], NO_PARENT)
    return own_row, parent_row


def _distinct(
    own_row: Integers, content: list[np.ndarray], repairs: Counter[str]
) -> tuple[Integers, Integers]:
    """A row for each post, and each row's post. Content, not order, chooses among repeats."""
    is_own = own_row == np.arange(len(own_row))
    rows, post_of_row = np.flatnonzero(is_own), (np.cumsum(is_own) - 1)[own_row]
    repeated = np.flatnonzero(np.bincount(post_of_row)[post_of_row] > 1)
    if len(repeated):
        keys = [key for column in content for key in np.atleast_2d(column[repeated].T)]
        chosen = repeated[forest.first_of_each(post_of_row[repeated], *keys)]
        rows[post_of_row[chosen]] = chosen
        differs = np.zeros(len(repeated), bool)
        kept = repeated.searchsorted(rows[post_of_row[repeated]])
        for key in keys:
            differs |= (key != key[kept]) & ~(np.isnan(key) & np.isnan(key[kept]))
        repairs["repeats of a post that differ from it, left out"] += int(differs.sum())
        repairs["repeated posts merged"] += len(repeated) - len(chosen) - int(differs.sum())
    return rows, post_of_row
