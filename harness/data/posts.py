"""The one builder of cascades from a table of posts. It works on whole columns."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from . import forest, ids
from .accounts import account_numbers, scramble
from .cascade import NO_FEATURES, Cascade, Features, Floats, Integers, tidied
from .dataset import Dataset, build_dataset
from .ids import Ids, Mask
from .limits import require_within_limits
from .linking import Trees, link
from .untimed import NO_TIMES

_LARGEST_TIME = 1e18


@dataclass(frozen=True)
class Posts:
    """Columns of equal length, with a row per post in any order. NaN is a missing number."""

    post: Ids
    parent: Ids
    """Missing for a source."""
    time: Floats | None
    """Seconds, or None if the data has no times. A source without one is an article, and gets
    that of its first post. Any other post without one gets its parent's."""
    account: Ids | None = None
    cascade: Ids | None = None
    """Without it, parents tell the cascades apart, and each has its source's id."""
    friends: Floats | None = None
    followers: Floats | None = None
    node_features: Features = field(default_factory=dict)
    cascade_features: Features = field(default_factory=dict)
    """Of these, each cascade takes the row of its source."""
    label: Ids | None = None
    event: Ids | None = None
    part: Ids | None = None
    """These three may be given in any of a cascade's rows, which must agree."""
    dated: bool = True
    """Whether `time` is Unix time, and so says when each cascade started."""
    where: Callable[[int], str] = lambda row: f"row {row + 1}"
    """The place of a row for a message, such as "posts.csv, line 7"."""


def build_from_posts(
    name: str, posts: Posts, repairs: Counter[str] | None = None, **details: Any
) -> Dataset:
    """`repairs` are the reader's own, and `details` further fields of `Dataset`."""
    repairs = Counter(repairs)
    post_ids, parent_ids = ids.as_array(posts.post), ids.as_array(posts.parent)
    if not len(post_ids):
        raise InputError(f"{name} holds no posts")
    _require(ids.is_given(post_ids), posts, "the post's id is missing")
    post_numbers, parent_numbers = ids.post_columns(post_ids, parent_ids)
    times = np.zeros(len(post_ids)) if posts.time is None else np.asarray(posts.time, np.float64)
    _require(~(abs(times) > _LARGEST_TIME), posts, "the time is too large")
    accounts, has_account = _accounts(posts)
    codes = None
    if posts.cascade is not None:
        codes, names = ids.codes_and_names(posts.cascade)
        _require(codes >= 0, posts, "the cascade's id is missing")
    counts = [column for column in (posts.friends, posts.followers) if column is not None]
    content = [~has_account, accounts, *counts, *posts.node_features.values()]
    has_parent = ids.has_parent(post_ids, parent_ids)
    trees = link(post_numbers, parent_numbers, has_parent, codes, times, content, repairs)
    if codes is None:
        names = _source_ids(post_ids, parent_ids, trees)
    sizes = np.bincount(trees.cascades)
    require_within_limits(f"{name}, cascade {names[sizes.argmax()]}", nodes=int(sizes.max()))

    delays, starts = _delays(times[trees.rows], trees, repairs)
    post_numbers, has_account = post_numbers[trees.rows], has_account[trees.rows]
    keys = scramble(accounts[trees.rows])
    if not has_account.all():
        lone = _lone_keys(post_numbers, keys * has_account, delays, names, trees)
        keys = np.where(has_account, keys, lone)
    if has_account.any():
        is_unknown = ~has_account & (trees.parents != forest.NO_PARENT)
        repairs["posts without an account, each given its own"] += int(is_unknown.sum())
    order = _node_order(None if posts.time is None else delays, keys, post_numbers, trees)
    cascades = _cascades(posts, trees, order, keys, delays, has_accounts=bool(has_account.any()))

    is_dated = posts.dated and np.nan_to_num(starts).any()
    details.setdefault("has_authors", bool(has_account[trees.sources].any()))
    if posts.time is None:
        details.setdefault("time_fault", "it has no times")
    return build_dataset(
        name,
        dict(zip(names, cascades, strict=True)),
        _per_cascade(posts, "label", trees, names),
        repairs,
        events=_per_cascade(posts, "event", trees, names),
        parts=_per_cascade(posts, "part", trees, names),
        starts=dict(zip(names, starts.tolist(), strict=True)) if is_dated else None,
        # No post is earlier than its parent, so this pruning has nothing left to remove.
        prune="spread",
        **details,
    )


def _require(is_valid: Mask, posts: Posts, cause: str) -> None:
    if not is_valid.all():
        raise InputError(f"{posts.where(int(is_valid.argmin()))}: {cause}")


def _accounts(posts: Posts) -> tuple[Integers, Mask]:
    if posts.account is None:
        return np.zeros(len(posts.post), np.int64), np.zeros(len(posts.post), bool)
    column = ids.as_array(posts.account)
    return ids.account_column(column), ids.is_given(column)


def _source_ids(post_ids: pa.Array, parent_ids: pa.Array, trees: Trees) -> list[str]:
    rows = trees.rows[trees.sources]
    own, missing = (column.take(rows).cast(pa.large_string()) for column in (post_ids, parent_ids))
    return pc.if_else(trees.lacks_source, missing, own).to_pylist()


def _delays(times: Floats, trees: Trees, repairs: Counter[str]) -> tuple[Floats, Floats]:
    """Each post's seconds since its source, and the time of each source."""
    earliest = np.full(len(trees.sources), np.nan)
    np.fmin.at(earliest, trees.cascades, times)
    starts = np.where(np.isnan(times[trees.sources]), earliest, times[trees.sources])
    # Rounding to microseconds makes seconds, minutes and timestamps agree exactly.
    delays = (times - starts[trees.cascades]).round(6) + 0.0
    delays[trees.sources] = 0.0
    is_in_order = (delays >= delays[trees.parents]) | (trees.parents == forest.NO_PARENT)
    settled = delays if is_in_order.all() else forest.along_paths(np.fmax, delays, trees.parents)
    repairs["posts without a time, given their parent's"] += int(np.isnan(delays).sum())
    repairs["posts earlier than their parent, moved to its time"] += int((delays < settled).sum())
    return settled, starts


