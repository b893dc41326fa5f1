"""Who passed the news to whom, as one tree per cascade."""

import numpy as np

from ..data.cascade import Floats, Integers
from ..data.forest import NO_PARENT, along_paths
from .batch import Batch


class Lineage:
    """Replies and retweets are a tree already, and stay as they are.

    Among follow edges, a post's parent is the latest post that is a step nearer to the source. A
    post that no path reaches takes the latest earlier post that it follows, or else the source.
    """

    def __init__(self, batch: Batch) -> None:
        earlier, later = batch.spread.nonzero()
        is_unreached = np.isinf(batch.depth[later])
        leads_there = np.where(
            is_unreached, earlier < later, batch.depth[earlier] < batch.depth[later]
        )
        self.parent: Integers = batch.authors[batch.owner]
        """A source is its own."""
        np.maximum.at(self.parent, later[leads_there], earlier[leads_there])

        parents = np.where(batch.is_author, NO_PARENT, self.parent)
        self.depth = along_paths(np.add, (~batch.is_author).astype(float), parents)
        self.children = np.bincount(self.parent[~batch.is_author], minlength=len(parents))
        self.subtree_sizes = _subtree_sizes(parents)
        self.is_direct, self.is_indirect = self.depth == 1, self.depth > 1
        self.is_passed_on = (self.children > 0) & ~batch.is_author


def _subtree_sizes(parents: Integers) -> Floats:
    """Each step doubles the levels counted below a node, so a chain of a million takes twenty."""
    sizes, above = np.ones(len(parents)), parents.copy()
    climbing = np.flatnonzero(above != NO_PARENT)
    while len(climbing):
        sizes += np.bincount(above[climbing], sizes[climbing], len(sizes))
        above[climbing] = above[above[climbing]]
        climbing = climbing[above[climbing] != NO_PARENT]
    return sizes
