"""The curves and breakdowns that the report shows, from stored predictions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats
from ..metrics import Estimate, estimate
from ..results.comparison import Board
from ..results.schema import Result

Curves = dict[str, tuple[Floats, Floats]]

MOST_CURVES = 7
FEW_CASCADES = 20
_POINTS = 120
_CALIBRATION_BINS = 10


def _each_class(result: Result) -> Iterator[tuple[str, np.ndarray, Floats]]:
    """For the commonest tested classes: the name, which rows have it, and its probabilities."""
    rows = result.predictions
    labels, counts = np.unique(rows.labels, return_counts=True)
    for label in np.sort(labels[np.argsort(-counts, kind="stable")[:MOST_CURVES]]):
        yield result.classes[label], rows.labels == label, rows.probabilities[:, label]


def _flagged(members: np.ndarray, probabilities: Floats) -> tuple[np.ndarray, np.ndarray]:
    """How many members, and how many others, reach each of a falling row of thresholds."""
    rank = np.unique(-probabilities, return_inverse=True)[1]
    hits, false_alarms = (np.cumsum(np.bincount(rank, each)) for each in (members, ~members))
    # Spaced evenly in both counts, since a rare class's curve is all in its few members.
    progress = hits / hits[-1] + false_alarms / false_alarms[-1]
    kept = np.unique(np.searchsorted(progress, np.linspace(0, 2, _POINTS)))
    return hits[kept], false_alarms[kept]


def roc_curves(result: Result) -> Curves:
    curves = {}
    for name, members, probabilities in _each_class(result):
        hits, false_alarms = _flagged(members, probabilities)
        curves[name] = np.r_[0, false_alarms / false_alarms[-1]], np.r_[0, hits / hits[-1]]
    return curves


def precision_recall_curves(result: Result) -> Curves:
    """Steps, which end at a recall of 1 and the class's share: the precision of guessing.

    A straight line between two thresholds would claim a precision that no threshold has.
    """
    curves = {}
    for name, members, probabilities in _each_class(result):
        hits, false_alarms = _flagged(members, probabilities)
        recall, precision = hits / hits[-1], hits / (hits + false_alarms)
        curves[name] = np.r_[0, recall.repeat(2)[:-1]], precision.repeat(2)
    return curves


def calibration_points(result: Result) -> dict[str, tuple[Floats, Floats, Floats]]:
    """Per tenth of the scale: the mean probability, the share that has the class, and how many.

    Bins of equal counts would merge all the confident predictions of a rare class.
    """
    points = {}
    for name, members, probabilities in _each_class(result):
        tenth = np.minimum((probabilities * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
        place = np.unique(tenth, return_inverse=True)[1]
        counts = np.bincount(place)
        said, seen = (np.bincount(place, each) / counts for each in (probabilities, members))
        points[name] = said, seen, counts / result.repeats
    return points


def training_curves(result: Result) -> dict[str, list[Floats]]:
    curves = defaultdict(list)
    for fold in (fold for fold in result.folds if fold.repeat == 0):
        for name, points in fold.curves.items():
            if np.isfinite(values := np.array(points, float)).any():
                curves[name].append(values)
    return dict(curves)


@dataclass(frozen=True)
class Bin:
    name: str
    cascades: int
    """On average over repeats, rounded up."""
    mcc: Estimate | None
    """None where all the cascades are of one class."""


def mcc_by_size(board: Board) -> dict[str, list[Bin]]:
    best = board.entries[0].result
    sizes = np.array(best.cascades.sizes)[best.predictions.cascade]
    starts = np.unique(np.percentile(sizes, [0, 25, 50, 75], method="lower"))
    return {e.label: _binned(e.result, sizes, starts.tolist()) for e in board.entries}


def mcc_by_known_accounts(board: Board) -> dict[str, list[Bin]]:
    # A board's models have the same rows, so one model's counts give them all the same bins.
    known = np.array(board.entries[0].result.rows.known_accounts)
    return {e.label: _binned(e.result, known, [0, 1, 3, 10, 30]) for e in board.entries}


def _binned(result: Result, values: np.ndarray, starts: list[int]) -> list[Bin]:
    """`values` has one for each prediction. Only empty bins are left out."""
    bin_of, bins = np.searchsorted(starts, values, side="right") - 1, []
    for number, (start, following) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
        name = f"{start}+" if following is None else f"{start}-{following - 1}"
        rows = result.predictions.take(bin_of == number)
        if cascades := -(-len(rows.labels) // result.repeats):
            mcc = estimate(rows, "mcc") if len(np.unique(rows.labels)) > 1 else None
            bins.append(Bin(str(start) if following == start + 1 else name, cascades, mcc))
    return bins


def example_rows(result: Result) -> Iterator[tuple[str, int]]:
    """For a few classes: a rightly classified cascade of middling confidence, and the most
    confidently wrong one. Each is a row of the predictions."""
    first = result.predictions.take(result.predictions.repeat == 0)
    labels, predicted = first.labels, first.predicted
    confidence = first.probabilities[np.arange(len(labels)), predicted]
    ranked = confidence.argsort(kind="stable")
    for kind, chosen, place in (
        ("Typical", predicted == labels, 0.5),
        ("Confidently wrong", predicted != labels, 1),
    ):
        for label in range(min(4, len(result.classes))):
            if len(rows := ranked[(chosen & (labels == label))[ranked]]):
                yield kind, int(rows[int(place * (len(rows) - 1))])
