"""A user's own collection: `nodes`, `edges` and `labels` tables, as CSV or Parquet."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from ...errors import InputError
from .. import cells
from ..accounts import account_numbers
from ..cascade import Cascade, build_cascade
from ..dataset import Dataset, build_dataset
from ..limits import MAX_EDGES, MAX_NODES, require_within_limits
from ..parquet import read_parquet
from ..reading import Reading
from ..source import Source
from ..table import Columns, Table, read_table
from .labels import CASCADE_COLUMN, collect_labels

FORMAT = "nodes, edges and labels tables"

_CASCADE = {"cascade": ("cascade_id",)}
_NODE_COLUMNS = _CASCADE | {
    "account": ("account_id", "user", "user_id", "id"),
    "time": ("timestamp", "created_at"),
}
_PROFILE_COLUMNS = {"friends": ("friends_count",), "followers": ("followers_count",)}
# Each pair is (who got the news, who passed it on).
_DIRECTIONS = (("follower", "followed"), ("receiver", "sender"), ("child", "parent"))


@dataclass
class _Rows:
    accounts: dict[str, int] = field(default_factory=dict)
    values: "array[float]" = field(default_factory=lambda: array("d"))
    follows: "array[int]" = field(default_factory=lambda: array("q"))


def _file_names(table: str) -> list[str]:
    return [f"{table}.{suffix}" for suffix in ("csv", "tsv", "parquet")]


def recognises(source: Source) -> bool:
    homes = {name.rpartition("/")[0] for name in source.named(*_file_names("nodes"))}
    others = source.named(*_file_names("edges"), *_file_names("labels"))
    return any(name.rpartition("/")[0] in homes for name in others)


def read(source: Source, reading: Reading) -> Dataset:
    collected = _collect_nodes(_open(source, "nodes", _NODE_COLUMNS, _PROFILE_COLUMNS))
    directions = dict.fromkeys((name for pair in _DIRECTIONS for name in pair), ())
    _collect_edges(_open(source, "edges", _CASCADE, directions), collected)
    labels = {}
    if source.named(*_file_names("labels")):
        table = _open(source, "labels", CASCADE_COLUMN | {"label": ("class",)}, {})
        labels = collect_labels(table, collected.keys(), "the nodes table")
    repairs: Counter[str] = Counter()
    cascades = {key: _build(key, rows, repairs) for key, rows in collected.items()}
    return build_dataset(str(source.path), cascades, labels, repairs)


def _open(source: Source, table: str, required: Columns, optional: Columns) -> Table:
    if not (name := source.only(*_file_names(table))):
        raise InputError(f"{source.path} lacks {table}.csv or {table}.parquet")
    reader = read_parquet if name.lower().endswith(".parquet") else read_table
    return reader(name, source.read(name), required, optional)


def _collect_nodes(table: Table) -> dict[str, _Rows]:
    if len(_PROFILE_COLUMNS.keys() & table.columns) == 1:
        raise InputError(f"{table.name}: give both friends and followers, or neither")
    collected: defaultdict[str, _Rows] = defaultdict(_Rows)
    clocks: dict[str, str] = {}
    for line, (key, account, (time, clock), *counts) in table.parse(
        cascade=cells.identifier,
        account=cells.identifier,
        time=cells.moment,
        friends=cells.count,
        followers=cells.count,
    ):
        rows = collected[key]
        if account in rows.accounts:
            raise table.error(line, f"account {account} appears twice in cascade {key}")
        if clocks.setdefault(key, clock) != clock:
            raise table.error(line, f"cascade {key} mixes {clocks[key]} and {clock}")
        rows.accounts[account] = len(rows.accounts)
        rows.values.extend((time, *counts))
        if len(rows.accounts) > MAX_NODES:
            require_within_limits(f"{table.name}, cascade {key}", nodes=len(rows.accounts))
    return dict(collected)


def _collect_edges(table: Table, collected: dict[str, _Rows]) -> None:
    if tuple(table.columns[1:]) not in _DIRECTIONS:
        raise InputError(
            f"{table.name}: the header must state the direction with one pair of columns: "
            "follower and followed, sender and receiver, or parent and child"
        )
    for line, (key, *ends) in table.parse(**dict.fromkeys(table.columns, cells.identifier)):
        if (rows := collected.get(key)) is None:
            raise table.error(line, f"cascade {key} is not in the nodes table")
        for account in ends:
            if account not in rows.accounts:
                raise table.error(line, f"account {account} is not a node of cascade {key}")
            rows.follows.append(rows.accounts[account])
        if len(rows.follows) > 2 * MAX_EDGES:
            require_within_limits(f"{table.name}, cascade {key}", edges=len(rows.follows) // 2)


def _build(key: str, rows: _Rows, repairs: Counter[str]) -> Cascade:
    times, *counts = np.array(rows.values).reshape(len(rows.accounts), -1).T
    accounts, follows = account_numbers(rows.accounts), np.array(rows.follows, np.int64)
    return build_cascade(f"cascade {key}", accounts, times, follows, *counts, repairs=repairs)
