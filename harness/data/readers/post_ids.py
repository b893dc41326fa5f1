"""The ids that tie a table's posts together, refused where they would make the wrong trees."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import ids, tables
from ..reading import Reading
from ..tables.header import spelling
from ..tables.names import DIGITS_KEPT
from ..tables.table import as_mask, only_bytes

_ROWS_SAMPLED = 10_000
_WORDS_FOR_NO_PARENT = (
    r"(?i)[^\pL\pN]+|-9+|root|source|false|no|none|nil|null|n/?a|nan"
    r"|undefined|unknown|\[?deleted\]?"
)


def read(table: tables.Table, reading: Reading) -> tuple[pa.Array, pa.Array, pa.Array | None]:
    """Each row's post, parent and, if the table has that column, cascade."""
    posts, parents = tables.ids(table["post"]), tables.ids(table["parent"], optional=True)
    tables.refuse_rounded(table["post"], posts)
    _refuse_float_parents(table["parent"], posts, parents)
    _require_links(table["parent"], posts, parents)
    if "cascade" not in table:
        _refuse_words_for_no_parent(table["parent"], posts, parents)
        return posts, parents, None
    cascades = tables.ids(table["cascade"])
    if "cascade" not in reading.columns and spelling(table["cascade"].name) == "conversation_id":
        _refuse_lone_retweets(table["cascade"], posts, parents, cascades)
    if _has_long_ids(cascades):
        sources = np.flatnonzero(~ids.has_parent(posts, parents))
        tables.refuse_rounded(table["cascade"].part(sources), cascades.take(sources))
    return posts, parents, cascades


def _refuse_words_for_no_parent(column: tables.Column, posts: pa.Array, parents: pa.Array) -> None:
    """Taken for a missing post, such a word would make one cascade of all that have it."""
    if only_bytes(parents, "0", "9"):
        return
    if (is_word := tables.matches(parents, _WORDS_FOR_NO_PARENT)).any():
        column.refuse(is_word & (tables.positions(parents, posts) < 0), tables.MAY_BE_MISSING)


def _refuse_lone_retweets(
    column: tables.Column, posts: pa.Array, parents: pa.Array, conversations: pa.Array
) -> None:
    """Twitter's API begins a new conversation with each retweet or quote."""
    rows = np.flatnonzero(as_mask(pc.equal(conversations, posts)) & ids.has_parent(posts, parents))
    if len(rows):
        parent_rows = tables.positions(parents.take(rows), posts)
        is_apart = pc.not_equal(tables.take(conversations, parent_rows), conversations.take(rows))
        column.part(rows).refuse(
            as_mask(is_apart) & (parent_rows >= 0),
            "{name} {cell} parts this post from its parent, as Twitter's does every retweet; "
            "follow the parents with --columns cascade=, or keep it with --columns cascade={name}",
        )


def _require_links(column: tables.Column, posts: pa.Array, parents: pa.Array) -> None:
    """Beside sources, parents that are all missing show that a column holds something else."""
    for rows in _ROWS_SAMPLED, len(posts):
        if (tables.positions(parents[:rows], posts[:rows]) >= 0).any():
            return
    if not (has_parent := ids.has_parent(posts, parents)).all():
        column.refuse(
            has_parent,
            "neither {name} {cell} nor any other is among the ids of the posts; "
            "name the two columns of ids with --columns post=NAME,parent=NAME",
        )


def _refuse_float_parents(column: tables.Column, posts: pa.Array, parents: pa.Array) -> None:
    """pandas reads a column with gaps as floats, and making them integers again hides the loss.

    Many tweet ids survive that, so only some posts would lose their parents.
    """

    def as_floats_hold(numbers: np.ndarray) -> np.ndarray:
        return numbers.astype(np.float64).astype(np.int64)

    if not _has_long_ids(parents):
        return
    for rows in _ROWS_SAMPLED, len(posts):
        own, named = ids.post_columns(ids.as_array(posts[:rows]), ids.as_array(parents[:rows]))
        if (as_floats_hold(named) != named).any():
            return
    column.refuse(
        np.isin(named, as_floats_hold(own)) & ~np.isin(named, own),
        "{name} {cell} is a post's id that was rounded as a float, and its digits are lost; "
        "read and store the column as text",
    )


def _has_long_ids(names: pa.Array) -> bool:
    return bool(pc.any(pc.greater(pc.binary_length(names), DIGITS_KEPT)).as_py())
