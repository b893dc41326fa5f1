"""One fixed-length vector per cascade: its shape, timing, counts and features, but no identity."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from .batch import Batch, Columns, in_batches
from .context import chosen_inputs
from .named import GRAPH, PROFILES, TIMES, Named, cascade_features, column_name, node_features

if TYPE_CHECKING:
    from ..data.cascade import Cascade, Floats


def summaries(cascades: Sequence[Cascade]) -> Floats:
    """A finite row per cascade, which depends on that cascade alone.

    The columns are those of `named_summaries`, in order, and the same for every dataset.
    """
    tables = [np.column_stack(list(named_summaries(b).values())) for b in in_batches(cascades)]
    return np.vstack(tables) if tables else np.empty((0, 0))


def named_summaries(cascades: Sequence[Cascade]) -> dict[str, Floats]:
    """The summaries of one or more cascades as named columns, ready for a data frame.

    Counts and seconds are on a log2 scale, and absent times and profile counts are 0. Means,
    deviations and percentiles are over the retweeters, or over the author if there are none.
    """
    return {name: np.nan_to_num(values) for _, name, values in _all_columns(Batch(cascades))}


def summary_rows(
    cascades: Sequence[Cascade], time: bool | None = None, profile: bool | None = None
) -> list[Named]:
    """For each cascade, the summaries of the inputs that it has, users' own features included."""

    def layout(cascade: Cascade) -> tuple[set[str], list[str], tuple[str, ...]]:
        inputs = chosen_inputs(cascade, time, profile)
        return inputs, list(node_features(cascade)), cascade_features(cascade).columns

    rows = []
    for (inputs, _, of_cascade), group in groupby(cascades, layout):
        names: tuple[str, ...] = ()
        for alike in in_batches(group):
            batch = Batch(alike)
            built_in = (column for column in _all_columns(batch) if column[0] in inputs)
            columns = {
                column_name(source, name): values
                for source, name, values in (*built_in, *_node_feature_columns(batch, alike))
            }
            names = names or (*columns, *of_cascade)
            whole = np.array([cascade_features(cascade).values for cascade in alike])
            rows += [Named(names, row) for row in np.column_stack([*columns.values(), whole])]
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


def _all_columns(batch: Batch) -> Iterator[tuple[str, str, Floats]]:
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


def _whole_graph(batch: Batch) -> Columns:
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


def _links(batch: Batch) -> Columns:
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


def _circles(batch: Batch) -> Columns:
    following, followed = batch.follows.sum(axis=1), batch.follows.sum(axis=0)
    # How much of an account's whole circle took part: the best single sign of a tight community.
    yield "friends_present", _log(following) - batch.friends
    yield "followers_present", _log(followed) - batch.followers


def _times(batch: Batch) -> Columns:
    yield "time", _log(batch.times)
    yield "gap", _log(np.where(batch.is_author, 0, np.diff(batch.times, prepend=0)))


def _profiles(batch: Batch) -> Columns:
    yield "friends", batch.friends
    yield "followers", batch.followers
    yield "followers_per_friend", batch.followers - batch.friends


def _log(counts: Floats) -> Floats:
    return np.log2(1 + counts)
