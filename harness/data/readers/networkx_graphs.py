"""Cascades that are already networkx graphs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa

from ...errors import InputError, require_choice
from ...typed import feature_names
from .. import ids, tables
from ..cascade import EXPORT_NOTE, Integers, build_cascade
from ..dataset import Dataset, build_dataset, class_name
from ..limits import require_within_limits
from ..reading import Reading
from ..tables.header import stated_unit
from ..untimed import NO_TIMES
from .attributes import Attributes

if TYPE_CHECKING:
    import networkx as nx

_COUNTS = ("friends", "followers")


def from_networkx(
    graphs: Mapping[Any, nx.DiGraph],
    labels: Mapping[Any, Any] | None = None,
    *,
    edges: Literal["follows", "spread"],
    features: str | Iterable[str] | None = None,
    dates: str | None = None,
    name: str = "networkx graphs",
) -> Dataset:
    """A dataset from directed graphs by cascade id. Those without a label are the test part.

    Nodes have a `time`, and may have `friends` and `followers`. A node's name is its account,
    unless it has an `account` attribute. `edges` says what a -> b means: that a "follows" b, or
    that the news "spread" from a to b. `features` names the attributes of nodes or graphs that are
    to reach plugins. Graphs from `Cascade.to_networkx` keep their accounts and their features.
    """
    require_choice("edge meaning", edges, ("follows", "spread"))
    named = _by_text_id(graphs, name)
    keys, notes = list(named), [_export_note(graph) for graph in named.values()]
    sizes = [len(graph) for graph in named.values()]
    graph_of, bounds = np.repeat(np.arange(len(keys)), sizes), np.cumsum([0, *sizes])
    nodes = [node for graph in named.values() for node in graph]
    of_nodes = Attributes(
        [data for graph in named.values() for data in graph.nodes.values()],
        lambda row: f"cascade {keys[graph_of[row]]}, node {nodes[row]}",
    )
    of_graphs = Attributes([g.graph for g in named.values()], lambda row: f"cascade {keys[row]}")

    clock = _time_attribute(of_nodes.names)
    offered = of_nodes.numeric().difference((clock, "account", *_COUNTS)), of_graphs.numeric()
    if features is None:
        exported = {feature for note in notes for feature in note.get("features", ())}
        features = exported & set.union(*offered)
    reading = Reading(feature_names(features))
    features_left = reading.features_left(set.union(*offered))
    per_node, per_cascade = (
        {feature: attributes.feature(feature) for feature in reading.features if feature in names}
        for attributes, names in zip((of_nodes, of_graphs), offered, strict=True)
    )
    accounts, is_key = _accounts(of_nodes, nodes, np.array(list(map(bool, notes)))[graph_of])
    counts = []
    if of_nodes.names.intersection(_COUNTS):
        counts = [tables.counts(of_nodes.column(count), optional=True) for count in _COUNTS]
    has_times = clock in of_nodes.names or not all(notes)
    has_accounts = any(note.get("accounts", True) for note in notes)
    # Without times, these stand in to keep the nodes in their order.
    times, is_dated = np.arange(len(nodes), dtype=float), np.zeros(len(nodes), bool)
    if has_times and all(notes):
        times = tables.numbers(of_nodes.column(clock))
    elif has_times:
        read = tables.times(of_nodes.column(clock), dates)
        read.require_one_clock(pa.array(keys).take(graph_of))
        times, is_dated = read.seconds, read.absolute

    repairs: Counter[str] = Counter()
    cascades, starts = {}, {}
    for number, (key, graph) in enumerate(named.items()):
        rows = slice(bounds[number], bounds[number + 1])
        pairs = _pairs(graph, repairs)
        cascade = build_cascade(
            f"cascade {key}",
            accounts[rows],
            times[rows],
            pairs if edges == "follows" else pairs[:, ::-1],
            *(values[rows] for values in counts),
            repairs=repairs,
            author=int(times[rows].argmin()) if notes[number] else None,
            is_key=is_key[rows],
            node_features={feature: values[rows] for feature, values in per_node.items()},
            cascade_features={feature: values[number] for feature, values in per_cascade.items()},
        )
        kept_times = cascade.times if has_times else NO_TIMES
        cascades[key] = replace(cascade, times=kept_times, has_accounts=has_accounts)
        if is_dated[rows].all():
            starts[key] = times[rows].min()
    classes = {
        str(key): class_name(label) for key, label in dict({} if labels is None else labels).items()
    }
    return build_dataset(
        name,
        cascades,
        {key: label for key, label in classes.items() if label},
        repairs,
        starts=starts,
        features_left=features_left,
        has_authors=has_accounts,
        time_fault=None if has_times else "it has no times",
    ).pruned("spread")


def _by_text_id(graphs: Mapping[Any, nx.DiGraph], name: str) -> dict[str, nx.DiGraph]:
    named = {str(key): graph for key, graph in graphs.items()}
    if not named:
        raise InputError(f"{name} holds no cascades")
    if len(named) < len(graphs):
        raise InputError("two cascade ids are the same once written as text")
    for key, graph in named.items():
        if not graph.is_directed() or not len(graph):
            raise InputError(f"cascade {key}: expected a directed graph with at least one node")
        require_within_limits(f"cascade {key}", len(graph), graph.number_of_edges())
    return named


def _export_note(graph: nx.DiGraph) -> dict[str, Any]:
    """Empty unless `to_networkx` made the graph."""
    with suppress(KeyError, TypeError, ValueError):
        note = json.loads(graph.graph[EXPORT_NOTE])
        return {"features": note["features"], "accounts": note["accounts"]}
    return {}


def _time_attribute(names: set[str]) -> str:
    """`time`, or a name with a unit such as `time_ms`."""
    with_unit = sorted(name for name in names if name.startswith("time_") and stated_unit(name))
    return with_unit[0] if len(with_unit) == 1 and "time" not in names else "time"


def _accounts(
    of_nodes: Attributes, nodes: Sequence[Any], is_exported: ids.Mask
) -> tuple[Integers, ids.Mask]:
    """Each node's account number, and whether that is already an opaque key."""
    given, has_account = of_nodes.values("account"), of_nodes.has("account")
    names = [
        str(node) if not is_given else "" if account is None else str(account)
        for node, account, is_given in zip(nodes, given, has_account, strict=True)
    ]
    column = tables.Column("account", pa.array(names, pa.large_string()), of_nodes.locate)
    is_key = is_exported & [isinstance(account, int | np.integer) for account in given]
    if not is_key.any():
        # GML stores numbers as large as the keys as text.
        is_key = is_exported & has_account & tables.matches(column.cells, "-?[0-9]{1,19}")
    numbers = np.empty(len(nodes), np.int64)
    numbers[is_key] = [int(names[row]) for row in np.flatnonzero(is_key)]
    numbers[~is_key] = ids.account_column(tables.ids(column.part(np.flatnonzero(~is_key))))
    return numbers, is_key


def _pairs(graph: nx.DiGraph, repairs: Counter[str]) -> Integers:
    row_of = {node: row for row, node in enumerate(graph)}
    links = list(graph.edges(data=True))
    repairs["edges whose attributes are not read"] += sum(bool(data) for *_, data in links)
    return np.array([(row_of[a], row_of[b]) for a, b, _ in links], np.int64).reshape(-1, 2)
