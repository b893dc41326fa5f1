"""One fixed-length vector per cascade: its shape, timing, counts and features, but no identity."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from .batch import Batch, in_batches
from .context import chosen_inputs
from .lineage import Lineage
from .named import (
    BUILT_IN,
    GRAPH,
    PROFILES,
    TIMES,
    Named,
    cascade_features,
    column_name,
    node_features,
)
from .people import conversation_columns, profile_columns
from .shape import shape_columns
from .timing import timing_columns

if TYPE_CHECKING:
    from ..data.cascade import Cascade, Floats

_shared_rows: ContextVar[dict[object, list[Named]]] = ContextVar("shared rows")


def summaries(cascades: Sequence[Cascade]) -> Floats:
    """A finite row per cascade, which depends on that cascade alone.

    The columns are those of `named_summaries`, in order, and the same for every dataset.
    """
    columns = named_summaries(cascades).values()
    return np.column_stack([*columns]) if columns else np.empty((0, 0))


def named_summaries(cascades: Sequence[Cascade]) -> dict[str, Floats]:
    """The summaries of one or more cascades as named columns, ready for a data frame.

    Counts and seconds are on a log2 scale, most shares are square roots, and what is missing is 0.
    Means, deviations and percentiles are over the retweeters, or the author if there are none.
    """
    parts = defaultdict(list)
    for alike in in_batches(cascades):
        for _, name, values in _built_in_columns(Batch(alike), BUILT_IN):
            parts[name].append(values)
    return {name: np.nan_to_num(np.concatenate(values)) for name, values in parts.items()}


def summary_rows(
    cascades: Sequence[Cascade], time: bool | None = None, profile: bool | None = None
) -> list[Named]:
    """For each cascade, the summaries of the inputs that it has, users' own features included."""
    shared, request = _shared_rows.get({}), (tuple(cascades), time, profile)
    if request not in shared:
        shared[request] = _summary_rows(*request)
    return list(shared[request])


@contextmanager
def sharing_summaries() -> Iterator[None]:
    """Within this, equal calls of `summary_rows` are computed once, and give the same rows.

    It is for a plugin whose children may ask for the summaries that it needs too.
    """
    token = _shared_rows.set(_shared_rows.get({}))
    try:
        yield
    finally:
        _shared_rows.reset(token)


def _summary_rows(
    cascades: Sequence[Cascade], time: bool | None, profile: bool | None
) -> list[Named]:
    def layout(cascade: Cascade) -> tuple[set[str], list[str], tuple[str, ...]]:
        inputs = chosen_inputs(cascade, time, profile)
        return inputs, list(node_features(cascade)), cascade_features(cascade).columns

    rows = []
    for (inputs, of_nodes, of_cascade), group in groupby(cascades, layout):
        names: tuple[str, ...] = ()
        for alike in in_batches(group):
            batch = Batch(alike)
            built_in = _built_in_columns(batch, inputs)
            columns = {
                column_name(source, name): values
                for source, name, values in (*built_in, *_node_feature_columns(batch, alike))
            }
            names = names or (*columns, *of_cascade)
            whole = np.array([cascade_features(cascade).values for cascade in alike])
            table = np.column_stack([*columns.values(), whole])
            if not (of_nodes or of_cascade):
                # Half the memory. Only users' own features can need more digits than these.
                table = table.astype(np.float32)
            table.setflags(write=False)  # The rows may be shared.
            rows += [Named(names, row) for row in table]
    return rows


def _node_feature_columns(
    batch: Batch, cascades: Sequence[Cascade]
) -> Iterator[tuple[str, str, Floats]]:
    by_cascade = [node_features(cascade) for cascade in cascades]
    for source in by_cascade[0]:
        table = np.concatenate([features[source] for features in by_cascade])
        # A vector has columns enough without seven percentiles of each.
        statistics = [batch.moments, batch.percentiles] if table.shape[1] == 1 else [batch.moments]
        for number, per_node in enumerate(table.T):
            for statistic in statistics:
                for name, values in statistic(str(number), per_node.astype(float)):
                    yield source, name, values


def _built_in_columns(batch: Batch, inputs: Collection[str]) -> Iterator[tuple[str, str, Floats]]:
    """The input that each summary comes from, its name, and its value for each cascade."""
    tree = Lineage(batch)
    for source, columns in (
        (GRAPH, shape_columns),
        (GRAPH, conversation_columns),
        (TIMES, timing_columns),
        (PROFILES, profile_columns),
    ):
        if source in inputs:
            for name, values in columns(batch, tree):
                yield source, name, values
