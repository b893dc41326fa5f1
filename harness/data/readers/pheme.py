"""PHEME's reply threads, in the five-event and the nine-event release."""

import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from ...errors import InputError
from ..dataset import VERACITY, Dataset
from ..posts import Posts, build_from_posts
from ..reading import Reading
from ..source import Source
from .corpus_files import cascade_ids, json_file, twitter_time

FORMAT = "PHEME's threads"

_FILE = re.compile(
    r"/(?P<event>[^/]+)/(?P<label>(?:non-)?rumour)s/(?P<thread>[^/]+)/"
    r"(?:(?P<role>source|reactions)(?:-tweets?)?/[^/]+|annotation)\.json$",
    re.IGNORECASE,
)
# A tweet's own counts of retweets and likes are not offered: they tell of its future.
_FEATURES = ("verified", "statuses_count", "listed_count")
_UNKNOWN_PARENT = 1


def recognises(source: Source) -> bool:
    return any(hit["role"] for _, hit in source.matching(_FILE))


def read(source: Source, reading: Reading) -> Dataset:
    features_left = reading.features_left(_FEATURES)
    profile = ("friends_count", "followers_count", *reading.features)
    repairs: Counter[str] = Counter()
    threads = _threads(source, repairs)
    places = [(files["source"][0], f"{e}/{c}s", name) for (e, c, name), files in threads.items()]
    rows: list[tuple[Any, ...]] = []
    verdicts = {}
    keys = cascade_ids(source, places, repairs)
    for key, ((event, label, _), files) in zip(keys, threads.items(), strict=True):
        post, _, *rest = _tweet(source, files["source"][0], profile)
        # Some sources answer a tweet outside the thread.
        rows.append((key, label, event, post, None, *rest))
        for name in files["reactions"]:
            reaction = _tweet(source, name, profile)
            if reaction[0] == post:
                repairs["sources repeated among their reactions, merged"] += 1
            else:
                rows.append((key, None, None, *reaction))
        if label == "rumour" and (verdict := _veracity(source, files["annotation"])):
            verdicts[key] = verdict
    if verdicts:
        rumours = sum(label == "rumour" for _, label, _ in threads)
        repairs["rumours without one veracity, left out of that task"] += rumours - len(verdicts)
    cascades, labels, events, ids, parents, times, accounts, counts = zip(*rows, strict=True)
    friends, followers, *features = np.array(counts).T
    posts = Posts(
        ids,
        parents,
        np.array(times),
        accounts,
        cascades,
        friends,
        followers,
        node_features=dict(zip(reading.features, features, strict=True)),
        label=labels,
        event=events,
        where=lambda row: f"{source.path}, thread {cascades[row]}, tweet {ids[row]}",
    )
    annotations = {VERACITY: verdicts} if verdicts else {}
    return build_from_posts(
        str(source.path), posts, repairs, features_left=features_left, annotations=annotations
    )


def _threads(source: Source, repairs: Counter[str]) -> dict[tuple[str, ...], dict[str, list[str]]]:
    """The files of each event, class and thread, by their role."""
    threads: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, hit in source.matching(_FILE):
        event = hit["event"].removesuffix("-all-rnr-threads")
        role = (hit["role"] or "annotation").lower()
        threads[event, hit["label"].lower(), hit["thread"]][role].append(name)
    for files in threads.values():
        if len(files["source"]) > 1:
            first, second, *_ = sorted(files["source"])
            raise InputError(
                f"{source.path}: one thread has two sources, {first} and {second}; "
                "give one release of PHEME at a time"
            )
    whole = {key: files for key, files in sorted(threads.items()) if files["source"]}
    repairs["threads without their source tweet, left out"] += len(threads) - len(whole)
    if not whole:
        raise InputError(f"{source.path}: no thread has its source tweet")
    return whole


def _tweet(source: Source, name: str, profile: tuple[str, ...]) -> tuple[Any, ...]:
    """Its id, parent, time, account and profile. Ids as text come first, as tools round numbers."""
    with json_file(source, name) as tweet:
        user = tweet.get("user") or {}
        parent = tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id")
        return (
            int(tweet.get("id_str") or tweet["id"]),
            int(parent or _UNKNOWN_PARENT),
            twitter_time(tweet["created_at"]),
            user.get("id_str") or user.get("id"),
            [np.nan if user.get(field) is None else float(user[field]) for field in profile],
        )


def _veracity(source: Source, names: list[str]) -> str | None:
    if not names:
        return None
    with json_file(source, names[0]) as annotation:
        flags = [annotation.get(field) for field in ("misinformation", "true")]
        is_false, is_true = (bool(int(flag or 0)) for flag in flags)
    if flags == [None, None] or (is_false and is_true):
        return None
    return "false" if is_false else "true" if is_true else "unverified"
