"""Seeded retweet cascades with WICO's sizes and imbalance, for trying the harness out.

Accounts live in communities, and each class of story finds a warmer welcome in some of them.
Scores on this data say nothing about real data.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .accounts import scramble
from .cascade import Cascade, Floats, Integers, build_cascade
from .dataset import WICO_CLASSES, Dataset, build_dataset

DEFAULT_CASCADES = 1_500
_NAME = "simulate(cascades={}, seed={})"
DEFAULT_NAME = _NAME.format(DEFAULT_CASCADES, 0)
_MOST_CASCADES = 1_000_000
_CLASS_SHARES = (0.12, 0.17, 0.71)
# Conspiracies lean to the tight communities, but every class reaches all of them.
_LEANINGS = ((1.0, 3.5), (1.4, 2.4), (1.6, 1.0))
_COMMUNITY = 2_000
_FOLLOWERS_LISTED = 24
_MAX_RETWEETS = 100


@dataclass(frozen=True)
class _Network:
    """A follower network computed on demand from account numbers, so it takes no memory."""

    communities: int
    seed: int

    def chance(self, numbers: Integers, purpose: int) -> Floats:
        """A fixed draw from (0, 1) for each number."""
        bits = scramble(numbers * 8 + purpose + (self.seed % 2**20 << 40))
        return ((bits & (2**52 - 1)) + 0.5) / 2**52

    def closeness(self, accounts: Integers) -> Floats:
        """How tightly knit each account's community is. The first communities are the tightest."""
        return 1 - (accounts // _COMMUNITY + 0.5) / self.communities

    def followers_of(self, accounts: Integers) -> Integers:
        """Mostly near neighbours in the same community, which makes triangles."""
        slots = accounts[:, None] * _FOLLOWERS_LISTED + np.arange(_FOLLOWERS_LISTED)
        reach = 600 - 500 * self.closeness(accounts)[:, None]
        draw = 2 * self.chance(slots, 0) - 1
        step = (np.sign(draw) * reach ** np.abs(draw)).astype(np.int64)
        home = accounts[:, None] // _COMMUNITY * _COMMUNITY
        return home + (accounts[:, None] + step) % _COMMUNITY

    def profile(self, accounts: Integers) -> tuple[Floats, Floats]:
        odds = [self.chance(accounts, purpose) for purpose in (1, 2)]
        activity, fame = (np.log(draw / (1 - draw)) for draw in odds)
        friends = 9 + activity + self.closeness(accounts)
        followers = 9 + 0.8 * activity + fame
        return np.exp2(friends.round().clip(0, 27)), np.exp2(followers.round().clip(0, 27))


def _spread(network: _Network, label: int, random: np.random.Generator) -> dict[int, float]:
    """Retweet times by account, the author's first."""

    def welcoming(count: int) -> Integers:
        leaning = random.beta(*_LEANINGS[label], count)
        return (leaning * network.communities).astype(np.int64) * _COMMUNITY

    wanted = 1 + min(_MAX_RETWEETS, int(random.lognormal(4.05, 1.0)))
    pace = random.lognormal(8 + 0.3 * (label < 2), 1.0)
    author = int(welcoming(1)[0] + _COMMUNITY * random.random() ** 4)
    # Some accounts come across the tweet without following anyone who shared it.
    strangers = welcoming(wanted // 3) + (_COMMUNITY * random.random(wanted // 3) ** 2).astype(int)
    times = {author: 0.0}
    for stranger, delay in zip(
        strangers.tolist(), random.lognormal(1, 1.5, len(strangers)).tolist(), strict=True
    ):
        times.setdefault(stranger, 1 + pace * delay)
    frontier = [author]
    while frontier and len(times) < wanted:
        exposed = network.followers_of(np.array(frontier))
        retweets = random.random(exposed.shape) < (0.8 if frontier == [author] else 0.12)
        delays = 1 + pace * random.lognormal(0, 1.2, exposed.shape)
        reached = np.array([times[account] for account in frontier])[:, None] + delays
        frontier = []
        for account, time in zip(
            exposed[retweets].tolist(), reached[retweets].tolist(), strict=True
        ):
            if account not in times and len(times) < wanted:
                times[account] = time
                frontier.append(account)
    return times


@dataclass(frozen=True)
class Story:
    """A simulated cascade as a file would hold it."""

    key: str
    label: str
    is_test: bool
    accounts: Integers
    times: Floats
    follows: Integers
    friends: Floats
    followers: Floats


def stories(cascades: int, seed: int) -> list[Story]:
    if not 1 <= cascades <= _MOST_CASCADES or seed < 0:
        raise InputError(f"simulate 1 to {_MOST_CASCADES:,} cascades, with a seed of at least 0")
    random = np.random.default_rng(seed)
    network = _Network(communities=max(6, cascades // 25), seed=seed)
    tests = cascades // 3
    # Exact shares in each part, so that small sets have every class too.
    labels = [
        random.permutation(np.cumsum(_CLASS_SHARES).searchsorted((np.arange(size) + 0.5) / size))
        for size in (cascades - tests, tests)
    ]
    made = []
    for is_test, part in zip((False, True), labels, strict=True):
        for number, label in enumerate(part.tolist(), 1):
            times = _spread(network, label, random)
            accounts = np.array(list(times))
            listed = network.followers_of(accounts)
            order = accounts.argsort()
            rows = order.take(accounts[order].searchsorted(listed), mode="clip")
            followed, slot = np.nonzero((accounts[rows] == listed) & (listed != accounts[:, None]))
            links = np.unique(rows[followed, slot] * len(accounts) + followed)
            name = WICO_CLASSES[label]
            made.append(
                Story(
                    str(number) if is_test else f"{name}/{number}",
                    name,
                    is_test,
                    accounts,
                    np.array(list(times.values())).round(),
                    np.column_stack(np.divmod(links, len(accounts))),
                    *network.profile(accounts),
                )
            )
    return made


def simulate(cascades: int = DEFAULT_CASCADES, seed: int = 0) -> Dataset:
    """A simulated dataset, a third of it unlabelled."""
    repairs: Counter[str] = Counter()
    built: dict[str, Cascade] = {}
    labels = {}
    for story in stories(cascades, seed):
        columns = story.accounts, story.times, story.follows, story.friends, story.followers
        built[story.key] = build_cascade(story.key, *columns, repairs=repairs)
        if not story.is_test:
            labels[story.key] = story.label
    name = _NAME.format(cascades, seed)
    return build_dataset(name, built, labels, repairs, simulated=True).pruned("spread")
