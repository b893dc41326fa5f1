"""A user's own table with a row per post, as a file or a data frame."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import InputError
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

_ROWS_SAMPLED = 10_000
# Reddit's name for every author who has left. As one account, it would join unrelated cascades.
_DELETED_ACCOUNT = "[deleted]"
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
    others = set(tables.find(source)).difference(tables.find(source, "labels"))
    return tables.only(source, "posts") or (others.pop() if len(others) == 1 else None)


def _layout(reading: Reading, labels: tables.Table | None = None) -> tables.Layout:
    elsewhere = [name for name in columns.ABOUT_CASCADES if labels and name in labels]
    return columns.user_layout(reading, _REQUIRED, _OPTIONAL, elsewhere)


def _build(
    table: tables.Table, reading: Reading, labels: tables.Table | None = None, name: str = ""
) -> Dataset:
    from ..posts import Posts, build_from_posts

    repairs: Counter[str] = Counter()
    left = columns.features_left(reading, table, labels)
    post, parent = tables.ids(table["post"]), tables.ids(table["parent"], optional=True)
    cascade = tables.ids(table["cascade"]) if "cascade" in table else None
    account = _accounts(table["account"]) if "account" in table else None
    _require_links(table, post, parent)
    time = table["time"]
    is_article = _is_article(table, tables.is_missing(time), post, parent)
    seconds, dated = _times(time, is_article, cascade, reading)
    counts, per_node = columns.profile_counts(table), columns.features(table, reading)
    per_cascade = {
        heading: per_node.pop(heading)
        for heading in list(per_node)
        if spelling(heading).startswith("cascade_")
    }
    about = {"label": _labels(table["label"], post, parent, cascade)} if "label" in table else {}
    about |= {name: values_of(table, name) for name in ("group", "part") if name in table}
    if labels:
        rows, keys = tables.distinct(post if cascade is None else cascade)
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
    return build_from_posts(name or table.name, posts, repairs, features_left=left)


def _accounts(column: tables.Column) -> pa.Array:
    import pyarrow.compute as pc

    accounts = tables.ids(column, optional=True)
    is_deleted = pc.equal(accounts, _DELETED_ACCOUNT)
    return pc.if_else(is_deleted, "", accounts) if pc.any(is_deleted).as_py() else accounts


def _labels(
    column: tables.Column, posts: pa.Array, parents: pa.Array, cascades: pa.Array | None
) -> pa.Array:
    """A word like R's NA could name a class. It is a gap where the table shows that it does not:
    it stands in a cascade that has another label, or nothing has a label."""
    import pyarrow.compute as pc

    if not column.is_text:
        return tables.labels(column)
    text, is_missing = column.text(), tables.is_missing(column)
    is_word = is_missing & pc.not_equal(text, "").to_numpy(zero_copy_only=False)
    if not is_word.any():
        return tables.labels(column)
    if cascades is None:
        has_label = tables.positions(parents, posts.filter(~is_missing)) >= 0
    else:
        has_label = tables.positions(cascades, cascades.filter(~is_missing)) >= 0
    gaps = text.filter(is_word & (has_label | is_missing.all())).unique()
    is_gap = tables.positions(text, gaps) >= 0
    column.refuse(is_word & ~is_gap, tables.MAY_BE_MISSING)
    return tables.labels(replace(column, cells=pc.if_else(is_gap, "", text)))


def _is_source(posts: pa.Array, parents: pa.Array) -> Mask:
    from ..ids import has_parent

    return ~has_parent(posts, parents)


def _require_links(table: tables.Table, posts: pa.Array, parents: pa.Array) -> None:
    """Beside sources, parents that are all missing show that a column holds something else."""
    for rows in _ROWS_SAMPLED, len(posts):
        if (tables.positions(parents[:rows], posts[:rows]) >= 0).any():
            return
    if (is_source := _is_source(posts, parents)).any():
        table["parent"].refuse(
            ~is_source,
            "neither {name} {cell} nor any other is among the ids of the posts; "
            "name the two columns of ids with --columns post=NAME,parent=NAME",
        )


def _is_article(table: tables.Table, is_untimed: Mask, posts: pa.Array, parents: pa.Array) -> Mask:
    """Sources that others answer, and that have neither a time nor an account of their own."""
    if not is_untimed.any():
        return is_untimed
    is_source = _is_source(posts, parents)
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
