"""The report's figures and what each means. None is drawn until it is known to be shown."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..metrics import Estimate
from ..results.comparison import Board, Entry
from . import breakdowns, wording
from .breakdowns import FEW_CASCADES, MOST_CURVES, Bin
from .findings import SWEEP_MEANINGS, quoted
from .layout import Sweep, step_value
from .overviews import SWEPT, sweep_title

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

MOST_FIGURES = 60
_MOST_ROWS, _MOST_LINES = 20, 4
_CHANCE = {"mcc": 0, "auc": 0.5}
# When there are too many figures, the last kinds go first. Each model down a ranking is one later.
ALWAYS, RANKING, BREAKDOWN, DETAIL = range(4)


@dataclass(eq=False)
class Figure:
    name: str
    title: str
    explanation: str
    priority: int
    draw: Callable[[Any], Drawing]
    """Given the module `charts`, which imports Matplotlib."""
    files: dict[str, bytes] = field(default_factory=dict)
    """By format, once it is drawn."""


def draw_foremost(figures: Sequence[Figure], formats: Sequence[str]) -> int:
    """Returns how many were left out, to keep the page small and quick."""
    ranked = sorted(figures, key=lambda figure: figure.priority)
    chosen = ranked[: MOST_FIGURES + sum(each.priority == ALWAYS for each in figures)]
    if chosen:
        from . import charts

        with charts.style():
            for figure in chosen:
                figure.files = charts.render(figure.name, figure.draw(charts), formats)
    return len(figures) - len(chosen)


def _leading(shown: int, of: int, what: str = "leading models") -> str:
    return f" Only the {shown} {what} are drawn." if of > shown else ""


def ranking(board: Board, on: str) -> Figure:
    name, entries = wording.heading(board.metric), board.entries[:_MOST_ROWS]
    rows = {entry.label: entry.result.estimate(board.metric) for entry in entries}
    chance = " The dotted line is chance." * (board.metric in _CHANCE)
    return Figure(
        "scores",
        f"{name} on {on}",
        "A dot is a model's score and its bar the 95% interval; further right is better."
        + chance
        + _leading(_MOST_ROWS, len(board.entries)),
        RANKING,
        lambda charts: charts.intervals(name, rows, _CHANCE.get(board.metric, 0)),
    )


def gaps(board: Board, on: str) -> Figure:
    found = [(entry.label, entry.difference) for entry in board.entries if entry.difference]
    rows = {label: Estimate(gap.estimate, gap.low, gap.high) for label, gap in found[:_MOST_ROWS]}
    reference = quoted(board.reference.label)
    return Figure(
        "differences",
        f"Difference from {reference} on {on}",
        f"Left of the dotted line is worse than {reference}. A bar that crosses the line is a "
        "difference that could be luck." + _leading(_MOST_ROWS, len(found)),
        BREAKDOWN,
        lambda charts: charts.intervals(wording.gap_name(board), rows, 0),
    )


def folds(board: Board, on: str) -> Figure:
    rows = {e.label: [fold.mcc for fold in e.result.folds] for e in board.entries[:_MOST_ROWS]}
    return Figure(
        "folds",
        f"MCC of each fold on {on}",
        "A dot is one trained copy of the model on its own test cascades. Dots far apart mean that "
        "the score depends on which cascades are tested, or on luck in training."
        + _leading(_MOST_ROWS, len(board.entries)),
        DETAIL,
        lambda charts: charts.spread("MCC", rows),
    )


def binned(
    name: str,
    title: str,
    meaning: str,
    axis: str,
    bins: Mapping[str, Sequence[Bin]],
    order: Sequence[str],
) -> Figure:
    """`bins` has the best model first."""
    series = {model: [each.mcc for each in bins[model]] for model in list(bins)[:_MOST_LINES]}
    names = [each.name for each in next(iter(bins.values()))]
    ticks = list(zip(np.linspace(0, 1, len(names)), names, strict=True))
    return Figure(
        name,
        title,
        f"{meaning} Bars are 95% intervals, and the dotted line is chance."
        + _leading(_MOST_LINES, len(bins)),
        BREAKDOWN,
        lambda charts: charts.steps((axis, "MCC"), ticks, series, order),
    )


def sweep_curve(sweep: Sweep, metric: str, order: Sequence[str]) -> Figure | None:
    series = {
        model: [
            s.newest[model].estimate(metric) if model in s.newest else None for s in sweep.steps
        ]
        for model in sweep.models
    }
    peaks = {k: max(each.value for each in v if each) for k, v in series.items() if any(v)}
    if not peaks:
        return None
    leading = sorted(peaks, key=lambda model: -peaks[model])[:MOST_CURVES]
    series = {model: estimates for model, estimates in series.items() if model in leading}
    values = np.array([step.cut[sweep.setting] for step in sweep.steps])
    is_share, has_whole = sweep.setting == "train_size", bool(np.isinf(values[-1]))
    places = values if is_share else _logarithmic(values)
    ticks = list(zip(places, (step_value(sweep.setting, s) for s in sweep.steps), strict=True))
    labels = SWEPT[sweep.setting] + " (log scale)" * (not is_share), wording.heading(metric)
    looks = list(dict.fromkeys([*order, *series]))
    return Figure(
        f"sweep {sweep.setting}",
        sweep_title(sweep, metric),
        f"{SWEEP_MEANINGS[sweep.setting]} Bars are 95% intervals."
        + " The dotted line is chance." * (metric in _CHANCE)
        + " Whole cascades stand apart, on the right." * has_whole
        + _leading(MOST_CURVES, len(peaks)),
        ALWAYS,
        lambda charts: charts.steps(labels, ticks, series, looks, _CHANCE.get(metric), has_whole),
    )


def _logarithmic(values: np.ndarray) -> np.ndarray:
    """Places from 0 to 1. Whole cascades are off any scale, and get a place of their own."""
    logs = np.log(np.maximum(values[np.isfinite(values)], 0.1))
    places = (logs - logs[0]) / np.ptp(logs) if np.ptp(logs) else np.full(len(logs), 0.4)
    return np.append(0.78 * places, 1) if len(logs) < len(values) else places


def of_model(entry: Entry, on: str, rank: int) -> list[Figure]:
    result, about = entry.result, f"{quoted(entry.label)} on {on}"
    classes = _leading(MOST_CURVES, len(result.classes), "commonest classes")
    priority = DETAIL + rank
    of_probabilities = [
        Figure(
            "precision recall",
            f"Precision and recall of {about}",
            "To find more of a class (rightwards), a model must accept more false alarms "
            "(downwards). Higher is better; guessing would be a flat line at the height where "
            "the curve ends." + classes,
            priority - (rank == 0),
            lambda charts: charts.curves(
                ("Recall", "Precision"), breakdowns.precision_recall_curves(result)
            ),
        ),
        Figure(
            "roc",
            f"ROC curves of {about}",
            "How much of a class is found, against how much of the rest is flagged by mistake. "
            "The diagonal is guessing, and the area under a curve is that class's AUC." + classes,
            priority,
            lambda charts: charts.curves(
                ("False positive rate", "True positive rate"), breakdowns.roc_curves(result), True
            ),
        ),
        Figure(
            "calibration",
            f"Calibration of {about}",
            "On the diagonal, the model's probabilities can be taken at face value; below it, they "
            f"are too high. A hollow point rests on fewer than {FEW_CASCADES} cascades." + classes,
            priority,
            lambda charts: charts.calibration(breakdowns.calibration_points(result)),
        ),
    ]
    # A baseline gives all of a fold's cascades the same probabilities, which make no curve.
    is_constant = len(np.unique(result.predictions.probabilities[:, 0])) <= len(result.folds)
    figures = [] if is_constant and result.collapsed else of_probabilities
    if curves := breakdowns.training_curves(result):
        first = dict(list(curves.items())[:MOST_CURVES])
        figures.append(
            Figure(
                "training",
                f"Training of {about}",
                "What the model logged at each pass over its training data, a line per fold. A "
                "validation loss that rises while the training loss falls is overfitting."
                + _leading(MOST_CURVES, len(curves), "curves logged first"),
                priority,
                lambda charts: charts.training(first),
            )
        )
    return figures
