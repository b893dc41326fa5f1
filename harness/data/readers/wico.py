"""WICO Graph and MediaEval 2020: a folder per cascade inside a folder per class."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from .. import tables
from ..accounts import account_number, account_numbers
from ..bundle import Bundle
from ..cascade import Cascade, Floats, Integers, build_cascade
from ..dataset import WICO_CLASSES, Dataset, build_dataset
from ..limits import MAX_CASCADE_FILE_BYTES, require_within_limits
from ..reading import Reading
from ..source import Source, two_datasets

FORMAT = "cascade folders of nodes.csv and edges.txt"
TEST_FOLDER = "test_graphs"
SIMULATED_MARKER = "simulated.txt"
NODES_HEADER = "id,time,friends,followers"

_WICO_FOLDERS = ("5g_conspiracy_graphs", "other_graphs", "non_conspiracy_graphs")
_KNOWN_FOLDERS = {name: name for name in (*WICO_CLASSES, TEST_FOLDER)} | dict(
    zip(_WICO_FOLDERS, WICO_CLASSES, strict=True)
)
_MAX_EXPONENT = 40
_BYTES_PER_BATCH = 2**21
_BYTES_WORTH_WORKERS = 2**25
"""Less is parsed in about the time that workers take to start."""
_EDGE_COLUMNS = {
    "follower": ("a", "source", "src", "from"),
    "followed": ("b", "target", "dst", "to"),
}
_GEPHI_EDGES = re.compile(rb"(?i)\W*source\W+target\b(?!.*cascade)")

# Files exactly as published are read in one call; any other goes through the table reader.
_ID = rb"(?:[1-9][0-9]{0,17}+|0)"
_PUBLISHED_NODES = re.compile(
    rb"%s\n((?:%s,[0-9]{1,15}+,[1-3]?[0-9],[1-3]?[0-9]\n)++)" % (NODES_HEADER.encode(), _ID)
)
_PUBLISHED_EDGES = re.compile(rb"(?:%s %s\n)*+" % (_ID, _ID))


class _Files(NamedTuple):
    """The names and the contents of one cascade's two files."""

    folder: str
    nodes: str
    edges: str
    node_data: bytes
    edge_data: bytes


def recognises(source: Source) -> bool:
    if source.named("edges.txt"):
        return True
    if not (nodes := source.named("nodes.csv")):
        return False
    if others := tables.find(source, "edges|labels"):
        is_edges = others == source.named("edges.csv")
        return is_edges and bool(_GEPHI_EDGES.match(source.read(others[0])))
    return any(name.split("/")[-2:][0].isdigit() for name in nodes)


def read(source: Source, reading: Reading) -> Dataset:
    folders = _cascade_folders(source)
    classes = _classes(source, {folder.rpartition("/")[0] for folder in folders})
    cascades, labels = {}, {}
    built, repairs = _read_cascades(source, folders)
    for folder, cascade in zip(folders, built, strict=True):
        parent, _, key = folder.rpartition("/")
        if classes[parent] != TEST_FOLDER:
            key = f"{classes[parent]}/{key}"
            labels[key] = classes[parent]
        cascades[key or source.path.stem] = cascade
    simulated = bool(source.named(SIMULATED_MARKER))
    return build_dataset(str(source.path), cascades, labels, repairs, simulated)


def _cascade_folders(source: Source) -> dict[str, dict[str, str]]:
    files: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in sorted(source.sizes):
        folder, _, file = name.rpartition("/")
        if files[folder].setdefault(file.lower(), name) != name:
            raise InputError(f"{name} and {files[folder][file.lower()]} differ only in case")
    found = {folder for folder, names in files.items() if names.keys() & {"nodes.csv", "edges.txt"}}
    parents = {folder.rpartition("/")[0] for folder in found}
    # A numbered folder beside the others is a cascade, even if it has lost both files.
    for folder in (*files, *source.folders):
        parent, _, name = folder.rpartition("/")
        if name.isdigit() and parent in parents:
            found.add(folder)
    return {folder: files[folder] for folder in sorted(found)}


def _classes(source: Source, parents: set[str]) -> dict[str, str]:
    """The class of each folder that holds cascades."""
    names = {parent: parent.rpartition("/")[2] for parent in sorted(parents)}
    known = {parent: _KNOWN_FOLDERS.get(name.lower()) for parent, name in names.items()}
    custom = [parent for parent in names if not known[parent]]
    if len(parents) == 1 and custom:
        return {custom[0]: _KNOWN_FOLDERS.get(source.path.name.lower(), TEST_FOLDER)}
    if custom and set(known.values()) & set(WICO_CLASSES):
        raise InputError(
            f"{source.path}: {custom[0] or 'the top folder'} holds cascades but is not one of "
            f"{', '.join(WICO_CLASSES)} or {TEST_FOLDER}; rename it or move it out"
        )
    for parent in custom:
        if not parent or parent.rpartition("/")[0] != custom[0].rpartition("/")[0]:
            raise two_datasets(source.path, custom[0] or "the top folder", custom[-1])
    classes = {parent: known[parent] or names[parent] for parent in names}
    first_home: dict[str, str] = {}
    for parent, name in classes.items():
        if first_home.setdefault(name, parent) != parent:
            raise two_datasets(source.path, first_home[name], parent)
    return classes


