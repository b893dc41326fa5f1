"""Weibo's reposts, as in the Chinese rumour dataset of the CED paper."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from .. import ids
from ..cascade import Floats
from ..dataset import Dataset
from ..posts import Posts, build_from_posts
from ..reading import Reading
from ..source import Source, two_datasets
from .corpus_files import cascade_ids, json_file, twitter_time

FORMAT = "Weibo CED's reposts"

_ORIGINAL = re.compile(r"/original-microblog/(?P<stem>[^/]+)\.json$", re.IGNORECASE)
_REPOSTS = re.compile(
    r"/(?P<folder>(?P<non>non-)?rumor-repost)/(?P<stem>[^/]+)\.json$", re.IGNORECASE
)
_FILE_STEM = re.compile(r"[^_]*_([^_]+)_(.*)")
# Only sources have a profile, and all that lack one are rumours. So there are no profile counts,
# and asking for one of these features leaves those cascades out.
_FEATURES = {f"author_{name}": name for name in ("followers", "friends", "messages", "verified")}
_BEIJING = 8 * 3600
# Weibo leaves out the current year. The ids of such reposts date them to that of the collection.
_YEARLESS, _WITH_YEAR = r"^(\d+)月(\d+)日 *(\d+:\d+)$", r"2016-\1-\2 \3:00"
_MOST_UNREADABLE = 0.01


def recognises(source: Source) -> bool:
    return any(source.matching(_REPOSTS))


def read(source: Source, reading: Reading) -> Dataset:
    features_left = reading.features_left(_FEATURES)
    repairs: Counter[str] = Counter()
    originals = _originals(source)
    listed = dict(sorted(source.matching(_REPOSTS)))
    files = {name: hit for name, hit in listed.items() if hit["stem"] in originals}
    unlisted = originals.keys() - {hit["stem"] for hit in files.values()}
    repairs["lists of reposts without their source, left out"] = len(listed) - len(files)
    repairs["sources without a list of reposts, left out"] = len(unlisted)
    places = [(name, hit["folder"], hit["stem"]) for name, hit in files.items()]
    heads, tables = [], []
    for key, (name, hit) in zip(cascade_ids(source, places, repairs), files.items(), strict=True):
        start, profile = _original(source, originals[hit["stem"]], reading.features)
        if np.isnan(profile).any():
            repairs["cascades without the author's profile, left out"] += 1
            continue
        heads.append((name, key, "non-rumour" if hit["non"] else "rumour", start, profile))
        tables.append(_reposts(source, name, hit["stem"]))
    if not heads:
        raise InputError(f"{source.path}: no cascade has a usable source in original-microblog")
    names, keys, labels, starts, profiles = zip(*heads, strict=True)
    table = pa.concat_tables(tables)
    cascade = np.repeat(np.arange(len(tables)), [len(each) for each in tables])
    is_source = ~ids.is_given(ids.as_array(table["parent"]))

    def where(row: int) -> str:
        return f"{source.path}, {names[cascade[row]]}"

    times = _times(table["date"], where, repairs)
    times[is_source] = starts
    posts = Posts(
        table["post"],
        table["parent"],
        times,
        table["account"],
        pa.array(keys).take(cascade),
        cascade_features=dict(zip(reading.features, np.array(profiles)[cascade].T, strict=True)),
        label=pa.array(labels).take(cascade),
        where=where,
    )
    return build_from_posts(str(source.path), posts, repairs, features_left=features_left)


def _originals(source: Source) -> dict[str, str]:
    originals: dict[str, str] = {}
    for name, hit in source.matching(_ORIGINAL):
        if originals.setdefault(hit["stem"], name) != name:
            raise two_datasets(source.path, originals[hit["stem"]], name)
    return originals


def _original(source: Source, name: str, features: tuple[str, ...]) -> tuple[float, Floats]:
    with json_file(source, name) as post:
        time, user = post["time"], post.get("user")
        profile: dict[str, Any] = user if isinstance(user, dict) else {}
        return (
            twitter_time(time) if " " in str(time) else float(time),
            np.array([profile.get(_FEATURES[feature]) for feature in features], np.float64),
        )


def _reposts(source: Source, name: str, stem: str) -> pa.Table:
    """The source comes first. Its id and account are in the file's name."""
    with json_file(source, name) as reposts:
        if not (named := _FILE_STEM.fullmatch(stem)):
            raise ValueError("its name is not NUMBER_POST_ACCOUNT.json")
        post, account = named.groups()
        columns = {
            "post": [post] + [each["mid"] for each in reposts],
            "parent": [None] + [each["parent"] or post for each in reposts],
            "account": [account] + [each["uid"] for each in reposts],
            "date": [None] + [each["date"] for each in reposts],
        }
        return pa.table({column: ids.as_text(cells) for column, cells in columns.items()})


def _times(dates: pa.ChunkedArray, where: Callable[[int], str], repairs: Counter[str]) -> Floats:
    def parse(texts: pa.Array) -> Floats:
        moments = pc.strptime(texts, "%Y-%m-%d %H:%M:%S", "s", error_is_null=True)
        return np.asarray(moments.cast(pa.int64()), np.float64) - _BEIJING

    texts = dates.combine_chunks()
    times = parse(texts)
    odd = np.flatnonzero(np.isnan(times) & ids.is_given(texts))
    times[odd] = parse(pc.replace_substring_regex(texts.take(odd), _YEARLESS, _WITH_YEAR))
    unreadable = odd[np.isnan(times[odd])]
    repairs["dates without a year, read as of 2016"] = len(odd) - len(unreadable)
    if len(unreadable) > _MOST_UNREADABLE * len(times):
        row = int(unreadable[0])
        raise InputError(
            f"{where(row)}: cannot read the date {texts[row].as_py()!r}; "
            "expected one like 2013-10-27 06:52:36"
        )
    return times
