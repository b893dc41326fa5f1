"""Cascades side by side as one graph, so that each summary takes one array operation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .context import has_profiles, profile_counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ..data.cascade import Cascade, Floats, Integers

Columns = Iterator[tuple[str, NDArray[Any]]]
Mask = NDArray[np.bool_]

_PERCENTILES = (0, 10, 25, 50, 75, 90, 100)
# Also bounds the cascades of a batch, whose numbers `percentiles` keeps in 16 bits.
_NODES_PER_BATCH = 32_768


def in_batches(cascades: Iterable[Cascade]) -> Iterator[list[Cascade]]:
    batch: list[Cascade] = []
    nodes = 0
    for cascade in cascades:
        batch.append(cascade)
        nodes += cascade.size
        if nodes >= _NODES_PER_BATCH:
            yield batch
            batch, nodes = [], 0
    if batch:
        yield batch


def log(counts: NDArray[Any]) -> Floats:
    return np.log2(1.0 + counts)


class Batch:
    """Statistics are over each cascade's audience: its posts but the source, or a lone source.

    They skip NaN, and are NaN for a cascade that has nothing else.
    """

    def __init__(self, cascades: Sequence[Cascade]) -> None:
        from scipy.sparse.csgraph import connected_components, dijkstra

        self.sizes = np.array([cascade.size for cascade in cascades])
        self.authors = np.cumsum(self.sizes) - self.sizes
        self.owner = np.repeat(np.arange(len(cascades)), self.sizes)
        self.is_author = np.diff(self.owner, prepend=-1) > 0
        self.is_audience = ~self.is_author | (self.sizes == 1)[self.owner]
        self.audience_sizes = np.maximum(self.sizes - 1, 1)
        place = np.arange(len(self.owner)) - self.authors[self.owner]
        self.progress = place / self.audience_sizes[self.owner]
        """From 0 at the source to 1 at the last post."""
        self.accounts = np.concatenate([cascade.accounts for cascade in cascades])
        self.has_accounts = np.array([cascade.has_accounts for cascade in cascades])
        self.times = np.concatenate(
            [cascade.times if cascade.has_times else np.zeros(cascade.size) for cascade in cascades]
        )
        counts = [profile_counts(c) if has_profiles(c) else np.ones((2, c.size)) for c in cascades]
        self.friends, self.followers = np.log2(np.maximum(np.concatenate(counts, axis=1), 1))
        self.follows = self._adjacency([cascade.follows for cascade in cascades])
        self.spread = self._adjacency([cascade.edges for cascade in cascades])
        self.mutual = self.follows * self.follows.T
        self.following, self.followed = self.follows.sum(axis=1), self.follows.sum(axis=0)
        self.mutuals = self.mutual.sum(axis=1)
        """These three count a post's links within its cascade."""
        self.depth = dijkstra(self.spread, indices=self.authors, unweighted=True, min_only=True)
        _, self.component = connected_components(self.follows, directed=False)

    def total(self, values: NDArray[Any]) -> Floats:
        return np.add.reduceat(values, self.authors, dtype=float)

    def largest(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values, self.authors)

    def first_largest(self, values: NDArray[Any]) -> Integers:
        """The earliest node of each cascade at which its largest value stands."""
        is_largest = values == self.largest(values)[self.owner]
        nodes = np.where(is_largest, np.arange(len(values)), len(values))
        return np.minimum.reduceat(nodes, self.authors)

    def mean(self, values: NDArray[Any], among: Mask | None = None) -> Floats:
        owner, values = self._counted(values, among)
        return self._mean(owner, values)

    def share(self, holds: Mask, among: Mask | None = None) -> Floats:
        """As a square root, which is about as noisy for a small share as for a large one."""
        return np.sqrt(self.mean(holds, among))

    def moments(self, name: str, values: Floats) -> Columns:
        yield f"{name}_author", values[self.authors]
        yield from self.mean_and_deviation(name, values)

    def mean_and_deviation(self, name: str, values: Floats, among: Mask | None = None) -> Columns:
        owner, values = self._counted(values, among)
        mean = self._mean(owner, values)
        yield f"{name}_mean", mean
        yield f"{name}_deviation", np.sqrt(self._mean(owner, (values - mean[owner]) ** 2))

    def percentiles(
        self,
        name: str,
        values: Floats,
        among: Mask | None = None,
        percents: Sequence[int] = _PERCENTILES,
    ) -> Columns:
        owner, values = self._counted(values, among)
        # Several times as fast as np.lexsort, since 16 bits are sorted by counting.
        by_value = values.argsort()
        ordered = values[by_value[owner.astype(np.uint16)[by_value].argsort(kind="stable")]]
        counts = np.bincount(owner, minlength=len(self.sizes))
        # A cascade with no value points at the NaN that is appended.
        starts = np.where(counts > 0, np.cumsum(counts) - counts, len(ordered))
        ordered = np.append(ordered, np.nan)
        for percent in percents:
            rank, remainder = np.divmod(np.maximum(counts - 1, 0) * percent, 100)
            below, above = ordered[starts + rank], ordered[starts + rank + (remainder > 0)]
            yield f"{name}_p{percent}", below + (above - below) * remainder / 100

    def outline(self, name: str, values: Floats, among: Mask | None = None) -> Columns:
        """The mean, the deviation and three percentiles."""
        yield from self.mean_and_deviation(name, values, among)
        yield from self.percentiles(name, values, among, (10, 50, 90))

    def trend(self, name: str, values: NDArray[Any]) -> Columns:
        """The means over the first and the last third of the posts."""
        yield f"{name}_early", self.mean(values, self.progress <= 1 / 3)
        yield f"{name}_late", self.mean(values, self.progress > 2 / 3)

    def shares(self, kinds: Integers, kind_count: int, among: Mask | None = None) -> Floats:
        """A row per kind, with its `share` of each cascade's posts, or 0 if none is counted."""
        owner, kinds = self._counted(kinds, among)
        cells = np.bincount(kinds * len(self.sizes) + owner, minlength=kind_count * len(self.sizes))
        counts = cells.reshape(kind_count, -1)
        return np.sqrt(counts / counts.sum(axis=0).clip(1))

    def _counted(self, values: NDArray[Any], among: Mask | None) -> tuple[Integers, NDArray[Any]]:
        is_counted = self.is_audience & ~np.isnan(values)
        nodes = np.flatnonzero(is_counted if among is None else is_counted & among)
        return self.owner[nodes], values[nodes]

    def _mean(self, owner: Integers, values: NDArray[Any]) -> Floats:
        bounds = owner.searchsorted(np.arange(len(self.sizes) + 1))
        counts = np.diff(bounds)
        means = np.full(len(counts), np.nan)
        if len(values):
            sums = np.add.reduceat(values, bounds[:-1][counts > 0], dtype=float)
            means[counts > 0] = sums / counts[counts > 0]
        return means

    def _adjacency(self, edges: Sequence[NDArray[np.int32]]) -> csr_array:
        from scipy.sparse import csr_array

        offsets = np.repeat(self.authors, [len(pairs) for pairs in edges])
        ends = (np.concatenate(edges).T + offsets).astype(np.int32)
        return csr_array((np.ones(len(offsets)), tuple(ends)), shape=(len(self.owner),) * 2)
