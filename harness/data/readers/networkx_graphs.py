"""Cascades that are already networkx graphs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ...errors import InputError, require_choice
from .. import tables
from ..accounts import account_numbers
from ..cascade import Cascade, build_cascade
from ..dataset import Dataset, build_dataset
from ..limits import require_within_limits

if TYPE_CHECKING:
    import networkx as nx


def from_networkx(
    graphs: Mapping[Any, nx.DiGraph],
    labels: Mapping[Any, Any] | None = None,
    *,
    edges: Literal["follows", "spread"],
    name: str = "networkx graphs",
) -> Dataset:
    """A dataset from directed graphs by cascade id. Those without a label are the test part.

    Nodes have a `time`, and may have `friends` and `followers`. A node's name is its account,
    unless it has an `account` attribute. `edges` says what a -> b means: that a "follows" b, or
    that the news "spread" from a to b.
    """
    import pandas as pd

    require_choice("edge meaning", edges, ("follows", "spread"))
    repairs: Counter[str] = Counter()
    cascades = {
        str(key): _cascade(f"cascade {key}", graph, edges, repairs) for key, graph in graphs.items()
    }
    if len(cascades) < len(graphs):
        raise InputError("two cascade ids are the same once written as text")
    given = dict({} if labels is None else labels)
    named = {
        str(key): _class_name(label)
        for key, label in given.items()
        if not pd.isna(label) and label != ""
    }
    return build_dataset(name, cascades, named, repairs).pruned("spread")


def _class_name(label: Any) -> str:
    """pandas turns whole numbers into floats once a column has a gap."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _cascade(where: str, graph: nx.DiGraph, meaning: str, repairs: Counter[str]) -> Cascade:
    import pyarrow as pa

    if not graph.is_directed() or not len(graph):
        raise InputError(f"{where}: expected a directed graph with at least one node")
    require_within_limits(where, len(graph), graph.number_of_edges())
    profiled = any("friends" in data or "followers" in data for data in graph.nodes.values())
    counted = ("friends", "followers") if profiled else ()
    nodes = list(graph)

    def column(key: str) -> tables.Column:
        given = graph.nodes(data=key)
        cells = ((node if key == "account" else "") if v is None else v for node, v in given)
        text = pa.array(map(str, cells), pa.large_string())
        return tables.Column(key, text, lambda row: f"{where}, node {nodes[row]}")

    accounts, clocked = tables.ids(column("account")).to_pylist(), tables.times(column("time"))
    clocked.require_one_clock(None)
    row_of = {node: row for row, node in enumerate(graph)}
    pairs = np.array([(row_of[a], row_of[b]) for a, b in graph.edges()], np.int64).reshape(-1, 2)
    follows = pairs if meaning == "follows" else pairs[:, ::-1]
    times, counts = clocked.seconds, [tables.counts(column(key)) for key in counted]
    return build_cascade(where, account_numbers(accounts), times, follows, *counts, repairs=repairs)
