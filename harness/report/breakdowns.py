"""The curves and breakdowns that the report draws, from stored predictions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats
from ..data.pruning import format_duration
from ..metrics import score
from ..results.comparison import setting
from ..results.naming import deadline, model_label, title
from ..results.schema import Result

Curves = dict[str, tuple[Floats, Floats]]

_ROC_POINTS = 101
_FEWEST_IN_A_BIN = 20


def _each_class(result: Result) -> Iterator[tuple[str, np.ndarray, Floats]]:
    """For each class that was tested: its name, which rows have it, and its probabilities."""
    rows = result.predictions
    for label in np.unique(rows.labels):
        yield result.classes[label], rows.labels == label, rows.probabilities[:, label]


def roc_curves(result: Result) -> Curves:
    from sklearn.metrics import roc_curve

    curves = {}
    for name, members, probabilities in _each_class(result):
        false_rate, true_rate, _ = roc_curve(members, probabilities)
        kept = np.unique(np.linspace(0, len(false_rate) - 1, _ROC_POINTS).astype(int))
        curves[name] = false_rate[kept], true_rate[kept]
    return curves


def calibration_curves(result: Result) -> Curves:
    from sklearn.calibration import calibration_curve

    return {
        name: calibration_curve(members, probabilities, n_bins=8, strategy="quantile")[::-1]
        for name, members, probabilities in _each_class(result)
    }


def training_curves(result: Result) -> dict[str, list[Floats]]:
    curves = defaultdict(list)
    for fold in (fold for fold in result.folds if fold.repeat == 0):
        for name, points in fold.curves.items():
            curves[name].append(np.array(points, float))
    return dict(curves)


@dataclass(frozen=True)
class Bin:
    name: str
    cascades: float
    """On average over repeats."""
    mcc: float


def mcc_by_size(result: Result) -> list[Bin]:
    sizes = np.array(result.cascades.sizes)[result.predictions.cascade]
    starts = np.unique(np.percentile(sizes, [0, 25, 50, 75], method="lower"))
    return _binned(result, sizes, starts.tolist())


def mcc_by_known_accounts(result: Result) -> list[Bin]:
    return _binned(result, np.array(result.rows.known_accounts), [0, 1, 3, 10, 30])


def _binned(result: Result, values: np.ndarray, starts: list[int]) -> list[Bin]:
    """`values` has one for each prediction."""
    bin_of, bins = np.searchsorted(starts, values, side="right") - 1, []
    for number, (start, following) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
        name = f"{start}+" if following is None else f"{start}-{following - 1}"
        rows = result.predictions.take(bin_of == number)
        if (cascades := len(rows.labels) / result.repeats) >= _FEWEST_IN_A_BIN:
            mcc = score(rows, "mcc") or 0
            bins.append(Bin(str(start) if following == start + 1 else name, cascades, mcc))
    return bins


def deadline_series(results: Sequence[Result]) -> Iterator[tuple[str, list[str], Curves]]:
    """For results that differ only in deadline: their title, the deadlines, and MCC by model."""
    families = defaultdict(list)
    for result in results:
        families[tuple((setting(result) | {"deadline": None}).values())].append(result)
    for family in families.values():
        by_model: defaultdict[str, dict[float, float]] = defaultdict(dict)
        for result in sorted(family, key=lambda result: result.created):
            seconds = deadline(result)
            until = np.inf if seconds is None else seconds
            by_model[model_label(result)][until] = result.mcc
        several = {name: scores for name, scores in by_model.items() if len(scores) > 1}
        if deadlines := sorted(set().union(*several.values())):
            names = ["whole" if until == np.inf else format_duration(until) for until in deadlines]
            curves = {
                name: (
                    np.searchsorted(deadlines, sorted(scores)).astype(np.float64),
                    np.array([scores[at] for at in sorted(scores)]),
                )
                for name, scores in several.items()
            }
            yield title(sorted(family, key=lambda each: deadline(each) is not None)), names, curves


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
