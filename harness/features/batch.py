"""Cascades side by side as one graph, so that each summary takes one array operation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .context import has_profiles, profile_counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ..data.cascade import Cascade, Floats

Columns = Iterator[tuple[str, NDArray[Any]]]

_PERCENTILES = (0, 10, 25, 50, 75, 90, 100)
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


class Batch:
    """Statistics skip NaN, and are NaN for a cascade that has nothing else."""

    def __init__(self, cascades: Sequence[Cascade]) -> None:
        from scipy.sparse.csgraph import connected_components, dijkstra

        self.sizes = np.array([cascade.size for cascade in cascades])
        self.authors = np.cumsum(self.sizes) - self.sizes
        self.owner = np.repeat(np.arange(len(cascades)), self.sizes)
        self.is_author = np.diff(self.owner, prepend=-1) > 0
        self.times = np.concatenate(
            [cascade.times if cascade.has_times else np.zeros(cascade.size) for cascade in cascades]
        )
        counts = [profile_counts(c) if has_profiles(c) else np.ones((2, c.size)) for c in cascades]
        self.friends, self.followers = np.log2(np.maximum(np.concatenate(counts, axis=1), 1))
        self.follows = self._adjacency([cascade.follows for cascade in cascades])
        self.spread = self._adjacency([cascade.edges for cascade in cascades])
        self.mutual = self.follows * self.follows.T
        self.depth = dijkstra(self.spread, indices=self.authors, unweighted=True, min_only=True)
        _, self.component = connected_components(self.follows, directed=False)
        self._audience = ~self.is_author | (self.sizes == 1)[self.owner]
        audience_sizes = np.maximum(self.sizes - 1, 1)
        self._audience_starts = np.cumsum(audience_sizes) - audience_sizes

    def total(self, values: NDArray[Any]) -> Floats:
        return np.add.reduceat(values, self.authors, dtype=float)

    def largest(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values, self.authors)

    def moments(self, name: str, values: Floats) -> Columns:
        counted = self._audience & ~np.isnan(values)
        counts = self.total(counted)
        counts[counts == 0] = np.nan
        mean = self.total(np.where(counted, values, 0)) / counts
        squares = self.total(np.where(counted, values - mean[self.owner], 0) ** 2)
        yield f"{name}_author", values[self.authors]
        yield f"{name}_mean", mean
        yield f"{name}_deviation", np.sqrt(squares / counts)

    def percentiles(self, name: str, values: Floats) -> Columns:
        values = values[self._audience]
        # NaN sorts last within each cascade.
        ordered = values[np.lexsort((values, self.owner[self._audience]))]
        counts = np.add.reduceat(~np.isnan(values), self._audience_starts, dtype=np.int64)
        for percent in _PERCENTILES:
            rank, remainder = np.divmod(np.maximum(counts - 1, 0) * percent, 100)
            below = ordered[self._audience_starts + rank]
            above = ordered[self._audience_starts + rank + (remainder > 0)]
            yield f"{name}_p{percent}", below + (above - below) * remainder / 100

    def _adjacency(self, edges: Sequence[NDArray[np.int32]]) -> csr_array:
        from scipy.sparse import csr_array

        offsets = np.repeat(self.authors, [len(pairs) for pairs in edges])
        ends = (np.concatenate(edges).T + offsets).astype(np.int32)
        return csr_array((np.ones(len(offsets)), tuple(ends)), shape=(len(self.owner),) * 2)
