"""Which edges, and how much of each cascade, a plugin gets to see."""

import re

import numpy as np

from ..errors import InputError
from .cascade import Cascade

PRUNINGS = ("spread", "literal", "none")
_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}


def prune(cascade: Cascade, rule: str, until: float | None) -> Cascade:
    times, follows = cascade.times, cascade.follows
    size = cascade.size
    if until is not None:
        size = int(np.searchsorted(times, until, side="right"))
        follows = follows[(follows < size).all(axis=1)]
    follower_time, followed_time = times[follows].T
    if rule == "spread":
        edges = follows[followed_time <= follower_time, ::-1]
    elif rule == "literal":
        edges = follows[follower_time <= followed_time]
    else:
        edges = follows[:, ::-1]
    return Cascade(
        accounts=cascade.accounts[:size],
        times=times[:size],
        friends=None if cascade.friends is None else cascade.friends[:size],
        followers=None if cascade.followers is None else cascade.followers[:size],
        follows=follows,
        edges=np.ascontiguousarray(edges),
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
