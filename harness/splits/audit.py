"""What a dataset holds, and what could make a score on it misleading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.cascade import Cascade
from ..data.dataset import PARTS, Dataset, natural_order
from ..data.loading import Data
from ..errors import InputError
from ..spec import TAKEN_BY, Spec, takes
from .experiment import Experiment
from .hazards import hazards
from .labelling import load_like

SETTINGS = TAKEN_BY["inspect"]


@takes(SETTINGS)
def inspect(data: Data = None, **settings: Any) -> dict[str, Any]:
    """Counts of the labelled cascades, with duplicates, fold overlap and the test part.

    Where nothing has a label, the counts of nodes, accounts and edges are of the unlabelled ones.
    """
    spec = Spec.of(settings, SETTINGS, data=data)
    dataset = load_like(data, spec)
    test = None if spec.test is None else load_like(spec.test, spec)
    cascades, counts = dataset.cascades or dataset.test_cascades, np.bincount(dataset.labels)
    sizes = [cascade.size for cascade in cascades] or [0]
    accounts = np.concatenate([cascade.accounts for cascade in cascades] or [dataset.labels])
    # Asking for counts makes NumPy sort, which is many times faster here than its hash table.
    distinct_accounts = len(np.unique(accounts, return_counts=True)[1])
    sources = len({int(cascade.accounts[0]) for cascade in cascades})
    articles = 0 if dataset.has_authors else sources
    split: dict[str, Any]
    try:
        experiment = Experiment(replace(spec, test=None), dataset)
        split = {"description": experiment.description, "notes": experiment.notes}
    except InputError as error:
        if spec.split or spec.groups is not None or spec.parts is not None:
            raise
        # Data that cannot be cross-validated can still be described.
        experiment, split = None, {"description": None, "notes": [f"No folds: {error}."]}
    return {
        "data": dataset.name,
        "simulated": dataset.simulated,
        "fingerprint": dataset.fingerprint,
        "cascades": len(dataset.cascades),
        "classes": dict(zip(dataset.classes, counts.tolist(), strict=True)),
        "nodes": sum(sizes),
        "sizes": {"smallest": min(sizes), "median": float(np.median(sizes)), "largest": max(sizes)},
        "accounts": distinct_accounts - articles if dataset.has_accounts else 0,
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
        "unread": list(dataset.unread),
        "repairs": dict(dataset.repairs),
        "split": split,
        **hazards(dataset, experiment.fold_overlap if experiment else None, test_part=test),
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
