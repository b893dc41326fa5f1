"""Which edges, and how much of each cascade, a plugin gets to see."""

import re
from dataclasses import replace

import numpy as np

from ..errors import InputError
from .cascade import Cascade, Edges

PRUNINGS = ("spread", "literal", "none")
MINUTE, HOUR, DAY = 60, 3_600, 86_400
"""In seconds."""
_SECONDS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}


def prune(
    cascade: Cascade, rule: str, until: float | None = None, first: int | None = None
) -> Cascade:
    cascade = cut(cascade, until, first)
    return replace(cascade, edges=kept_edges(cascade, rule))


def kept_edges(cascade: Cascade, rule: str) -> Edges:
    follows = cascade.follows
    if rule == "none" or (rule == "spread" and not cascade.has_times):
        return np.ascontiguousarray(follows[:, ::-1])
    follower_time, followed_time = cascade.times.take(follows).T
    if rule == "spread":
        # Several times as fast as indexing rows by a mask.
        return follows[:, ::-1].compress(followed_time <= follower_time, axis=0)
    return follows.compress(follower_time <= followed_time, axis=0)


def cut(cascade: Cascade, until: float | None, first: int | None) -> Cascade:
    if until is not None:
        cascade = first_posts(cascade, int(np.searchsorted(cascade.times, until, side="right")))
    return cascade if first is None else first_posts(cascade, first)


def first_posts(cascade: Cascade, count: int) -> Cascade:
    """The first `count` nodes, of which the source is one, and the edges among them."""
    if count >= cascade.size:
        return cascade
    return replace(
        cascade,
        accounts=cascade.accounts[:count],
        times=cascade.times[:count] if cascade.has_times else cascade.times,
        friends=None if cascade.friends is None else cascade.friends[:count],
        followers=None if cascade.followers is None else cascade.followers[:count],
        follows=cascade.follows[(cascade.follows < count).all(axis=1)],
        edges=cascade.edges[(cascade.edges < count).all(axis=1)],
        node_features={name: values[:count] for name, values in cascade.node_features.items()},
    )


def parse_duration(duration: str | float) -> float:
    """Seconds in `90`, `30m`, `1.5h` or `2 days`."""
    units = r"s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?"
    match = re.fullmatch(rf"(\d+(?:\.\d+)?)\s*({units})?", str(duration).strip().lower())
    if not match:
        raise InputError(f"cannot read the deadline {duration!r}; write it like 90s, 30m, 1h or 2d")
    return float(match[1]) * _SECONDS[(match[2] or "s")[0]]


def format_duration(seconds: float) -> str:
    for unit, length in _SECONDS.items():
        if seconds >= length and seconds % length == 0:
            return f"{seconds // length:.0f}{unit}"
    return f"{seconds:.15g}s"
