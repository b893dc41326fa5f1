"""Twitter15 and Twitter16: `label.txt`, and a file of parent-to-child lines per cascade."""

import re
from collections import Counter
from pathlib import PurePosixPath

import numpy as np

from ...errors import InputError
from .. import tables
from ..accounts import account_numbers
from ..cascade import Cascade, build_cascade
from ..dataset import Dataset, build_dataset
from ..limits import MAX_CASCADE_FILE_BYTES, require_within_limits
from ..reading import Reading
from ..source import Source, two_datasets
from . import columns
from .labels import collect_labels

FORMAT = "Twitter15/16 trees"

_TREE_FILE = re.compile(r"(?:^|/)tree/[^/]*\d\.txt$", re.IGNORECASE)
_NODE = re.compile(r"\[(\w+),(\w+),(-?\d{1,12}(?:\.\d+)?(?:e-\d+)?)\]", re.ASCII)
# Since November 2010, a tweet's id is its milliseconds after this epoch and 22 further bits.
TWITTER_EPOCH_MS = 1_288_834_974_657
_TIMED_ID = re.compile(r"[0-9]{12,19}")
_DECORATION = str.maketrans("", "", "'\" \t")
_LABELS = tables.Layout(
    columns.usual("label", "cascade"),
    vague={"cascade": columns.cascade_names(None)},
    unnamed=lambda cells: ["label", "cascade"],
    separators=":,;\t ",
)

Node = tuple[str, str, float]


def recognises(source: Source) -> bool:
    return any(map(_TREE_FILE.search, source.sizes))


def read(source: Source, reading: Reading) -> Dataset:
    trees = sorted(filter(_TREE_FILE.search, source.sizes))
    homes = sorted({name.rpartition("/")[0] for name in trees})
    if len(homes) > 1:
        raise two_datasets(source.path, homes[0], homes[1])
    repairs: Counter[str] = Counter()
    cascades = {
        PurePosixPath(name).stem: _read_tree(
            name, source.read(name, MAX_CASCADE_FILE_BYTES), repairs
        )
        for name in trees
    }
    labels = {}
    if name := source.only("label.txt"):
        table = tables.read_bytes(name, source.read(name), _LABELS)
        labels = collect_labels(table, list(cascades), repairs)
    tweets = {key: int(key) for key in cascades if _TIMED_ID.fullmatch(key)}
    starts = {key: ((tweet >> 22) + TWITTER_EPOCH_MS) / 1000 for key, tweet in tweets.items()}
    return build_dataset(str(source.path), cascades, labels, repairs, starts=starts)


def _read_tree(name: str, data: bytes, repairs: Counter[str]) -> Cascade:
    nodes, edges, root = _parse(name, tables.decode(name, data), repairs)
    # Sorting settles the order of an account that posted twice at one time.
    ordered = sorted(nodes.keys())
    place = np.argsort([nodes[node] for node in ordered])
    cascade = build_cascade(
        name,
        account_numbers(account for account, _, _ in ordered),
        np.array([minutes * 60 for _, _, minutes in ordered]),
        place[np.array(edges, np.int64)],
        repairs=repairs,
        author=int(place[nodes[root]]),
    )
    child, parent = cascade.follows.T
    repairs["trees whose root is not at time 0, shifted"] += root[2] != 0
    repairs["trees whose root is not the tweet in the file name, kept"] += (
        root[1] != PurePosixPath(name).stem
    )
    repairs["nodes with several parents, kept"] += int((np.bincount(child) > 1).sum())
    repairs["children earlier than their parent, left to pruning"] += int(
        (cascade.times[child] < cascade.times[parent]).sum()
    )
    return cascade


def _parse(
    name: str, text: str, repairs: Counter[str]
) -> tuple[dict[Node, int], list[tuple[int, int]], Node]:
    """Nodes with their numbers, (child, parent) edges, and the root."""
    nodes: dict[Node, int] = {}
    spellings: dict[str, int] = {}
    edges: list[tuple[int, int]] = []
    root: int | None = None

    def number(spelling: str, line: int) -> int:
        if spelling not in spellings:
            if not (match := _NODE.fullmatch(spelling)):
                raise InputError(
                    f"{name}, line {line}: expected "
                    "['account', 'tweet', 'minutes']->['account', 'tweet', 'minutes']"
                )
            node = match[1], match[2], float(match[3])
            spellings[spelling] = nodes.setdefault(node, len(nodes))
            require_within_limits(name, nodes=len(nodes))
        return spellings[spelling]

    for line, content in enumerate(text.translate(_DECORATION).splitlines(), 1):
        is_title = not nodes and "[" not in content and not re.search(r"\d{5}.*->", content)
        if not content or is_title:
            continue
        parent, _, child = content.partition("->")
        if not parent.upper().startswith("[ROOT,"):
            edges.append((number(child, line), number(parent, line)))
        elif root is None:
            root = number(child, line)
            repairs["trees whose ROOT line is not first"] += bool(edges)
        elif root == number(child, line):
            repairs["repeated edges merged"] += 1
        else:
            raise InputError(f"{name}, line {line}: a second ROOT line, naming another tweet")
    if root is None:
        raise InputError(f"{name}: no ROOT line, so the source tweet is unknown")
    return nodes, edges, list(nodes)[root]
