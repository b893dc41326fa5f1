"""UPFD's graphs, with or without the authors' files of times, accounts and names."""

import io
import pickle
import re
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ..cascade import Integers
from ..dataset import Dataset
from ..forest import NO_PARENT
from ..limits import MAX_UNPACKED_BYTES
from ..posts import Posts, build_from_posts
from ..reading import Reading
from ..source import Source, two_datasets

FORMAT = "UPFD's graphs"

_GRAPH_OF_NODE = "node_graph_id.npy"
_FEATURE_FILE = re.compile(r"/new_(\w+)_feature\.npz$", re.IGNORECASE)
_PART_FILES = {"train": "train_idx.npy", "validation": "val_idx.npy", "test": "test_idx.npy"}
_CLASSES = ("real", "fake")
_TIME_FAULT = "UPFD's retweets are dated seven hours late, and cannot be told from its tweets"
_NO_TIMES = "it has no times; UPFD's own date its retweets seven hours late"


def recognises(source: Source) -> bool:
    return bool(source.named(_GRAPH_OF_NODE))


def read(source: Source, reading: Reading) -> Dataset:
    graphs = _required(source, _GRAPH_OF_NODE, _graph_numbers)
    size, count = len(graphs), int(graphs.max()) + 1
    parents = _required(source, "A.txt", lambda data: _parents(data, graphs))
    labels = _required(source, "graph_labels.npy", lambda data: _labels(data, count))
    # The authors' repository has both corpora's files in one folder, so the sizes choose.
    times = _authors_file(source, "id_time_mapping.pkl", _node_mapping, size)
    accounts = _authors_file(source, "id_twitter_mapping.pkl", _node_mapping, size)
    names = _authors_file(
        source, "news_list.txt", lambda data: data.decode("utf-8-sig").split(), count
    )
    repairs: Counter[str] = Counter()
    is_article = parents == NO_PARENT
    if accounts is not None:
        # An article's entry is its name.
        accounts = [None if is_article[node] else each for node, each in enumerate(accounts)]
    # Node numbers alone would give the articles of PolitiFact and GossipCop the same keys.
    first_id = (zlib.crc32(parents.tobytes()) + 1) << 28
    feature_files = {hit[1].lower(): name for name, hit in source.matching(_FEATURE_FILE)}
    features_left = reading.features_left(feature_files)
    posts = Posts(
        first_id + np.arange(size),
        pa.array(first_id + parents, mask=is_article),
        None if times is None else _seconds(source, times),
        accounts,
        pa.array(_cascade_ids(names, count, repairs)).take(graphs),
        node_features={
            name: _parsed(source, feature_files[name], lambda data: _matrix(data, size))
            for name in reading.features
        },
        label=pa.array(_CLASSES).take(labels[graphs]),
        part=pa.array(_parts(source, count)).take(graphs),
        where=lambda row: f"{source.path}, node {row}",
    )
    return build_from_posts(
        str(source.path),
        posts,
        repairs,
        features_left=features_left,
        time_fault=_NO_TIMES if times is None else _TIME_FAULT,
    )


def _parsed(source: Source, name: str, parse: Callable[[bytes], Any]) -> Any:
    data = source.read(name)
    try:
        return parse(data)
    # NumPy and pickle raise errors of almost any type for a damaged file.
    except Exception as error:
        raise InputError(f"cannot read {name} in {source.path}: {error}") from None


def _required(source: Source, file_name: str, parse: Callable[[bytes], Any]) -> Any:
    if (name := source.only(file_name.lower())) is None:
        raise InputError(f"{source.path} has UPFD's {_GRAPH_OF_NODE}, but no {file_name}")
    return _parsed(source, name, parse)


def _authors_file(source: Source, ending: str, parse: Callable[[bytes], Any], length: int) -> Any:
    """The content of the pol_ or gos_ file that has this many entries, or None without a file."""
    names = source.named(f"pol_{ending}", f"gos_{ending}")
    contents = {name: _parsed(source, name, parse) for name in names}
    fitting = [name for name in names if len(contents[name]) == length]
    if len(fitting) > 1:
        raise two_datasets(source.path, *fitting[:2])
    if names and not fitting:
        raise InputError(
            f"{source.path}: {names[0]} has {len(contents[names[0]]):,} entries, not {length:,}; "
            "PolitiFact's files begin with pol_, and GossipCop's with gos_"
        )
    return contents[fitting[0]] if fitting else None


