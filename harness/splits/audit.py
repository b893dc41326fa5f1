"""What a dataset holds, and what could make a score on it misleading."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Integers
from ..data.dataset import PARTS, Dataset, natural_order
from ..data.loading import Data, load
from ..errors import InputError
from ..mediaeval.tasks import make_task
from .folds import Fold, plan_folds, require_valid_protocol
from .groups import Groups, count_twins, group_keys, number_groups, twin_sets

_DIFFERS_BELOW = 0.01


def inspect(
    data: Data = None,
    *,
    split: str = "stratified",
    groups: Groups = None,
    folds: int = 10,
    seed: int = 0,
    prune: str | None = None,
    until: str | float | None = None,
    first: int | None = None,
    features: str | Iterable[str] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
) -> dict[str, Any]:
    """Counts of the labelled cascades, with duplicates, fold overlap and the test part."""
    dataset = load(
        data, prune=prune, until=until, first=first, features=features, columns=columns, dates=dates
    )
    keys = group_keys(dataset, split, groups)
    cascades, counts = dataset.cascades, np.bincount(dataset.labels)
    sizes = [cascade.size for cascade in cascades] or [0]
    accounts = Accounts(dataset)
    sources = len({int(cascade.accounts[0]) for cascade in cascades})
    articles = 0 if dataset.has_authors else sources
    planned: list[Fold] = []
    # Data that cannot be cross-validated can still be described.
    with suppress(InputError):
        task = make_task(dataset, "multiclass")
        require_valid_protocol(task, folds, 1, seed)
        planned = plan_folds(task, number_groups(dataset, keys), folds, 1, seed)
    return {
        "data": dataset.name,
        "simulated": dataset.simulated,
        "fingerprint": dataset.fingerprint,
        "cascades": len(cascades),
        "classes": dict(zip(dataset.classes, counts.tolist(), strict=True)),
        "nodes": sum(sizes),
        "sizes": {"smallest": min(sizes), "median": float(np.median(sizes)), "largest": max(sizes)},
        "accounts": accounts.labelled_count() - articles if dataset.has_accounts else 0,
        "authors": sources - articles,
        "edges": sum(len(cascade.follows) for cascade in cascades),
        "prune": dataset.prune,
        "until": dataset.until,
        "first": dataset.first,
        "edges_kept": sum(len(cascade.edges) for cascade in cascades),
        "edgeless_cascades": sum(not len(cascade.follows) for cascade in cascades),
        "simultaneous_edges": sum(
            int((np.diff(c.times[c.follows]) == 0).sum()) for c in cascades if c.has_times
        ),
        "reachable_share": _reachable_share(cascades),
        "profile_counts": all(c.followers is not None for c in cascades + dataset.test_cascades),
        "times": dataset.has_times,
        "time_fault": dataset.time_fault,
        **_metadata(dataset),
        "features": {"taken": list(dataset.features), "left": list(dataset.features_left)},
        "repairs": dict(dataset.repairs),
        **audit(dataset, accounts, planned),
    }


def _metadata(dataset: Dataset) -> dict[str, Any]:
    """What splitters can use, and the labels of further tasks."""
    events: dict[str, Counter[str]] = {}
    for event, label in zip(dataset.events or (), dataset.labels, strict=False):
        events.setdefault(event, Counter())[dataset.classes[label]] += 1
    named = sorted(events.keys() - {""}, key=natural_order)
    parts = Counter(dataset.parts or ())
    return {
        "groups": len(named),
        "events": {
            event: {name: events[event][name] for name in dataset.classes} for event in named
        },
        "dates": _dates(dataset),
        "parts": {part: parts[part] for part in PARTS if parts[part]},
        "annotations": {
            task: dict(sorted(Counter(labels.values()).items()))
            for task, labels in dataset.annotations.items()
        },
    }


def _dates(dataset: Dataset) -> dict[str, Any] | None:
    if dataset.starts is None:
        return None
    known = dataset.starts[~np.isnan(dataset.starts)]
    ends = np.array([known.min(), known.max()], np.int64).astype("datetime64[s]")
    earliest, latest = np.datetime_as_string(ends, "D").tolist()
    return {"cascades": len(known), "earliest": earliest, "latest": latest}


def audit(dataset: Dataset, accounts: "Accounts", folds: Sequence[Fold]) -> dict[str, Any]:
    """`folds` are those of one repeat."""
    duplicates = []
    for twins in twin_sets(dataset):
        twins.sort(key=lambda row: natural_order(dataset.ids[row]))
        labels = dict.fromkeys(dataset.classes[label] for label in dataset.labels[twins])
        duplicates.append({"cascades": [dataset.ids[row] for row in twins], "labels": list(labels)})
    return {
        "duplicates": sorted(duplicates, key=lambda twins: natural_order(twins["cascades"][0])),
        "fold_overlap": _overlap(*accounts.known_across(folds)) if folds else None,
        "test_cascades": len(dataset.test_ids),
        "test_part": _test_part(dataset, accounts) if dataset.test_ids and dataset.ids else None,
    }


class Accounts:
    """Who appears where, over the labelled cascades and then the test part."""

    def __init__(self, dataset: Dataset) -> None:
        cascades = dataset.cascades + dataset.test_cascades
        sizes = [cascade.size for cascade in cascades]
        everyone = np.concatenate([cascade.accounts for cascade in cascades])
        self._account = np.unique(everyone, return_inverse=True)[1]
        self._starts = np.cumsum([0, *sizes[:-1]])
        self._row = np.repeat(np.arange(len(cascades)), sizes)
        self._labelled = len(dataset.cascades)

    def labelled_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self._account[self._row < self._labelled])))

    def known(self, training: Integers, asked: Integers) -> tuple[Integers, Integers]:
        """For each asked row: how many of its accounts the training rows hold, and 1 if its author
        wrote one of them."""
        trained = np.zeros(len(self._starts), bool)
        trained[training] = True
        seen, wrote = np.zeros((2, len(self._account)), bool)
        seen[self._account[trained[self._row]]] = True
        authors = self._account[self._starts]
        wrote[authors[training]] = True
        counts = np.add.reduceat(seen[self._account], self._starts, dtype=np.int64)
        return counts[asked], wrote[authors[asked]].astype(np.int64)

    def known_across(self, folds: Sequence[Fold]) -> tuple[Integers, Integers]:
        counts, authors = np.zeros((2, self._labelled), np.int64)
        for fold in folds:
            outside = np.r_[fold.train, fold.validation]
            counts[fold.test], authors[fold.test] = self.known(outside, fold.test)
        return counts, authors


def _overlap(known_accounts: Integers, known_author: Integers) -> dict[str, int]:
    return {
        "cascades": len(known_accounts),
        "share_author": int(known_author.sum()),
        "share_accounts": int(np.count_nonzero(known_accounts)),
    }


def _test_part(dataset: Dataset, accounts: Accounts) -> dict[str, Any]:
    """Compares the parts on label-free measures, by Kolmogorov-Smirnov tests."""
    from scipy.stats import ks_2samp

    measures = {
        "nodes": lambda cascade: cascade.size,
        "edges per node": lambda cascade: len(cascade.follows) / cascade.size,
    }
    if dataset.has_times:
        measures["seconds to the last retweet"] = lambda cascade: cascade.times[-1]
    compared = []
    for name, measure in measures.items():
        labelled, test = (list(map(measure, c)) for c in (dataset.cascades, dataset.test_cascades))
        p_value = min(1.0, len(measures) * float(ks_2samp(labelled, test).pvalue))
        medians = {"labelled": float(np.median(labelled)), "test": float(np.median(test))}
        compared.append(
            {"measure": name, **medians, "p": p_value, "differs": p_value < _DIFFERS_BELOW}
        )
    rows = np.arange(len(dataset.ids) + len(dataset.test_ids))
    return {
        **_overlap(*accounts.known(rows[: len(dataset.ids)], rows[len(dataset.ids) :])),
        "twins_of_labelled": count_twins(dataset, dataset.whole.test_cascades),
        "medians": compared,
    }


def _reachable_share(cascades: Sequence[Cascade]) -> float | None:
    """Of all retweeters, those whom the kept edges lead to from the author."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    *authors, nodes = np.cumsum([0, *(cascade.size for cascade in cascades)])
    if nodes == len(cascades):
        return None
    edges = np.concatenate([c.edges + first for c, first in zip(cascades, authors, strict=True)])
    graph = csr_array((np.ones(len(edges)), edges.T.astype(np.int32)), (nodes, nodes))
    reached = np.isfinite(dijkstra(graph, indices=authors, min_only=True)).sum()
    return float((reached - len(cascades)) / (nodes - len(cascades)))
