"""Features that cannot flatter: each item must follow from its own cascade alone.

Cross-validation featurizes training and test cascades together, while new cascades come in
another call. Whatever an item takes from the rest of its call would raise the first score only.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.bundle import Bundle
from ..data.cascade import Cascade, seen_digest
from ..errors import CascadeError, HarnessError, InputError, PluginError
from ..notices import tell
from ..running import cache
from ..running.backend import Bulk
from ..running.serving import Reply
from . import jobs
from .fitting import consecutive_batches
from .outline import same
from .runner import ModelRunner

_PROBES = 32
_LARGEST_PROBE = 5_000


@dataclass(frozen=True)
class Features:
    packed: Sequence[Bulk]
    """The items, batch after batch."""
    alone: bool
    """Whether each cascade had a call of its own, as all later ones must too."""


def guarded_features(run: ModelRunner, ids: Sequence[str], cascades: Sequence[Cascade]) -> Features:
    key = cache.digest(run.model.key(features_only=True), b"".join(map(seen_digest, cascades)))
    if computed := run.recall("features", key):
        tell(f"{run.name}: reused its features.")
    else:
        with naming_cascades(run.name, ids, cascades):
            computed = _compute(run, cascades)
        run.store("features", key, computed)
    packed, alone = computed
    return Features([run.runner.for_trainers(batch) for batch in packed], alone)


def _compute(run: ModelRunner, cascades: Sequence[Cascade]) -> tuple[list[bytes], bool]:
    """The packed batches, and whether each cascade needed a call of its own."""
    rows = _probe_rows(cascades)
    probes = [cascades[row] for row in rows]
    together = _start_batches(run, cascades, rows, alone=False)
    # Backwards and in another process, which also shows what one call leaves for the next.
    apart = _start(run, probes[::-1], alone=True)
    packed, in_company = _finish_batches(run, together)
    try:
        on_their_own = run.finish(apart)[1][::-1]
    except HarnessError as error:
        raise PluginError(
            f"plugin {run.name}: featurize works on many cascades but fails on one alone, "
            f"so its items depend on the others in the call.\n{error}"
        ) from None
    differing = sum(not same(*pair) for pair in zip(in_company, on_their_own, strict=True))
    if not differing:
        return packed, False

    # Only a random draw, or a count of earlier cascades, tells two copies of a cascade apart.
    twice = run.finish(_start(run, probes * 2, alone=False))[1]
    if same(twice[: len(probes)], twice[len(probes) :]):
        raise PluginError(
            f"plugin {run.name}: what featurize returns for a cascade depends on the other "
            f"cascades that it is given ({differing} of {len(probes)} changed when featurized "
            "alone), so its score would not hold for new ones. Learn scalers, vocabularies and "
            "padding in fit, not in featurize."
        )
    packed, in_order = _finish_batches(run, _start_batches(run, cascades, rows, alone=True))
    if not same(in_order, on_their_own):
        raise PluginError(
            f"plugin {run.name}: featurize returns other items for the same cascades in another "
            "run, so its score would not hold for new ones. Seed its randomness, and keep nothing "
            "from one call to the next."
        )
    tell(f"{run.name}: an item depends on its place in the call, so each is featurized alone.")
    return packed, True


def _start_batches(
    run: ModelRunner, cascades: Sequence[Cascade], probes: Sequence[int], alone: bool
) -> list[Future[Reply]]:
    """In batches, so that no worker holds all of a large dataset, and all workers help."""
    started = []
    for rows in consecutive_batches(cascades):
        outlined = np.flatnonzero(np.isin(rows, probes)).tolist()
        batch = Bundle(cascades[row] for row in rows.tolist())
        started.append(run.start(jobs.featurize, batch, alone, outlined))
    return started


def _finish_batches(
    run: ModelRunner, started: Sequence[Future[Reply]]
) -> tuple[list[bytes], list[Any]]:
    """The packed batches, and the outlines of the probes."""
    finished = [run.finish(each) for each in started]
    return [packed for packed, _ in finished], [each for _, some in finished for each in some]


def _start(run: ModelRunner, cascades: Sequence[Cascade], alone: bool) -> Future[Reply]:
    return run.start(jobs.featurize, cascades, alone, range(len(cascades)))


def _probe_rows(cascades: Sequence[Cascade]) -> list[int]:
    """From the smallest to the largest, short of those that would take long."""
    sizes = np.array([cascade.size for cascade in cascades])
    by_size = sizes.argsort(kind="stable")[: max(1, np.count_nonzero(sizes <= _LARGEST_PROBE))]
    places = np.linspace(0, len(by_size) - 1, _PROBES).astype(int)
    return sorted(set(by_size[places].tolist()))


@contextmanager
def naming_cascades(plugin: str, ids: Sequence[str], cascades: Sequence[Any]) -> Iterator[None]:
    """Plugins know no ids, so one that refuses a cascade cannot say which."""
    try:
        yield
    except CascadeError as error:
        refused = isinstance(error.cascade, Cascade) and seen_digest(error.cascade)
        named = (key for key, c in zip(ids, cascades, strict=True) if seen_digest(c) == refused)
        where = f"cascade {next(named, 'of its own making')}"
        raise InputError(f"plugin {plugin}: {where}: {error}") from None
