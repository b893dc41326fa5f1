"""The tables of one model, and of the models that share a board."""

from collections.abc import Sequence

from ..metrics import METRICS
from ..results.comparison import Board
from ..results.schema import Result
from . import wording
from .sheet import Cell, Table


def scores(models: Sequence[tuple[str, Result]], metrics: Sequence[str]) -> Table:
    header = ["Model", *(f"{wording.heading(metric)} [95%]" for metric in metrics)]
    rows: list[list[Cell]] = [
        [label, *(wording.score_cell(result.estimate(metric)) for metric in metrics)]
        for label, result in models
    ]
    return Table("scores", header, rows)


def board_scores(board: Board) -> Table:
    """The metric that ranks comes first."""
    metrics = sorted(METRICS, key=lambda metric: metric != board.metric)
    return scores([(entry.label, entry.result) for entry in board.entries], metrics)


def board_gaps(board: Board) -> Table:
    """Without rows, on a board of one model."""
    rows = [[e.label, *wording.gap_cells(e.difference)] for e in board.entries if e.difference]
    return Table("differences", ["Model", f"{wording.gap_name(board)} [95%]", "p"], rows)


def board_classes(board: Board) -> Table:
    rows = [
        [e.label, *row] for e in board.entries for row in wording.class_rows(e.result.per_class)
    ]
    return Table("per class", ["Model", *wording.CLASS_HEADER], rows, names=2)


def confusion(result: Result) -> Table:
    counts = zip(result.classes, result.confusion, strict=True)
    rows: list[list[Cell]] = [[name, *row] for name, row in counts]
    return Table("confusion", ["True / predicted", *result.classes], rows)


def confusion_in_words(result: Result) -> Table:
    """For more classes than there is room for columns. It leaves out only the zeros."""
    rows = []
    for name, counts in zip(result.classes, result.confusion, strict=True):
        answers = sorted(zip(result.classes, counts, strict=True), key=lambda pair: -pair[1])
        said = "; ".join(f"{answer}: {count:,}" for answer, count in answers if count)
        rows.append([name, said or "not tested"])
    return Table("confusion", ["True class", "Predicted as"], rows, is_text=True)