def _whole_numbers(data: bytes, below: float = np.inf) -> Integers:
    values = np.load(io.BytesIO(data), allow_pickle=False).ravel()
    if not (is_valid := (values >= 0) & (values < below) & (values == values.round())).all():
        raise ValueError(f"it holds {values[~is_valid][0]}, which is out of range")
    return values.astype(np.int64)


def _graph_numbers(data: bytes) -> Integers:
    graphs = _whole_numbers(data)
    if len(np.unique(graphs)) != graphs.max() + 1:
        raise ValueError("graphs must be numbered from 0, without gaps")
    return graphs


def _labels(data: bytes, count: int) -> Integers:
    labels = _whole_numbers(data, len(_CLASSES))
    if len(labels) != count:
        raise ValueError(f"it has {len(labels):,} labels for {count:,} graphs")
    return labels


def _parents(data: bytes, graphs: Integers) -> Integers:
    edges = np.empty((0, 2), np.int64)
    if data.strip():
        edges = np.loadtxt(io.BytesIO(data), np.int64, delimiter=",", ndmin=2, encoding="utf-8-sig")
    parent, child = edges.T
    if ((edges < 0) | (edges >= len(graphs))).any():
        raise ValueError(f"its node numbers must be from 0 to {len(graphs) - 1:,}")
    parents = np.full(len(graphs), NO_PARENT)
    parents[child] = parent
    articles = np.unique(graphs, return_index=True)[1]
    for cause, is_wrong in {
        "joins two graphs": graphs[parent] != graphs[child],
        "gives a node a second parent": parents[child] != parent,
        "gives an article a parent": np.isin(child, articles),
    }.items():
        if is_wrong.any():
            raise ValueError(f"the edge {parent[is_wrong][0]}, {child[is_wrong][0]} {cause}")
    if (unlinked := (parents == NO_PARENT).sum() - len(articles)) > 0:
        raise ValueError(f"{unlinked:,} nodes are in no edge; the file may be incomplete")
    return parents


class _PlainUnpickler(pickle.Unpickler):
    """A pickle runs code only through the globals that it names."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}; only plain dicts are read")


def _node_mapping(data: bytes) -> list[Any]:
    mapping = _PlainUnpickler(io.BytesIO(data)).load()
    if not isinstance(mapping, dict) or mapping.keys() != set(range(len(mapping))):
        raise ValueError("expected a dict with an entry for each node number")
    return [mapping[node] for node in range(len(mapping))]


def _seconds(source: Source, times: list[Any]) -> Any:
    try:
        return np.array([time or None for time in times], np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source.path}: UPFD's times must be Unix seconds ({error})") from None


def _matrix(data: bytes, size: int) -> Any:
    from scipy.sparse import load_npz

    matrix = load_npz(io.BytesIO(data))
    if matrix.format in ("csr", "csc"):
        # SciPy would write outside the array for an index that is out of range.
        matrix.check_format()
    if matrix.shape[0] != size:
        raise ValueError(f"it has {matrix.shape[0]:,} rows for {size:,} nodes")
    if (needed := 4 * size * matrix.shape[1]) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to {needed:,} bytes; the limit is {MAX_UNPACKED_BYTES:,}")
    # astype would copy the indices too, and GossipCop's take a gigabyte.
    matrix.data = matrix.data.astype(np.float32)
    return matrix.toarray()


def _cascade_ids(names: list[str] | None, count: int, repairs: Counter[str]) -> list[str]:
    if names is None:
        return [str(graph) for graph in range(count)]
    copies = Counter(names)
    repairs["articles with two graphs, both kept"] += sum(n > 1 for n in copies.values())
    return [name if copies[name] == 1 else f"{name}/{graph}" for graph, name in enumerate(names)]


def _parts(source: Source, count: int) -> list[str]:
    parts = [""] * count
    for part, file_name in _PART_FILES.items():
        if (name := source.only(file_name)) is not None:
            for graph in _parsed(source, name, lambda data: _whole_numbers(data, count)):
                if parts[graph] not in ("", part):
                    raise InputError(f"{name}: graph {graph} is in the {parts[graph]} part too")
                parts[graph] = part
    return parts
