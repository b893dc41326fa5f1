"""One tweet and its retweets, in a form that does not depend on how the file was ordered."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .accounts import scramble
from .limits import require_within_limits

if TYPE_CHECKING:
    import networkx as nx

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Edges = NDArray[np.int32]


@dataclass(frozen=True, eq=False, slots=True)
class Cascade:
    """Nodes are in time order, and node 0 is the author. Every array is read-only."""

    accounts: Integers
    """Opaque keys, equal for the same account in every cascade and dataset."""
    times: Floats
    """Seconds since the source tweet."""
    friends: Floats | None
    followers: Floats | None
    """Plain counts, or None if the dataset has none."""
    follows: Edges
    """Rows of (follower, followed) node numbers, as the data gives them."""
    edges: Edges
    """Rows of (source, target) node numbers that pruning kept."""

    def __post_init__(self) -> None:
        arrays = self.accounts, self.times, self.friends, self.followers, self.follows, self.edges
        for array in arrays:
            if array is not None:
                array.setflags(write=False)

    @property
    def size(self) -> int:
        return len(self.times)

    def to_networkx(self) -> nx.DiGraph:
        """The pruned graph, with `account`, `time` and any profile counts on its nodes."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(range(self.size))
        graph.add_edges_from(self.edges.tolist())
        columns = self.accounts, self.times, self.friends, self.followers
        for name, values in zip(("account", "time", "friends", "followers"), columns, strict=True):
            if values is not None:
                nx.set_node_attributes(graph, dict(enumerate(values.tolist())), name)
        return graph


def build_cascade(
    where: str,
    accounts: Integers,
    times: Floats,
    follows: Integers,
    friends: Floats | None = None,
    followers: Floats | None = None,
    *,
    repairs: Counter[str],
    author: int | None = None,
) -> Cascade:
    """An unpruned cascade from raw account numbers, and (follower, followed) row numbers."""
    size = len(times)
    require_within_limits(where, size, len(follows))
    keys = scramble(accounts)
    follows = follows.reshape(-1, 2)

    if author is None:
        earliest = np.flatnonzero(times == times.min())
        author = int(earliest[0])
        if len(earliest) > 1:
            repairs["ties for the first post, given to the most followed account"] += 1
            audience = np.bincount(np.unique(follows, axis=0)[:, 1], minlength=size)
            author = int(max(earliest, key=lambda node: (audience[node], keys[node])))
    # Rounding to microseconds makes seconds, minutes and timestamps agree exactly.
    times = (times - times[author]).round(6) + 0.0
    repairs["posts before the source tweet, moved to time 0"] += int(np.count_nonzero(times < 0))
    times = np.maximum(times, 0.0)

    order = np.lexsort((keys, np.arange(size) != author, times))
    pairs = _simple_edges(order.argsort()[follows], size, repairs)
    return Cascade(
        accounts=keys[order],
        times=times[order],
        friends=None if friends is None else friends[order],
        followers=None if followers is None else followers[order],
        follows=pairs,
        edges=pairs[:, ::-1],
    )


def _simple_edges(pairs: Integers, size: int, repairs: Counter[str]) -> Edges:
    """Sorted, without self-loops or repeats."""
    first, second = pairs.T
    links = (first * size + second)[first != second]
    links.sort()
    distinct = np.concatenate((links[:1], links[1:][links[1:] != links[:-1]]))
    repairs["self-loops removed"] += len(pairs) - len(links)
    repairs["repeated edges merged"] += len(links) - len(distinct)
    edges = np.empty((len(distinct), 2), np.int32)
    edges[:, 0], edges[:, 1] = np.divmod(distinct, size)
    return edges


def twin_digest(cascade: Cascade) -> bytes:
    """Equal for the same accounts at the same times: one cascade, collected twice."""
    order = np.lexsort((cascade.accounts, cascade.times))
    return hashlib.sha256(cascade.accounts[order].tobytes() + cascade.times.tobytes()).digest()


def content_digest(cascade: Cascade) -> bytes:
    """Covers everything but the pruning."""
    total = hashlib.sha256(b"%d %d" % (cascade.size, len(cascade.follows)))
    for array in (
        cascade.accounts,
        cascade.times,
        cascade.friends,
        cascade.followers,
        cascade.follows,
    ):
        total.update(b"-" if array is None else array.tobytes())
    return total.digest()


def seen_digest(cascade: Cascade) -> bytes:
    """Covers all that a plugin can see, the pruning included."""
    return hashlib.sha256(content_digest(cascade) + cascade.edges.tobytes()).digest()