def _read_cascades(
    source: Source, folders: dict[str, dict[str, str]]
) -> tuple[list[Cascade], Counter[str]]:
    """This process reads the files. If they are many, others parse them meanwhile."""
    batches = _batches(source, folders)
    if sum(source.sizes.values()) < _BYTES_WORTH_WORKERS:
        parsed: Iterator[tuple[Bundle, Counter[str]]] = map(_parse_batch, batches)
    else:
        from ...running.mapping import map_in_workers

        parsed = map_in_workers(_parse_batch, batches)
    cascades: list[Cascade] = []
    repairs: Counter[str] = Counter()
    for some_cascades, their_repairs in parsed:
        cascades += some_cascades
        repairs += their_repairs
    return cascades, repairs


def _batches(source: Source, folders: dict[str, dict[str, str]]) -> Iterator[list[_Files]]:
    batch, size = [], 0
    for folder, names in folders.items():
        batch.append(files := _read_files(source, folder, names))
        size += len(files.node_data) + len(files.edge_data)
        if size >= _BYTES_PER_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _read_files(source: Source, folder: str, files: dict[str, str]) -> _Files:
    if "edges.csv" in files:
        # As Gephi exports it.
        files = {"edges.txt": files["edges.csv"]} | files
    for file in "nodes.csv", "edges.txt":
        if file not in files:
            raise InputError(f"{folder or source.path}: the cascade's folder lacks {file}")
    nodes, edges = files["nodes.csv"], files["edges.txt"]
    node_data = source.read(nodes, MAX_CASCADE_FILE_BYTES)
    edge_data = source.read(edges, MAX_CASCADE_FILE_BYTES)
    return _Files(folder, nodes, edges, node_data, edge_data)


def _parse_batch(batch: list[_Files]) -> tuple[Bundle, Counter[str]]:
    repairs: Counter[str] = Counter()
    return Bundle(_parse(files, repairs) for files in batch), repairs


def _parse(files: _Files, repairs: Counter[str]) -> Cascade:
    folder, nodes, edges, node_data, edge_data = files
    accounts, values = _published_nodes(node_data) or _any_nodes(nodes, node_data)
    require_within_limits(nodes, nodes=len(accounts))
    follows = _published_edges(edge_data, accounts)
    if follows is None:
        follows = _any_edges(edges, edge_data, accounts)
    times = values[:, 0]
    if times.min() != 0:
        raise InputError(
            f"{nodes}: the earliest time is {times.min():g}; it should be 0, in the author's row"
        )
    friends, followers = np.exp2(values[:, 1:]).T
    return build_cascade(folder, accounts, times, follows, friends, followers, repairs=repairs)


def _published_nodes(data: bytes) -> tuple[Integers, Floats] | None:
    if not (match := _PUBLISHED_NODES.fullmatch(data)):
        return None
    rows = np.fromstring(match[1].replace(b",", b" "), np.int64, sep=" ").reshape(-1, 4)
    if len(set(rows[:, 0].tolist())) < len(rows):
        return None
    return rows[:, 0], rows[:, 1:].astype(np.float64)


def _published_edges(data: bytes, accounts: Integers) -> Integers | None:
    if not _PUBLISHED_EDGES.fullmatch(data):
        return None
    ends = np.fromstring(data, np.int64, sep=" ")
    order = accounts.argsort()
    rows = order.take(accounts[order].searchsorted(ends), mode="clip")
    return rows.reshape(-1, 2) if (accounts[rows] == ends).all() else None


def _exponents(column: tables.Column) -> Floats:
    values = tables.counts(column, optional=True)
    column.refuse(
        values > _MAX_EXPONENT,
        "{name} is {cell}, but this format holds base-2 exponents, not counts",
    )
    return values


def _any_nodes(name: str, data: bytes) -> tuple[Integers, Floats]:
    table = tables.read_bytes(name, data, tables.Layout(dict.fromkeys(NODES_HEADER.split(","), ())))
    ids = tables.ids(table["id"])
    tables.refuse_rounded(table["id"], ids)
    if not len(ids):
        raise InputError(f"{name}: no rows; a cascade has at least its author")
    table["id"].refuse(
        tables.positions(ids, ids) < np.arange(len(ids)),
        "account {cell} appears twice in this cascade",
    )
    counts = (_exponents(table[name]) for name in ("friends", "followers"))
    values = np.column_stack((tables.numbers(table["time"]), *counts))
    return account_numbers(ids.to_pylist()), values


def _any_edges(name: str, data: bytes, accounts: Integers) -> Integers:
    row_of = {account: row for row, account in enumerate(accounts.tolist())}
    layout = tables.Layout(
        _EDGE_COLUMNS,
        unnamed=lambda cells: list(_EDGE_COLUMNS),
        is_value=lambda cell: account_number(cell) in row_of,
    )
    table = tables.read_bytes(name, data, layout)
    ends = []
    for end in _EDGE_COLUMNS:
        column = replace(table[end], name="an account")
        numbers = account_numbers(tables.ids(column).to_pylist()).tolist()
        ends.append(np.array([row_of.get(number, -1) for number in numbers], np.int64))
        column.refuse(ends[-1] < 0, "account {cell} is not in nodes.csv")
    return np.column_stack(ends)


def canonical_id(key: str) -> str:
    """`Other_Graphs/17` is known as `other_conspiracy/17`, whichever layout it came from."""
    folder, slash, name = key.partition("/")
    return _KNOWN_FOLDERS.get(folder.lower(), folder) + slash + name if slash else key
