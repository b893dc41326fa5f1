"""The usual names of the columns in users' tables, and the extra columns that become features."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from ...errors import InputError, require_choice
from .. import tables
from ..tables.header import Layout, spelling

if TYPE_CHECKING:
    import pyarrow as pa

    from ..cascade import Floats
    from ..ids import Mask
    from ..reading import Reading

USUAL_NAMES = {
    "post": ("post_id", "tweet_id", "tid", "status_id", "message_id", "comment_id", "mid"),
    "parent": (
        *("parent_id", "parent_post", "parent_post_id", "parent_tweet_id", "parent_tid"),
        *("reply_to", "reply_to_id", "in_reply_to", "in_reply_to_id", "in_reply_to_tweet_id"),
        *("in_reply_to_status_id", "retweet_of", "retweeted_status_id"),
    ),
    "time": ("timestamp", "created_at"),
    "date": (),
    "account": ("account_id", "user", "user_id"),
    "cascade": ("cascade_id",),
    "friends": (
        *("friends_count", "friend_count", "following", "following_count", "followees"),
        *("user_friends", "user_friends_count", "user_following", "user_followees"),
    ),
    "followers": ("followers_count", "follower_count", "user_followers", "user_followers_count"),
    "label": ("class",),
    "group": ("group_id", "event", "event_id"),
    "part": ("split",),
}
VAGUE_NAMES = {
    "post": ("id_str", "id", "tweet"),
    "time": (
        *("tweet_time", "post_time", "tweet_date", "datetime", "date_time", "created"),
        *("posted_at", "created_time", "date", "created_date", "post_date"),
    ),
    "account": ("author_id", "uid", "author", "screen_name", "username", "user_name"),
    "cascade": ("thread_id", "thread", "conversation_id"),
    "label": ("veracity",),
    "group": ("rumor_id", "rumour_id"),
}
"""In order of preference, for a table that has none of the usual names."""
ABOUT_CASCADES = ("label", "group", "part")
# In a table with a row per cascade, each may go by its source's id.
_SOURCE_IDS = ("id", "source_tweet_id", "tweet_id", "tweet", "post", "post_id", "link_id")
# Reddit's name for every author who has left. As one account, it would join unrelated cascades.
_DELETED_ACCOUNT = "[deleted]"


def usual(*names: str) -> dict[str, tuple[str, ...]]:
    return {name: USUAL_NAMES[name] for name in names}


def cascade_names(reading: Reading | None, vague: Sequence[str] = _SOURCE_IDS) -> tuple[str, ...]:
    """The vague names of `cascade` in a second table, which may use the user's own or ours."""
    chosen = reading.columns.get("cascade", "") if reading else ""
    return (spelling(chosen), *VAGUE_NAMES["cascade"], *vague)


def user_layout(
    reading: Reading,
    required: Collection[str],
    optional: Collection[str],
    elsewhere: Collection[str] = (),
    **vague: tuple[str, ...],
) -> Layout:
    """The user's own names for the columns `elsewhere` are meant for another table."""
    for name in reading.columns:
        require_choice("name on the left of --columns", name, tuple(USUAL_NAMES))
    if "time" in required and "date" in reading.columns:
        # Unless it is named, a second half of the time is found by what it holds.
        optional = (*optional, "date")
    names = {*required, *optional}.difference(elsewhere)
    return Layout(
        usual(*required),
        usual(*optional),
        VAGUE_NAMES | vague,
        {name: heading for name, heading in reading.columns.items() if name in names},
        remedy="; say which column it is with --columns {name}=HEADING",
    )


def profile_counts(table: tables.Table) -> dict[str, Floats]:
    """Friends and followers, as far as the table has them. A blank one is NaN."""
    names = [name for name in ("friends", "followers") if name in table]
    return {name: tables.counts(table[name], optional=True) for name in names}


def _asked(table: tables.Table, reading: Reading) -> dict[str, str]:
    """The heading of each feature that was asked for and is among the table's extra columns."""
    by_spelling = {spelling(heading): heading for heading in table.others}
    found = {
        name: name if name in table.others else by_spelling.get(spelling(name))
        for name in reading.features
    }
    return {name: heading for name, heading in found.items() if heading}


def features(table: tables.Table, reading: Reading) -> dict[str, Floats]:
    asked = _asked(table, reading).items()
    return {name: tables.feature(table.other(heading)) for name, heading in asked}


def left_over(reading: Reading, *read: tables.Table | None) -> dict[str, Any]:
    """The extra columns that were not asked for, as fields of `Dataset`: those of numbers are
    features left, and the others are unread."""
    offered: set[str] = set()
    unread: set[str] = set()
    for table in filter(None, read):
        for ours, place in table.places.items():
            if (name := table.headings[place]) in reading.features:
                raise InputError(
                    f"{table.name}: {name} is read as the {ours} column; "
                    f"to read it as a feature instead, add --columns {ours}="
                )
        asked = _asked(table, reading)
        if twice := sorted(offered & asked.keys()):
            raise InputError(f"more than one table has a column {twice[0]!r}; rename one of them")
        offered.update(asked)
        for name in set(table.others).difference(asked.values()):
            (offered if tables.holds_numbers(table, name) else unread).add(name)
    return {"features_left": reading.features_left(offered), "unread": tuple(sorted(unread))}


def accounts(column: tables.Column, *, optional: bool = False) -> tuple[pa.Array, Mask]:
    """The ids, and which of them stand for an author who has left."""
    import pyarrow.compute as pc

    names = tables.ids(column, optional=optional)
    tables.refuse_rounded(column, names)
    return names, pc.equal(names, _DELETED_ACCOUNT).to_numpy(zero_copy_only=False)
