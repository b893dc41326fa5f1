"""Summaries of when a cascade's posts came. None needs the date or the time of day."""

import numpy as np

from ..data.cascade import Floats
from ..data.pruning import DAY, HOUR, MINUTE
from .batch import Batch, Columns, Mask, log
from .lineage import Lineage

_TIMES = (10, 60, 300, 900, HOUR, 3 * HOUR, 8 * HOUR, *(DAY * n for n in (1, 3, 7, 30, 180)))
_GAPS = (0, 2, 10, 60, 300, 1_800, 3 * HOUR, DAY, 7 * DAY)


def timing_columns(batch: Batch, tree: Lineage) -> Columns:
    gaps = np.where(batch.is_author, 0, np.diff(batch.times, prepend=0))
    for name, values in ("time", log(batch.times)), ("gap", log(gaps)):
        yield from batch.moments(name, values)
        yield from batch.percentiles(name, values)
    yield from _growth(batch)
    yield from _bursts(batch, gaps)
    yield from _peaks(batch)
    yield from _rhythms(batch)
    yield from _delays(batch, tree)
    yield from _sibling_gaps(batch, tree)


def _growth(batch: Batch) -> Columns:
    yield from _histogram(batch, "time", batch.times, _TIMES)
    for seconds in _TIMES[:8]:
        yield f"posts_by_{seconds}s", log(batch.total(batch.times <= seconds))
    for post in 2, 3, 5, 10, 20, 50:
        node = batch.authors + np.minimum(post, batch.sizes - 1)
        yield f"time_of_post_{post}", log(batch.times[node])
    # An article can lie for years before it spreads, so times are also taken from the middle post.
    middle = batch.times[batch.authors + batch.sizes // 2]
    yield from batch.outline("from_middle", log(np.abs(batch.times - middle[batch.owner])))


def _bursts(batch: Batch, gaps: Floats) -> Columns:
    yield from _histogram(batch, "gap", gaps, _GAPS)
    yield from batch.trend("gap", log(gaps))
    yield from batch.outline("gap_for_age", log(gaps) - log(batch.times))
    # Neighbouring gaps have about the same rate, so they differ by burstiness and not by decay.
    before, has_two_gaps = np.roll(gaps, 1), ~(batch.is_author | np.roll(batch.is_author, 1))
    yield from batch.outline("gap_change", np.abs(log(gaps) - log(before)), has_two_gaps)
    yield "local_variation", batch.mean(((gaps - before) / (gaps + before + 1)) ** 2, has_two_gaps)


def _peaks(batch: Batch) -> Columns:
    # NumPy orders complex numbers by their real part first: by cascade, then by time.
    moments = batch.owner + 1j * batch.times
    for name, width in ("minute", MINUTE), ("hour", HOUR), ("day", DAY):
        ahead = moments.searchsorted(moments + 1j * width, "right") - np.arange(len(moments))
        peak = batch.first_largest(ahead)
        yield f"peak_{name}_share", np.log2(ahead[peak] / batch.sizes)
        yield f"peak_{name}_time", log(batch.times[peak])
        opens_one = batch.is_author | (np.diff(batch.times // width, prepend=0) > 0)
        yield f"active_{name}s", np.log2(batch.total(opens_one))
        if width == HOUR:
            since = batch.times - batch.times[peak][batch.owner]
            yield "before_peak", batch.share(since < -HOUR)
            yield from batch.outline("after_peak", log(since.clip(0)), since >= 0)


def _rhythms(batch: Batch) -> Columns:
    """Scheduled posts gather at one point of the hour, and a local audience at one of the day."""
    for name, period in ("minute", MINUTE), ("hour", HOUR), ("week", 7 * DAY), ("day", DAY):
        angle = (batch.times % period * (2 * np.pi / period)).astype(np.float32)
        cosine, sine = batch.mean(np.cos(angle)), batch.mean(np.sin(angle))
        yield f"{name}_rhythm", np.hypot(cosine, sine)
        if period == DAY:
            yield "day_cosine", cosine
            yield "day_sine", sine


def _delays(batch: Batch, tree: Lineage) -> Columns:
    # Without pruning, a parent can be later than its child.
    seconds = (batch.times - batch.times[tree.parent]).clip(0)
    delay, time = log(seconds), log(batch.times)
    yield from batch.outline("delay", delay)
    yield from batch.trend("delay", delay)
    yield from batch.outline("direct_delay", delay, tree.is_direct)
    yield from batch.outline("indirect_delay", delay, tree.is_indirect)
    yield from _histogram(batch, "indirect_delay", seconds, _TIMES[:9], tree.is_indirect)
    yield from batch.outline("indirect_time", time, tree.is_indirect)
    yield from batch.outline("passed_on_time", time, tree.is_passed_on)
    yield "hub_time", time[batch.first_largest(tree.children * ~batch.is_author)]

    first_answer, last_answer = np.full(len(delay), np.inf), np.zeros(len(delay))
    np.minimum.at(first_answer, tree.parent, delay)
    np.maximum.at(last_answer, tree.parent, delay)
    yield from batch.outline("first_answer", first_answer, tree.is_passed_on)
    yield from batch.outline("last_answer", last_answer, tree.is_passed_on)


def _sibling_gaps(batch: Batch, tree: Lineage) -> Columns:
    """The time since the previous answer to the same post. A first answer has none."""
    posts = np.flatnonzero(~batch.is_author)
    by_parent = posts[tree.parent[posts].argsort(kind="stable")]
    is_next_sibling = np.diff(tree.parent[by_parent], prepend=-1) == 0
    gaps = np.full(len(batch.times), np.nan)
    gaps[by_parent] = np.where(is_next_sibling, np.diff(batch.times[by_parent], prepend=0), np.nan)
    yield from batch.outline("direct_gap", log(gaps), tree.is_direct)
    yield from batch.outline("sibling_gap", log(gaps), tree.is_indirect)


def _histogram(
    batch: Batch, name: str, seconds: Floats, bounds: tuple[int, ...], among: Mask | None = None
) -> Columns:
    shares = batch.shares(np.searchsorted(bounds, seconds), len(bounds) + 1, among)
    names = [*(f"{name}_to_{bound}s" for bound in bounds), f"{name}_over_{bounds[-1]}s"]
    yield from zip(names, shares, strict=True)