def _lone_keys(
    posts: Integers, known_keys: Integers, delays: Floats, names: list[str], trees: Trees
) -> Integers:
    """An account key for each post that no other has. `known_keys` is 0 where there is none.

    Many datasets number their posts from 1, so each cascade's first accounts are mixed in.
    """
    known = np.flatnonzero(known_keys)

    def sum_of_keys(positions: Integers) -> Integers:
        sums = np.zeros(len(names), np.int64)
        np.add.at(sums, trees.cascades[positions], known_keys[positions])
        return sums

    soonest = np.full(len(names), np.inf)
    np.minimum.at(soonest, trees.cascades[known], delays[known])
    openers = sum_of_keys(known[delays[known] == soonest[trees.cascades[known]]])
    salts = scramble(scramble(posts[trees.sources]) + openers)
    _, salt_of_cascade, copies = np.unique(salts, return_inverse=True, return_counts=True)
    if (is_shared := copies[salt_of_cascade] > 1).any():
        # The audience goes before the name, so that a cascade collected twice is still its twin.
        audiences = sum_of_keys(known)
        marks = np.where(audiences != 0, audiences, account_numbers(names))
        salts = np.where(is_shared, scramble(salts + marks), salts)
    return scramble(salts[trees.cascades] + posts)


def _node_order(delays: Floats | None, keys: Integers, posts: Integers, trees: Trees) -> Integers:
    """Cascade by cascade: the source, and then by time or, without times, by depth."""
    if delays is None:
        ranks = forest.along_paths(np.add, np.ones(len(keys)), trees.parents)
    else:
        ranks = delays.copy()
    ranks[trees.sources] = -1
    return forest.sorted_rows(trees.cascades, ranks, keys, posts)


def _cascades(
    posts: Posts, trees: Trees, order: Integers, keys: Integers, delays: Floats, has_accounts: bool
) -> list[Cascade]:
    """Each is a slice of arrays that all of them share."""
    ends = np.cumsum(np.bincount(trees.cascades))
    begins = np.r_[0, ends[:-1]]
    node = np.empty(len(order), np.int32)
    node[order] = np.arange(len(order)) - begins[trees.cascades[order]]
    # Row i is node i's link to its parent, so the slices leave out each source's row.
    follows = np.column_stack((node[order], node[trees.parents[order]]))
    edges = np.ascontiguousarray(follows[:, ::-1])
    keys, delays, rows = keys[order], delays[order], trees.rows[order]
    friends, followers = _counts(posts, rows)
    per_node = _gather(posts, posts.node_features, rows)
    per_cascade = _gather(posts, posts.cascade_features, trees.rows[trees.sources])
    for shared in keys, delays, friends, followers, follows, edges:
        # Slices inherit this, which is quicker than marking each.
        if shared is not None:
            shared.setflags(write=False)
    return [
        Cascade(
            keys[begin:end],
            NO_TIMES if posts.time is None else delays[begin:end],
            None if friends is None else friends[begin:end],
            None if followers is None else followers[begin:end],
            follows[begin + 1 : end],
            edges[begin + 1 : end],
            _part_of(per_node, slice(begin, end)),
            _part_of(per_cascade, number),
            has_accounts,
        )
        for number, (begin, end) in enumerate(zip(begins.tolist(), ends.tolist(), strict=True))
    ]


def _part_of(features: Features, rows: slice | int) -> Features:
    return {name: values[rows] for name, values in features.items()} if features else NO_FEATURES


def _counts(posts: Posts, rows: Integers) -> list[Any]:
    """Friends and followers. Where the data has only one of them, the other is all missing."""
    columns = posts.friends, posts.followers
    if all(column is None for column in columns):
        return [None, None]
    blank = np.full(len(posts.post), np.nan)
    return [tidied(np.asarray(blank if c is None else c, np.float64)[rows]) for c in columns]


def _gather(posts: Posts, features: Features, rows: Integers) -> Features:
    gathered = {}
    for name, column in features.items():
        values = np.asarray(column, np.float32 if column.dtype == np.float32 else np.float64)
        is_finite = ~np.isinf(values).reshape(len(values), -1).any(axis=1)
        _require(is_finite, posts, f"the feature {name} is infinite")
        gathered[name] = tidied(values[rows])
    return gathered


def _per_cascade(posts: Posts, column: str, trees: Trees, names: list[str]) -> dict[str, str]:
    """The value that a column has for each cascade that has one."""
    if getattr(posts, column) is None:
        return {}
    codes, values = ids.codes_and_names(getattr(posts, column))
    rows = np.flatnonzero(codes >= 0)
    cascades, codes = trees.cascades[trees.post_of_row[rows]], codes[rows]
    first = np.full(len(names), len(rows))
    np.minimum.at(first, cascades, np.arange(len(rows)))
    agreed = np.r_[codes, -1][first]
    if (disagrees := codes != agreed[cascades]).any():
        at = disagrees.argmax()
        raise InputError(
            f"{posts.where(int(rows[at]))}: cascade {names[cascades[at]]} has the {column} "
            f"{values[codes[at]]!r} here, but {values[agreed[cascades[at]]]!r} in an earlier row"
        )
    return {
        key: values[code] for key, code in zip(names, agreed.tolist(), strict=True) if code >= 0
    }
