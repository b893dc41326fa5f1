"""Twitter15 and Twitter16: `label.txt`, and a file of parent-to-child lines per cascade."""

import re
from collections import Counter
from pathlib import PurePosixPath

import numpy as np

from ...errors import InputError
from .. import tables
from ..accounts import account_numbers
from ..cascade import Cascade, Integers, build_cascade
from ..dataset import Dataset, build_dataset
from ..limits import MAX_CASCADE_FILE_BYTES
from ..reading import Reading
from ..source import Source, two_datasets
from . import columns
from .labels import collect_labels, labels_file

FORMAT = "Twitter15/16 trees"

_TREE_FILE = re.compile(r"(?:^|/)tree/[^/]*\d\.txt$", re.IGNORECASE)
_NODE = re.compile(r"^\[(\w+),(\w+),(-?\d{1,12}(?:\.\d+)?(?:e-\d+)?)\]$", re.ASCII | re.MULTILINE)
_BEGINS_DATA = re.compile(r"\[|\d{5}.*->")
# Since November 2010, a tweet's id is its milliseconds after this epoch and 22 further bits.
TWITTER_EPOCH_MS = 1_288_834_974_657
_TIMED_ID = re.compile(r"[0-9]{12,19}")
_DECORATION = str.maketrans("", "", "'\" \t")
_PUBLISHED_LABELS = re.compile(rb"(?:(?:true|false|unverified|non-rumor):[0-9]+\n)+")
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
    if name := source.only("label.txt") or labels_file(source):
        labels = _read_labels(source, name, list(cascades), repairs)
    tweets = {key: int(key) for key in cascades if _TIMED_ID.fullmatch(key)}
    starts = {key: ((tweet >> 22) + TWITTER_EPOCH_MS) / 1000 for key, tweet in tweets.items()}
    return build_dataset(str(source.path), cascades, labels, repairs, starts=starts)


def _read_labels(
    source: Source, name: str, known: list[str], repairs: Counter[str]
) -> dict[str, str]:
    # For a file exactly as published, the table reader would take longer to import than to run.
    if name.endswith(".txt") and _PUBLISHED_LABELS.fullmatch(data := source.read(name)):
        rows = [line.split(":") for line in data.decode().split()]
        labels = {key: label for label, key in rows}
        if len(labels) == len(rows) and labels.keys() <= set(known):
            return labels
    return collect_labels(tables.read_from(source, name, _LABELS), known, repairs)


def _read_tree(name: str, data: bytes, repairs: Counter[str]) -> Cascade:
    posts, edges, root = _parse(name, tables.decode(name, data), repairs)
    # Sorting settles the order of an account that posted twice at one time.
    nodes = sorted(set(posts))
    place = dict(zip(nodes, range(len(nodes)), strict=True))
    accounts, _, minutes = zip(*nodes, strict=True)
    cascade = build_cascade(
        name,
        account_numbers(accounts),
        np.array(minutes) * 60,
        np.array([place[post] for post in posts])[edges],
        repairs=repairs,
        author=place[root],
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


def _parse(name: str, text: str, repairs: Counter[str]) -> tuple[list[Node], Integers, Node]:
    """The node of each distinct spelling, (child, parent) places among those, and the root."""
    lines = text.translate(_DECORATION).splitlines()
    start = next((n for n, line in enumerate(lines) if _BEGINS_DATA.search(line)), len(lines))
    numbers = [n for n in range(start, len(lines)) if lines[n]]
    pairs = [lines[n].partition("->") for n in numbers]
    roots = [row for row, pair in enumerate(pairs) if pair[0][:6].upper() == "[ROOT,"]
    parents, children = [pair[0] for pair in pairs], [pair[2] for pair in pairs]
    for row in roots:
        parents[row] = children[row]
    place = {spelling: n for n, spelling in enumerate(dict.fromkeys(children + parents))}
    fields = _NODE.findall("\n".join(place))
    if len(fields) < len(place):
        ends = zip(numbers, parents, children, strict=True)
        line = next(n for n, a, b in ends if not (_NODE.match(a) and _NODE.match(b)))
        raise InputError(
            f"{name}, line {line + 1}: expected "
            "['account', 'tweet', 'minutes']->['account', 'tweet', 'minutes']"
        )
    if not roots:
        raise InputError(f"{name}: no ROOT line, so the source tweet is unknown")
    posts = [(account, tweet, float(minutes)) for account, tweet, minutes in fields]
    root = posts[place[children[roots[0]]]]
    for row in roots:
        if posts[place[children[row]]] != root:
            raise InputError(
                f"{name}, line {numbers[row] + 1}: a second ROOT line, naming another tweet"
            )
    repairs["trees whose ROOT line is not first"] += roots[0] > 0
    repairs["repeated edges merged"] += len(roots) - 1
    edges = np.array([list(map(place.__getitem__, ends)) for ends in (children, parents)]).T
    return posts, np.delete(edges, roots, axis=0), root
