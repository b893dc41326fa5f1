"""A user's own graphs, as `nodes`, `edges` and `labels` tables."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
from .. import tables
from ..accounts import scramble
from ..cascade import Floats, Integers, build_cascade
from ..dataset import Dataset, build_dataset
from ..limits import require_within_limits
from ..reading import Reading
from ..source import Source
from . import columns, wico
from .labels import about_cascades, read_labels_table

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = "nodes, edges and labels tables"

# Each pair is (who got the news, who passed it on).
_DIRECTIONS = (("follower", "followed"), ("receiver", "sender"), ("child", "parent"))


@dataclass(frozen=True)
class _Edges:
    cascades: Integers
    ends: list[tables.Column]
    unread: list[str]


def recognises(source: Source) -> bool:
    # Gephi leaves an edges.csv beside the nodes.csv of a WICO cascade.
    others = tables.find(source, "labels" if wico.recognises(source) else "edges|labels")
    homes = {name.rpartition("/")[0] for name in others}
    return bool(homes) and any(n.rpartition("/")[0] in homes for n in tables.find(source, "nodes"))


def read(source: Source, reading: Reading) -> Dataset:
    from ..ids import account_column, post_columns

    nodes = _read_nodes(source, reading)
    cascade_ids = tables.ids(nodes["cascade"])
    accounts, is_deleted = columns.accounts(nodes["account"])
    cascade_of, names = tables.distinct(cascade_ids)
    if not len(names):
        raise InputError(f"{nodes.name} holds no posts")
    times = tables.times(nodes["time"], reading.dates)
    times.require_one_clock(cascade_ids)
    repairs: Counter[str] = Counter()
    labels = read_labels_table(source, reading)
    left_over = columns.left_over(reading, nodes, labels)
    about, per_cascade = about_cascades(labels, names, reading, repairs)
    counts, per_node = columns.profile_counts(nodes), columns.features(nodes, reading)
    if counts:
        counts = dict.fromkeys(("friends", "followers"), np.full(len(accounts), np.nan)) | counts

    numbers = account_column(accounts)
    has_posts = _has_post_ids(nodes)
    posts = post_columns(nodes["post"].text())[0] if has_posts else np.zeros_like(numbers)
    if is_deleted.any():
        # An account of its own for each, from what tells its post from all others.
        in_cascade = scramble(scramble(posts) + times.seconds.view(np.int64))
        numbers = np.where(is_deleted, in_cascade + account_column(cascade_ids), numbers)
    identity = [cascade_of, times.seconds, numbers, posts]
    order = _node_order(identity, counts | per_node, has_posts, repairs)
    bounds = cascade_of[order].searchsorted(np.arange(len(names) + 1))
    edges = _read_edges(source, reading, names)
    follows = _follows(nodes, order, cascade_of[order], times.seconds[order], edges, repairs)
    follows = follows[follows[:, 0].argsort()]
    edge_bounds = follows[:, 0].searchsorted(bounds)

    cascades, starts, is_dated = {}, {}, times.absolute
    for number, key in enumerate(keys := names.to_pylist()):
        rows = order[bounds[number] : bounds[number + 1]]
        cascades[key] = build_cascade(
            f"{nodes.name}, cascade {key}",
            numbers[rows],
            times.seconds[rows],
            follows[edge_bounds[number] : edge_bounds[number + 1]] - bounds[number],
            *(values[rows] for values in counts.values()),
            repairs=repairs,
            node_features={name: values[rows] for name, values in per_node.items()},
            cascade_features={name: values[number] for name, values in per_cascade.items()},
        )
        if is_dated[rows[0]]:
            starts[key] = float(times.seconds[rows[0]])

    def by_id(name: str) -> dict[str, str]:
        values = about[name].to_pylist() if name in about else []
        return {key: value for key, value in zip(keys, values, strict=False) if value}

    return build_dataset(
        str(source.path),
        cascades,
        by_id("label"),
        repairs,
        events=by_id("group"),
        parts=by_id("part"),
        starts=starts,
        features_left=left_over["features_left"],
        unread=tuple(sorted({*left_over["unread"], *edges.unread})),
    )


def _node_order(
    identity: list[np.ndarray], content: dict[str, Floats], has_posts: bool, repairs: Counter[str]
) -> Integers:
    """The rows by cascade and time, each post once. `identity` is what tells posts apart."""
    # Sorting on all that a row holds makes the order of the file's rows irrelevant.
    further = [key for each in content.values() for key in np.atleast_2d(each.T)]
    order = np.lexsort((*further, *reversed(identity)))
    is_repeat = np.all([key[order][1:] == key[order][:-1] for key in identity], axis=0)
    if not has_posts:
        repairs["further posts of one account at one time, kept"] += int(is_repeat.sum())
        return order
    repairs["repeated posts merged"] += int(is_repeat.sum())
    return np.delete(order, np.flatnonzero(is_repeat) + 1)


def _read(source: Source, stem: str, layout: tables.Layout) -> tables.Table:
    if not (name := tables.only(source, stem)):
        raise InputError(f"{source.path} lacks {stem}.csv, or another table of that name")
    return tables.read_from(source, name, layout)


def _read_nodes(source: Source, reading: Reading) -> tables.Table:
    layout = columns.user_layout(
        reading,
        ("cascade", "account", "time"),
        ("post", "friends", "followers"),
        account=(*columns.VAGUE_NAMES["account"], "id"),
        post=("id", "node", "node_id"),
    )
    nodes = _read(source, "nodes", layout)
    return tables.with_whole_times(nodes, may_search="date" not in reading.columns)


def _read_edges(source: Source, reading: Reading, names: pa.Array) -> _Edges:
    ends = {name: (f"{name}_id",) for pair in _DIRECTIONS for name in pair}
    vague = {"cascade": columns.cascade_names(reading, ())}
    table = _read(source, "edges", tables.Layout(columns.usual("cascade"), ends, vague))
    pair = tuple(name for name in ends if name in table)
    if pair not in _DIRECTIONS:
        raise InputError(
            f"{table.name}: the header must state the direction with one pair of columns: "
            "follower and followed, sender and receiver, or parent and child"
        )
    cascades = tables.positions(tables.ids(table["cascade"]), names)
    table["cascade"].refuse(cascades < 0, "cascade {cell} is not in the nodes table")
    return _Edges(cascades, [table[name] for name in pair], table.others)


def _follows(
    nodes: tables.Table,
    order: Integers,
    cascades: Integers,
    times: Floats,
    edges: _Edges,
    repairs: Counter[str],
) -> Integers:
    """Pairs of places in `order`. Edges may name accounts or, if the nodes have ids, posts."""
    readings, failures = [], []
    for name in "post", "account":
        if name in nodes:
            try:
                ids = tables.ids(nodes[name])
                tables.refuse_rounded(nodes[name], ids)
                readings.append(_joined(name, ids.take(order), cascades, times, edges))
            except InputError as failure:
                failures.append(failure)
    if not readings:
        raise failures[0] if _names_posts(nodes, edges) else failures[-1]
    (pairs, guessed), (other, _) = readings[0], readings[-1]
    if not np.array_equal(pairs, other):
        raise InputError(
            f"the edges could name either {nodes['post'].name} or {nodes['account'].name} of "
            f"{nodes.name}; if they name accounts, add --columns post=, or else give posts "
            "ids that no account has"
        )
    repairs["edges of accounts with several posts, placed by time"] += guessed
    return pairs


def _has_post_ids(nodes: tables.Table) -> bool:
    """A lone column `id` is the account."""
    return nodes.places.get("post") not in (None, nodes.places["account"])


def _names_posts(nodes: tables.Table, edges: _Edges) -> bool:
    """Whether more edges begin at the id of a post than at that of an account."""
    if not _has_post_ids(nodes):
        return False
    post, account = (
        (tables.positions(edges.ends[0].text(), nodes[name].text()) >= 0).sum()
        for name in ("post", "account")
    )
    return bool(post > account)


def _joined(
    kind: str, ids: pa.Array, cascades: Integers, times: Floats, edges: _Edges
) -> tuple[Integers, int]:
    """The nodes that the edges join, and how many edges name an id that has several.

    Each post of the receiver is joined to the sender's latest one until then, or else its first.
    """
    codes, names = tables.distinct(ids)
    # An owner is an id within one cascade. Nodes come in time order, and stay so for each owner.
    owners, owner_of, sizes = np.unique(
        cascades * len(names) + codes, return_inverse=True, return_counts=True
    )
    by_owner, begins = owner_of.argsort(kind="stable"), np.cumsum(sizes) - sizes

    def owner(end: tables.Column) -> Integers:
        named = tables.positions(tables.ids(end), names)
        wanted = edges.cascades * len(names) + named
        found = owners.searchsorted(wanted).clip(max=len(owners) - 1)
        end.refuse(
            (named < 0) | (owners[found] != wanted), f"{kind} {{cell}} is not a node of its cascade"
        )
        return found

    receivers, senders = map(owner, edges.ends)
    copies = sizes[receivers]
    most = np.bincount(edges.cascades, copies).max(initial=0)
    require_within_limits("a cascade of the edges table", edges=int(most))
    guessed = int(((copies > 1) | (sizes[senders] > 1)).sum())
    nth = np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)
    receivers, senders = np.repeat(receivers, copies), np.repeat(senders, copies)
    posts = begins[receivers] + nth

    moments = np.unique(times, return_inverse=True)[1][by_owner]
    timeline = owner_of[by_owner] * len(times) + moments
    latest = timeline.searchsorted(senders * len(times) + moments[posts], side="right") - 1
    latest = np.where(senders == receivers, posts - 1, latest)
    return by_owner[np.column_stack((posts, np.maximum(latest, begins[senders])))], guessed
