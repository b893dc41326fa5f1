"""Summaries of who posted in a cascade: how often, and with how large a circle, but never who."""

import numpy as np

from ..data.cascade import Floats
from .batch import Batch, Columns, log
from .lineage import Lineage

# On the log2 scale of the counts.
_FRIEND_BANDS = (7, 9.5, 11.5)
_FOLLOWER_PER_FRIEND_BANDS = (-1.5, -0.5, 0.5, 2)


def conversation_columns(batch: Batch, tree: Lineage) -> Columns:
    """They are missing, rather than 0, where the data names no accounts."""
    for name, values in _conversations(batch, tree):
        yield name, np.where(batch.has_accounts, values, np.nan)


def _conversations(batch: Batch, tree: Lineage) -> Columns:
    accounts, parent = batch.accounts, tree.parent
    in_cascade = np.unique(accounts, return_inverse=True)[1] * len(batch.sizes) + batch.owner
    _, first, poster, posts = np.unique(
        in_cascade, return_index=True, return_inverse=True, return_counts=True
    )
    is_again, posts = first[poster] != np.arange(len(accounts)), posts[poster]
    by_author = (accounts == accounts[batch.authors][batch.owner]) & ~batch.is_author
    to_self = (accounts == accounts[parent]) & ~batch.is_author
    answers_back = (accounts == accounts[parent[parent]]) & tree.is_indirect & ~to_self

    yield "accounts", np.log2(batch.total(~is_again))
    yield "most_posts", np.log2(batch.largest(posts))
    yield "author_posts", log(batch.total(by_author))
    yield "returning", batch.share(posts > 1, ~is_again)
    yield "returning_passed_on", batch.share(posts > 1, tree.is_passed_on)
    yield "again", batch.share(is_again)
    yield "again_direct", batch.share(is_again, tree.is_direct)
    yield "again_indirect", batch.share(is_again, tree.is_indirect)
    yield from batch.trend("again", is_again)
    yield "by_author", batch.share(by_author)
    yield "to_author_again", batch.share(by_author[parent])
    yield "to_self", batch.share(to_self)
    yield "to_self_indirect", batch.share(to_self, tree.is_indirect)
    yield "answers_back", batch.share(answers_back)


def profile_columns(batch: Batch, tree: Lineage) -> Columns:
    friends, followers = batch.friends, batch.followers
    following, followed = batch.following, batch.followed
    # How much of an account's whole circle took part: the best single sign of a tight community.
    yield from batch.moments("friends_present", log(following) - friends)
    yield from batch.moments("followers_present", log(followed) - followers)
    for name, values in (
        ("friends", friends),
        ("followers", followers),
        ("followers_per_friend", followers - friends),
    ):
        yield from batch.moments(name, values)
        yield from batch.percentiles(name, values)
    # Accounts that follow back have as many friends as followers.
    yield from batch.outline("imbalance", np.abs(followers - friends))
    yield from _kinds_of_account(batch)

    # Large circles overlap by chance, so an edge between small ones says more.
    all_friends, all_followers = (
        np.log2(batch.mean(2**counts) * batch.audience_sizes) for counts in (friends, followers)
    )
    yield "reach", all_followers
    yield "edges_over_chance", log(batch.total(following)) - all_friends - all_followers
    yield "friends_per_edge", _weighted_mean(batch, friends, following)
    yield "followers_per_edge", _weighted_mean(batch, followers, followed)

    authors_followers = followers[batch.authors]
    yield "posts_per_follower", np.log2(batch.sizes) - authors_followers
    yield (
        "outshine_author",
        np.sqrt(batch.mean(np.heaviside(followers - authors_followers[batch.owner], 0))),
    )
    yield from batch.outline("followers_over_parent", followers - followers[tree.parent])
    yield from batch.mean_and_deviation("parent_followers", followers[tree.parent])
    yield from batch.mean_and_deviation("passed_on_followers", followers, tree.is_passed_on)
    for name, values in ("friends", friends), ("followers", followers):
        yield from batch.trend(name, values)
        yield from batch.mean_and_deviation(f"linked_{name}", values, following + followed > 0)
        yield from batch.mean_and_deviation(f"isolated_{name}", values, following + followed == 0)
        yield from batch.mean_and_deviation(f"mutual_{name}", values, batch.mutuals > 0)


def _weighted_mean(batch: Batch, values: Floats, weights: Floats) -> Floats:
    weight = batch.total(weights * ~np.isnan(values))
    return batch.total(weights * np.nan_to_num(values)) / np.where(weight > 0, weight, np.nan)


def _kinds_of_account(batch: Batch) -> Columns:
    ratio = batch.followers - batch.friends
    bands = len(_FRIEND_BANDS) + 1, len(_FOLLOWER_PER_FRIEND_BANDS) + 1
    kinds = np.ravel_multi_index(
        (np.digitize(batch.friends, _FRIEND_BANDS), np.digitize(ratio, _FOLLOWER_PER_FRIEND_BANDS)),
        bands,
    )
    shares = batch.shares(kinds, bands[0] * bands[1], ~np.isnan(ratio))
    for (friend_band, ratio_band), share in zip(np.ndindex(bands), shares, strict=True):
        yield f"friend_band_{friend_band}_ratio_band_{ratio_band}", share
