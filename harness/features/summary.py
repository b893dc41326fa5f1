"""One fixed-length vector per cascade: its shape, timing and profile counts, but no identity."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .named import GRAPH, PROFILES, TIMES, Named, column_name

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ..data.cascade import Cascade, Floats

Columns = Iterator[tuple[str, NDArray[Any]]]

_PERCENTILES = (0, 10, 25, 50, 75, 90, 100)
_CASCADES_PER_BATCH = 512


def summaries(cascades: Sequence[Cascade]) -> Floats:
    """A finite row per cascade, which depends on that cascade alone.

    The columns are those of `named_summaries`, in order, and the same for every dataset.
    """
    batches = [
        np.column_stack(list(named_summaries(cascades[at : at + _CASCADES_PER_BATCH]).values()))
        for at in range(0, len(cascades), _CASCADES_PER_BATCH)
    ]
    return np.vstack(batches) if batches else np.empty((0, 0))


def named_summaries(cascades: Sequence[Cascade]) -> dict[str, Floats]:
    """The summaries of one or more cascades as named columns, ready for a data frame.

    Counts and seconds are on a log2 scale, and absent profile counts are 0. Means, deviations
    and percentiles are over the retweeters, or over the author if there are none.
    """
    return {name: values for _, name, values in _all_columns(_Batch(cascades))}


def summary_rows(cascades: Sequence[Cascade]) -> list[Named]:
    """For each cascade, the summaries of those inputs that it has."""
    rows = []
    for inputs, group in groupby(cascades, _inputs):
        alike = list(group)
        for at in range(0, len(alike), _CASCADES_PER_BATCH):
            columns = {
                column_name(source, name): values
                for source, name, values in _all_columns(
                    _Batch(alike[at : at + _CASCADES_PER_BATCH])
                )
                if source in inputs
            }
            names = tuple(columns)
            rows += [Named(names, row) for row in np.column_stack(list(columns.values()))]
    return rows


def _inputs(cascade: Cascade) -> set[str]:
    return {GRAPH, TIMES} if cascade.followers is None else {GRAPH, TIMES, PROFILES}


def _all_columns(batch: _Batch) -> Iterator[tuple[str, str, Floats]]:
    """The input that each summary comes from, its name, and its value for each cascade."""
    for name, values in _whole_graph(batch):
        yield GRAPH, name, values
    for source, measures, statistics in (
        (GRAPH, _links, [batch.moments]),
        (PROFILES, _circles, [batch.moments]),
        (TIMES, _times, [batch.moments, batch.percentiles]),
        (PROFILES, _profiles, [batch.moments, batch.percentiles]),
    ):
        for measure, per_node in measures(batch):
            for statistic in statistics:
                for name, values in statistic(measure, per_node):
                    yield source, name, values


class _Batch:
    """Cascades side by side as one graph, so that each summary takes one array operation."""

    def __init__(self, cascades: Sequence[Cascade]) -> None:
        from scipy.sparse.csgraph import connected_components, dijkstra

        self.sizes = np.array([cascade.size for cascade in cascades])
        self.authors = np.cumsum(self.sizes) - self.sizes
        self.owner = np.repeat(np.arange(len(cascades)), self.sizes)
        self.is_author = np.diff(self.owner, prepend=-1) > 0
        self.times = np.concatenate([cascade.times for cascade in cascades])
        self.friends = self._exponents([cascade.friends for cascade in cascades])
        self.followers = self._exponents([cascade.followers for cascade in cascades])
        self.follows = self._adjacency([cascade.follows for cascade in cascades])
        self.spread = self._adjacency([cascade.edges for cascade in cascades])
        self.mutual = self.follows * self.follows.T
        self.depth = dijkstra(self.spread, indices=self.authors, unweighted=True, min_only=True)
        _, self.component = connected_components(self.follows, directed=False)
        self._audience = ~self.is_author | (self.sizes == 1)[self.owner]
        self._audience_sizes = np.maximum(self.sizes - 1, 1)
        self._audience_starts = np.cumsum(self._audience_sizes) - self._audience_sizes

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.authors)

    def largest(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values, self.authors)

    def moments(self, name: str, values: Floats) -> Columns:
        mean = self.total(values * self._audience) / self._audience_sizes
        squares = self.total((values - mean[self.owner]) ** 2 * self._audience)
        yield f"{name}_author", values[self.authors]
        yield f"{name}_mean", mean
        yield f"{name}_deviation", np.sqrt(squares / self._audience_sizes)

    def percentiles(self, name: str, values: Floats) -> Columns:
        values = values[self._audience]
        ordered = values[np.lexsort((values, self.owner[self._audience]))]
        for percent in _PERCENTILES:
            rank, remainder = np.divmod((self._audience_sizes - 1) * percent, 100)
            below = ordered[self._audience_starts + rank]
            above = ordered[self._audience_starts + rank + (remainder > 0)]
            yield f"{name}_p{percent}", below + (above - below) * remainder / 100

    def _exponents(self, counts: Sequence[Floats | None]) -> Floats:
        pairs = zip(counts, self.sizes, strict=True)
        filled = [np.ones(size) if given is None else given for given, size in pairs]
        return np.log2(np.fmax(np.concatenate(filled), 1))

    def _adjacency(self, edges: Sequence[NDArray[np.int32]]) -> csr_array:
        from scipy.sparse import csr_array

        offsets = np.repeat(self.authors, [len(pairs) for pairs in edges])
        ends = (np.concatenate(edges).T + offsets).astype(np.int32)
        return csr_array((np.ones(len(offsets)), tuple(ends)), shape=(len(self.owner),) * 2)


def _whole_graph(batch: _Batch) -> Columns:
    sizes, retweeter = batch.sizes, 1.0 - batch.is_author
    follows = batch.total(batch.follows.sum(axis=1))
    peer_follows = batch.total(batch.follows @ retweeter * retweeter)
    mutual_peer_follows = batch.total(batch.mutual @ retweeter * retweeter)
    component_size = np.bincount(batch.component)[batch.component]
    yield "size", np.log2(sizes)
    # Collection caps a cascade's size; how far one falls short of the cap is lost in a logarithm.
    yield "nodes", sizes.astype(float)
    yield "follows", _log(follows)
    yield "follows_per_node", np.log2((1 + follows) / sizes)
    yield "peer_follows_per_node", np.log2((1 + peer_follows) / sizes)
    yield "root_density", np.sqrt(follows) / sizes
    # Shrunk, so that one mutual pair does not look like a wholly mutual community.
    yield "reciprocity", (batch.total(batch.mutual.sum(axis=1)) + 0.5) / (follows + 2)
    yield "peer_reciprocity", (mutual_peer_follows + 0.5) / (peer_follows + 2)
    yield "components_per_node", batch.total(1 / component_size) / sizes
    yield "largest_component", batch.largest(component_size) / sizes
    yield "depth", _log(batch.largest(np.nan_to_num(batch.depth, posinf=0)))


def _links(batch: _Batch) -> Columns:
    following, followed = batch.follows.sum(axis=1), batch.follows.sum(axis=0)
    author = batch.is_author.astype(float)
    yield "following", _log(following)
    yield "followed", _log(followed)
    yield "mutual", _log(batch.mutual.sum(axis=1))
    yield "follows_author", batch.follows @ author
    yield "followed_by_author", batch.follows.T @ author
    yield "isolated", (following + followed == 0).astype(float)
    yield "reached", np.isfinite(batch.depth).astype(float)
    yield "nearness", 1 / np.maximum(batch.depth, 1)
    yield "parents", _log(batch.spread.sum(axis=0))
    yield "children", _log(batch.spread.sum(axis=1))


def _circles(batch: _Batch) -> Columns:
    following, followed = batch.follows.sum(axis=1), batch.follows.sum(axis=0)
    # How much of an account's whole circle took part: the best single sign of a tight community.
    yield "friends_present", _log(following) - batch.friends
    yield "followers_present", _log(followed) - batch.followers


def _times(batch: _Batch) -> Columns:
    yield "time", _log(batch.times)
    yield "gap", _log(np.where(batch.is_author, 0, np.diff(batch.times, prepend=0)))


def _profiles(batch: _Batch) -> Columns:
    yield "friends", batch.friends
    yield "followers", batch.followers
    yield "followers_per_friend", batch.followers - batch.friends


def _log(counts: Floats) -> Floats:
    return np.log2(1 + counts)
