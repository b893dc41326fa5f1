"""A comparison as Markdown, LaTeX, CSV or JSON."""

import json
import re
from collections.abc import Callable, Iterable

from ..files import csv_text
from ..notices import printable
from ..results.comparison import Board, Comparison
from .wording import Table, board_classes, board_gaps, board_notes, board_scores

_LATEX = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {bracket: f"{{{bracket}}}" for bracket in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def _tables(board: Board) -> list[Table]:
    tables = board_scores(board), board_gaps(board), board_classes(board)
    return [table for table in tables if table[1:]]


def _alignments(table: Table) -> str:
    return "".join("l" if name in ("Model", "Class") else "r" for name in table[0])


def _markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown(comparison: Comparison) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_markdown_text, cells))} |"

    lines = []
    for board in comparison.boards:
        lines += [f"### {_markdown_text(board.title)}", ""]
        for table in _tables(board):
            rule = "".join(":--|" if side == "l" else "--:|" for side in _alignments(table))
            lines += [row(table[0]), f"|{rule}", *map(row, table[1:]), ""]
        lines += [*(f"- {_markdown_text(note)}" for note in board_notes(board)), ""]
    return "\n".join(lines)


def latex(comparison: Comparison) -> str:
    def text(words: str) -> str:
        return printable(words).translate(_LATEX)

    def row(cells: Iterable[str]) -> str:
        return " & ".join(map(text, cells)) + r" \\"

    def float_of(table: Table, caption: str) -> list[str]:
        return [
            *(r"\begin{table}", r"\centering\footnotesize", rf"\caption{{{text(caption)}}}"),
            rf"\begin{{tabular}}{{{_alignments(table)}}}",
            *(r"\hline", row(table[0]), r"\hline", *map(row, table[1:]), r"\hline"),
            *(r"\end{tabular}", r"\end{table}", ""),
        ]

    lines = []
    for board in comparison.boards:
        scores, *others = _tables(board)
        lines += float_of(scores, " ".join([f"{board.title}.", *board_notes(board)]))
        for table in others:
            lines += float_of(table, f"{board.title}.")
    return "\n".join(lines)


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
