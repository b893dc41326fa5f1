"""A source and the posts that spread it, in a form that does not depend on the order of a file."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .accounts import scramble
from .limits import require_within_limits
from .untimed import NO_TIMES

if TYPE_CHECKING:
    import networkx as nx

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Edges = NDArray[np.int32]
Features = Mapping[str, NDArray[np.floating]]

_EMPTY: Features = {}
NO_FEATURES: Features = MappingProxyType(_EMPTY)
EXPORT_NOTE = "harness"
"""The graph attribute by which `from_networkx` knows what `to_networkx` wrote."""


@dataclass(frozen=True, eq=False, slots=True)
class Cascade:
    """A node is a post. Nodes are in time order, and node 0 is the source. All is read-only."""

    accounts: Integers
    """Opaque keys, equal for the same account in every cascade and dataset. An article, and a
    post whose account is unknown, has a key that no other node has."""
    times: Floats
    """Seconds since the source. Unless `has_times`, any use of it is refused."""
    friends: Floats | None
    followers: Floats | None
    """Plain counts, NaN where one is missing, or None if the dataset has none."""
    follows: Edges
    """Rows of (follower, followed) or (child, parent) node numbers, as the data gives them."""
    edges: Edges
    """Rows of (source, target) node numbers that pruning kept."""
    node_features: Features = field(default_factory=lambda: NO_FEATURES)
    """By name, arrays of shape (size,) or (size, width). NaN is a missing value."""
    cascade_features: Features = field(default_factory=lambda: NO_FEATURES)
    """By name, arrays of shape () or (width,)."""
    has_accounts: bool = True
    """False throughout a dataset that names no accounts, where no key ever recurs."""

    def __post_init__(self) -> None:
        arrays = self.accounts, self.times, self.friends, self.followers, self.follows, self.edges
        for array in arrays:
            if isinstance(array, np.ndarray) and array.flags.writeable:
                array.setflags(write=False)
        if self.node_features is not NO_FEATURES:
            object.__setattr__(self, "node_features", _read_only(self.node_features))
        if self.cascade_features is not NO_FEATURES:
            object.__setattr__(self, "cascade_features", _read_only(self.cascade_features))

    def __reduce__(self) -> tuple[type[Cascade], tuple[Any, ...]]:
        """Unpickles through the constructor, so that it is read-only in a worker too."""
        arrays = self.accounts, self.times, self.friends, self.followers, self.follows, self.edges
        features = _plain(self.node_features), _plain(self.cascade_features)
        return Cascade, (*arrays, *features, self.has_accounts)

    @property
    def size(self) -> int:
        return len(self.accounts)

    @property
    def has_times(self) -> bool:
        """False throughout a dataset without times, where nodes are in order of depth."""
        return self.times is not NO_TIMES

    def to_networkx(self) -> nx.DiGraph:
        """The pruned graph, with `account`, `time`, profile counts and features as attributes."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(range(self.size))
        graph.add_edges_from(self.edges.tolist())
        columns = {
            "account": self.accounts,
            "time": self.times if self.has_times else None,
            "friends": self.friends,
            "followers": self.followers,
            **self.node_features,
        }
        for name, values in columns.items():
            if values is not None:
                per_node = values.tolist() if values.ndim == 1 else values
                nx.set_node_attributes(graph, dict(enumerate(per_node)), name)
        for name, value in self.cascade_features.items():
            graph.graph[name] = value if value.ndim else float(value)
        # Text, because that is what every graph file format can hold.
        features = [*self.node_features, *self.cascade_features]
        graph.graph[EXPORT_NOTE] = json.dumps({"features": features, "accounts": self.has_accounts})
        return graph


def _plain(features: Features) -> Features:
    """A proxy cannot be pickled. Most are empty, and the empty ones share one dictionary."""
    return dict(features) if features else _EMPTY


def _read_only(features: Features) -> Features:
    if not features:
        return NO_FEATURES
    arrays = {name: np.asarray(features[name]) for name in sorted(features)}
    for array in arrays.values():
        array.setflags(write=False)
    return MappingProxyType(arrays)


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
    is_key: NDArray[np.bool_] | None = None,
    node_features: Features = NO_FEATURES,
    cascade_features: Features = NO_FEATURES,
) -> Cascade:
    """An unpruned cascade from raw account numbers, and (follower, followed) row numbers.

    `is_key` marks the accounts that are opaque keys already.
    """
    size = len(times)
    require_within_limits(where, size, len(follows))
    keys = scramble(accounts) if is_key is None else np.where(is_key, accounts, scramble(accounts))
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
        edges=np.ascontiguousarray(pairs[:, ::-1]),
        node_features={name: values[order] for name, values in node_features.items()},
        cascade_features=cascade_features,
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


def tidied(values: np.ndarray) -> np.ndarray:
    """Changed in place to one bit pattern for zero and one for NaN, as digests are of the bytes."""
    values += 0.0
    values[np.isnan(values)] = np.nan
    return values


def twin_digest(cascade: Cascade) -> bytes:
    """Equal for the same accounts at the same times: one cascade, collected twice.

    A lone post equals no other. All of an author's unanswered posts look alike, and taking them
    for copies would tie together the events that they belong to.
    """
    if cascade.size == 1:
        return os.urandom(32)
    times = cascade.times if cascade.has_times else np.zeros(cascade.size)
    order = np.lexsort((cascade.accounts, times))
    return hashlib.sha256(cascade.accounts[order].tobytes() + times.tobytes()).digest()


def posts_digest(cascade: Cascade) -> bytes:
    """Covers everything but the features and the pruning."""
    arrays = cascade.accounts, cascade.times, cascade.friends, cascade.followers, cascade.follows
    content = [array.tobytes() if isinstance(array, np.ndarray) else b"-" for array in arrays]
    sizes = b"%d %d" % (len(cascade.accounts), len(cascade.follows))
    ending = b"" if cascade.has_accounts else b"no accounts"
    return hashlib.sha256(b"".join((sizes, *content, ending))).digest()


def content_digest(cascade: Cascade) -> bytes:
    """Covers everything but the pruning."""
    digest = posts_digest(cascade)
    for level, features in ("node", cascade.node_features), ("cascade", cascade.cascade_features):
        for name, values in features.items():
            heading = repr((level, name, values.shape)).encode()
            digest = hashlib.sha256(digest + heading + values.tobytes()).digest()
    return digest


def seen_digest(cascade: Cascade) -> bytes:
    """Covers all that a plugin can see, the pruning included."""
    return hashlib.sha256(content_digest(cascade) + cascade.edges.tobytes()).digest()
