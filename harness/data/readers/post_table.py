"""A user's own table with a row per post, as a file or a data frame."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError, some
from .. import tables
from ..reading import Reading
from ..source import Source
from ..tables.header import spelling
from . import columns
from .labels import about_cascades, read_labels_table, values_of

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from ..cascade import Floats
    from ..dataset import Dataset
    from ..ids import Mask

FORMAT = "a table of posts"

_NUMBERED_POSTS = r"posts[-_ ]*\(?\d+\)?"
"""Beside posts.csv, a posts2.csv may hold the other half, so it is no stray file."""
_REQUIRED = ("post", "parent", "time")
_OPTIONAL = ("account", "cascade", "friends", "followers", *columns.ABOUT_CASCADES)


def recognises(source: Source) -> bool:
    """Any lone table might be one, so this is for what no other reader takes."""
    return is_table(source) or bool(_inside(source))


def read(source: Source, reading: Reading) -> Dataset:
    if is_table(source):
        return _build(tables.read_path(source.path, _layout(reading)), reading)
    labels = read_labels_table(source, reading)
    layout = _layout(reading, labels)
    table = tables.read_from(source, _inside(source) or "", layout)
    return _build(table, reading, labels, str(source.path))


def read_frame(frame: pd.DataFrame, reading: Reading) -> Dataset:
    return _build(tables.read_frame("the data frame", frame, _layout(reading)), reading)


def holds_posts(path: Path) -> bool:
    """Whether this table has the columns of posts."""
    try:
        tables.read_path(path, _layout(Reading()))
    except InputError:
        return False
    return True


def is_table(source: Source) -> bool:
    """Whether the path is the table itself: a file that is no archive, or a folder of parts."""
    if source.path.name.lower().endswith(tables.SUFFIXES):
        return True
    return tables.holds_parts(source) or (source.path.is_file() and not source.sizes)


def _inside(source: Source) -> str | None:
    """The table called posts, or else the only one besides the labels."""
    others = set(tables.find(source)).difference(tables.find(source, "labels?"))
    posts = tables.only(source, "posts")
    if posts and (parts := tables.find(source, _NUMBERED_POSTS)):
        raise InputError(
            f"{source.path} holds {posts} and {some(parts)}; "
            "join them in one table, or move away what is no part of the data"
        )
    return posts or (others.pop() if len(others) == 1 else None)


def _layout(reading: Reading, labels: tables.Table | None = None) -> tables.Layout:
    elsewhere = [name for name in columns.ABOUT_CASCADES if labels and name in labels]
    return columns.user_layout(reading, _REQUIRED, _OPTIONAL, elsewhere)


def _build(
    table: tables.Table, reading: Reading, labels: tables.Table | None = None, name: str = ""
) -> Dataset:
    from ..posts import Posts, build_from_posts
    from . import post_ids, reddit

    repairs: Counter[str] = Counter()
    table = tables.with_whole_times(table, may_search="date" not in reading.columns)
    table, labels = reddit.in_plain_terms(table, labels, reading)
    left_over = columns.left_over(reading, table, labels)
    post, parent, cascade = post_ids.read(table, reading)
    account = _accounts(table["account"]) if "account" in table else None
    time = table["time"]
    is_article = _is_article(table, tables.is_missing(time), post, parent)
    seconds, dated = _times(time, is_article, cascade, reading)
    counts, per_node = columns.profile_counts(table), columns.features(table, reading)
    per_cascade = {
        heading: per_node.pop(heading)
        for heading in list(per_node)
        if spelling(heading).startswith("cascade_")
    }
    kin = (post, parent) if cascade is None else (cascade, cascade)
    about = {
        name: values_of(table, name, *kin, repairs)
        for name in columns.ABOUT_CASCADES
        if name in table
    }
    if labels:
        rows, keys = tables.distinct(
            _label_keys(labels, post, parent) if cascade is None else cascade
        )
        beside, features = about_cascades(labels, keys, reading, repairs)
        per_cascade |= {heading: values[rows] for heading, values in features.items()}
        for column, values in beside.items():
            about[column] = _merged(table, column, about.get(column), values.take(rows))
    posts = Posts(
        post,
        parent,
        seconds,
        account,
        cascade,
        counts.get("friends"),
        counts.get("followers"),
        per_node,
        per_cascade,
        about.get("label"),
        about.get("group"),
        about.get("part"),
        dated,
        table.locate,
    )
    return build_from_posts(name or table.name, posts, repairs, **left_over)


def _accounts(column: tables.Column) -> pa.Array:
    import pyarrow.compute as pc

    accounts, is_deleted = columns.accounts(column, optional=True)
    return pc.if_else(is_deleted, "", accounts) if is_deleted.any() else accounts


def _label_keys(labels: tables.Table, posts: pa.Array, parents: pa.Array) -> pa.Array:
    """The id under which each post finds its label: its own, or that of a source that is gone."""
    import pyarrow.compute as pc

    from ..ids import has_parent

    labelled = tables.ids(labels["cascade"])
    gone = labelled.filter(tables.positions(labelled, posts) < 0)
    is_orphan = (tables.positions(parents, gone) >= 0) & has_parent(posts, parents)
    return pc.if_else(is_orphan, parents, posts)


def _is_article(table: tables.Table, is_untimed: Mask, posts: pa.Array, parents: pa.Array) -> Mask:
    """Sources that others answer, and that have neither a time nor an account of their own."""
    from ..ids import has_parent

    if not is_untimed.any():
        return is_untimed
    is_source = ~has_parent(posts, parents)
    if "account" in table:
        is_source = is_source & tables.is_missing(table["account"])
    elif not is_untimed[is_source].all():
        return np.zeros(len(posts), bool)
    return is_untimed & is_source & (tables.positions(posts, parents) >= 0)


def _times(
    column: tables.Column, is_article: Mask, cascades: pa.Array | None, reading: Reading
) -> tuple[Floats, bool]:
    """Seconds, which are NaN for an article, and whether they count from 1970."""
    rows = np.flatnonzero(~is_article)
    times = tables.times(column.part(rows), reading.dates)
    times.require_one_clock(cascades.take(rows) if cascades and is_article.any() else cascades)
    seconds = np.full(len(is_article), np.nan)
    seconds[rows] = times.seconds
    return seconds, bool(times.absolute.all())


def _merged(table: tables.Table, name: str, own: pa.Array | None, beside: pa.Array) -> pa.Array:
    """What the posts say of their cascade, and what the labels table says."""
    import pyarrow.compute as pc

    if own is None:
        return beside
    merged = pc.if_else(pc.equal(beside, ""), own, beside)
    differs = pc.and_(pc.not_equal(own, ""), pc.not_equal(own, merged))
    table[name].refuse(differs, "{name} is {cell!r} here, but another in the labels table")
    return merged
