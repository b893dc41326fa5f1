"""The curves and breakdowns that the report draws, from stored predictions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats, Integers
from ..data.pruning import format_duration, parse_duration
from ..metrics.confusion import confusions, mcc_of
from ..results.comparison import model_label, setting
from ..results.schema import Result

Curves = dict[str, tuple[Floats, Floats]]

_ROC_POINTS = 101
_FEWEST_IN_A_BIN = 20


def _stacked(result: Result) -> tuple[Integers, Floats]:
    """Labels and probabilities of all repeats, end to end."""
    return result.predictions.labels, result.predictions.probabilities


def roc_curves(result: Result) -> Curves:
    from sklearn.metrics import roc_curve

    labels, probabilities = _stacked(result)
    curves = {}
    for label, name in enumerate(result.classes):
        false_rate, true_rate, _ = roc_curve(labels == label, probabilities[:, label])
        kept = np.unique(np.linspace(0, len(false_rate) - 1, _ROC_POINTS).astype(int))
        curves[name] = false_rate[kept], true_rate[kept]
    return curves


def calibration_curves(result: Result) -> Curves:
    from sklearn.calibration import calibration_curve

    labels, probabilities = _stacked(result)
    return {
        name: calibration_curve(
            labels == label, probabilities[:, label], n_bins=8, strategy="quantile"
        )[::-1]
        for label, name in enumerate(result.classes)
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


def _binned(result: Result, values: Integers, starts: list[int]) -> list[Bin]:
    bin_of = np.searchsorted(starts, values, side="right") - 1
    rows = result.predictions
    matrices = confusions(rows.labels, rows.predicted, bin_of, len(result.classes))
    bins = []
    for start, following, matrix in zip(starts, [*starts[1:], None], matrices, strict=False):
        name = f"{start}+" if following is None else f"{start}-{following - 1}"
        if (cascades := matrix.sum() / result.repeats) >= _FEWEST_IN_A_BIN:
            bins.append(
                Bin(str(start) if following == start + 1 else name, cascades, float(mcc_of(matrix)))
            )
    return bins


def deadline_series(results: Sequence[Result]) -> Iterator[tuple[Result, list[str], Curves]]:
    """For results that differ only in deadline: one of them, the deadlines, and MCC by model."""
    families = defaultdict(list)
    for result in results:
        families[tuple((setting(result) | {"deadline": None}).values())].append(result)
    for family in families.values():
        by_model: defaultdict[str, dict[float, float]] = defaultdict(dict)
        for result in sorted(family, key=lambda result: result.created):
            until = np.inf if result.spec.until is None else parse_duration(result.spec.until)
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
            yield max(family, key=lambda result: result.spec.until is None), names, curves


def example_rows(result: Result) -> Iterator[tuple[str, int]]:
    """For a few classes: a rightly classified cascade of middling confidence, and the most
    confidently wrong one."""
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
