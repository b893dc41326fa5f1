"""FakeNewsNet's propagation networks: a nested tree for each article."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from .. import forest, ids
from ..accounts import account_number
from ..cascade import Floats, Integers
from ..dataset import Dataset
from ..posts import Posts, build_from_posts
from ..reading import Reading
from ..source import Source
from .corpus_files import cascade_ids, json_file
from .twitter import TWITTER_EPOCH_MS

FORMAT = "FakeNewsNet's propagation networks"

_FILE = re.compile(
    r"/(?P<folder>(?:politifact|gossipcop)_(?P<label>fake|real))/(?P<news>[^/]+)\.json$",
    re.IGNORECASE,
)
_FEATURES = ("bot_score", "sentiment", "type")
_RETWEET = 3
_HOUR = 3600
_KNOWN_ERROR = 7 * _HOUR


def recognises(source: Source) -> bool:
    return any(source.matching(_FILE))


def read(source: Source, reading: Reading) -> Dataset:
    files = dict(sorted(source.matching(_FILE)))
    repairs: Counter[str] = Counter()
    places = [(name, hit["folder"], hit["news"]) for name, hit in files.items()]
    keys = cascade_ids(source, places, repairs)
    trees = [_tree(source, name, hit["news"]) for name, hit in files.items()]
    table = pa.concat_tables(trees)
    sizes = [len(tree) for tree in trees]
    tree_of_row = np.repeat(np.arange(len(trees)), sizes)
    post, parent_rows = table["post"].to_numpy(), table["parent_row"].to_numpy()
    is_article = parent_rows == forest.NO_PARENT
    parent_rows = np.where(
        is_article, parent_rows, parent_rows + np.r_[0, np.cumsum(sizes)][tree_of_row]
    )
    offered = {name: table[name].to_numpy() for name in _FEATURES}
    offered = {name: values for name, values in offered.items() if not np.isnan(values).all()}
    features_left = reading.features_left(offered)
    times = table["time"].to_numpy()
    errors = _clock_errors(post, parent_rows, times, table["type"].to_numpy() == _RETWEET)
    for error, count in zip(*np.unique(errors[errors != 0], return_counts=True), strict=True):
        repairs[f"retweet times off by {error / _HOUR:+g} hours, corrected"] = int(count)
    posts = Posts(
        post,
        pa.array(post[parent_rows], mask=is_article),
        times - errors,
        table["account"],
        pa.array(keys).take(tree_of_row),
        node_features={name: offered[name] for name in reading.features},
        label=pa.array([hit["label"].lower() for hit in files.values()]).take(tree_of_row),
        where=lambda row: f"{source.path}, {places[tree_of_row[row]][0]}",
    )
    return build_from_posts(str(source.path), posts, repairs, features_left=features_left)


def _tree(source: Source, name: str, news: str) -> pa.Table:
    with json_file(source, name) as article:
        # Every article has the same made-up user, and its name in place of a tweet id.
        article |= {"user": None, "time": None, "tweet_id": account_number(news)}
        nodes: list[Any] = [article]
        parent_rows = [forest.NO_PARENT]
        for row, node in enumerate(nodes):
            if children := node.get("children"):
                nodes += children
                parent_rows += [row] * len(children)
        numbers = {
            field: np.array([node.get(field) for node in nodes], np.float64)
            for field in ("time", *_FEATURES)
        }
        if np.isnan(numbers["type"]).any():
            raise KeyError("type")
        return pa.table(
            {
                "post": np.array([node.get("tweet_id") or node["id"] for node in nodes], np.int64),
                "parent_row": np.array(parent_rows),
                "account": ids.as_text([node.get("user") for node in nodes]),
                **numbers,
            }
        )


def _clock_errors(
    posts: Integers, parents: Integers, times: Floats, is_retweet: ids.Mask
) -> Floats:
    """How late each time is. Retweets were stored in the wrong time zone.

    A tweet id holds its time, so the error is measured, and a corrected copy is left as it is.
    """
    lateness = times - ((posts >> 22) + TWITTER_EPOCH_MS) / 1000
    errors = (lateness / _HOUR).round() * _HOUR
    is_measured = is_retweet & (abs(lateness - errors) < 2) & (abs(errors) < 24 * _HOUR)
    # Ids from before November 2010 hold no time, so those retweets get the others' error.
    if is_measured.any():
        usual = int(np.quantile(errors[is_measured], 0.5, method="lower"))
    else:
        is_direct = is_retweet & ~is_retweet[parents]
        is_prompt = (times - times[parents])[is_direct] < _KNOWN_ERROR
        usual = 0 if is_prompt.any() else _KNOWN_ERROR
    return np.where(is_measured, errors, is_retweet * usual)
