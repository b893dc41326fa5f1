"""A comparison as Markdown, LaTeX, CSV or JSON."""

import json
import re
from collections.abc import Callable, Iterable

from ..files import csv_text
from ..notices import printable
from ..results.comparison import Comparison
from .wording import LEADERBOARD_HEADER, board_notes, leaderboard_row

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


def _markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown(comparison: Comparison) -> str:
    def row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_markdown_text, cells))} |"

    lines = []
    for board in comparison.boards:
        lines += [f"### {_markdown_text(board.title)}", "", row(LEADERBOARD_HEADER)]
        lines += ["|:--|" + "--:|" * (len(LEADERBOARD_HEADER) - 1)]
        lines += [*(row(leaderboard_row(entry)) for entry in board.entries), ""]
        lines += [*(f"- {_markdown_text(note)}" for note in board_notes(board)), ""]
    return "\n".join(lines)


def latex(comparison: Comparison) -> str:
    def text(words: str) -> str:
        return printable(words).translate(_LATEX)

    def row(cells: Iterable[str]) -> str:
        return " & ".join(map(text, cells)) + r" \\"

    lines = []
    for board in comparison.boards:
        caption = text(" ".join([f"{board.title}.", *board_notes(board)]))
        lines += [r"\begin{table}", r"\centering\footnotesize", rf"\caption{{{caption}}}"]
        lines += [r"\begin{tabular}{lrrrrr}", r"\hline", row(LEADERBOARD_HEADER), r"\hline"]
        lines += [row(leaderboard_row(entry)) for entry in board.entries]
        lines += [r"\hline", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)


def as_csv(comparison: Comparison) -> str:
    rows = comparison.rows()
    return csv_text([list(rows[0]), *(list(row.values()) for row in rows)])


def as_json(comparison: Comparison) -> str:
    boards = [{"setting": board.title, "differs": board.differs} for board in comparison.boards]
    return json.dumps({"results": comparison.rows(), "boards": boards}, indent=2) + "\n"


EXPORTS: dict[str, Callable[[Comparison], str]] = {
    "markdown": markdown,
    "latex": latex,
    "csv": as_csv,
    "json": as_json,
}
