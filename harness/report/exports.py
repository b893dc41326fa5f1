"""A comparison as Markdown, LaTeX, CSV or JSON."""

import json
from collections.abc import Callable
from dataclasses import replace

from ..files import csv_text
from ..results.comparison import Board, Comparison
from .file_names import FileNames
from .latex import as_latex
from .sheet import Table, markdown_grid, markdown_text
from .tabulate import board_classes, board_gaps, board_scores
from .wording import board_notes


def _tables(board: Board) -> list[Table]:
    tables = board_scores(board), board_gaps(board), board_classes(board)
    return [table for table in tables if table.rows]


def markdown(comparison: Comparison) -> str:
    lines = []
    for board in comparison.boards:
        lines += [f"### {markdown_text(board.title)}", "", *map(markdown_grid, _tables(board))]
        lines += [*(f"- {markdown_text(note)}" for note in board_notes(board)), ""]
    return "\n".join(lines)


def latex(comparison: Comparison) -> str:
    floats, names = [], FileNames()
    for board in comparison.boards:
        scores, *others = _tables(board)
        for table in replace(scores, explanation=" ".join(board_notes(board))), *others:
            floats.append(as_latex(replace(table, name=names(table.name), title=board.title)))
    return "\n".join(floats)


def as_csv(comparison: Comparison) -> str:
    rows = comparison.rows(flat=True)
    # Boards may have different classes.
    header = list(dict.fromkeys(name for row in rows for name in row))
    return csv_text([header, *([row.get(name) for name in header] for row in rows)])


def as_json(comparison: Comparison) -> str:
    boards = [{"setting": board.title, "differs": board.differs} for board in comparison.boards]
    return json.dumps({"results": comparison.rows(), "boards": boards}, indent=2) + "\n"


EXPORTS: dict[str, Callable[[Comparison], str]] = {
    "markdown": markdown,
    "latex": latex,
    "csv": as_csv,
    "json": as_json,
}
