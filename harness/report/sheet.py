"""A table that can be shown on the page, in a terminal, and as Markdown, CSV or LaTeX."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from ..files import csv_text
from ..metrics import Estimate
from ..notices import printable

FAILED, ABSENT = "failed", "not run"
COLUMN_GAP = 2
_WIDEST_NAME, _WIDEST_HEADING = 24, 13


@dataclass(frozen=True)
class Score:
    estimate: Estimate
    value: str
    interval: str
    mark: str = ""
    bold: bool = False

    def __str__(self) -> str:
        return f"{self.value}{self.mark} {self.interval}"


@dataclass(frozen=True)
class Rounded:
    """A number without an interval."""

    exact: float
    text: str

    def __str__(self) -> str:
        return self.text


Cell = str | int | Score | Rounded
Measure = Callable[[str], float]


@lru_cache(4096)
def text_width(text: str) -> float:
    """Roughly, in digits of a proportional font."""
    narrow = sum(letter in " .,:;[]()iljft-" for letter in text)
    capitals = sum(letter.isupper() or letter in "mw%" for letter in text)
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in text)
    return len(text) - 0.35 * narrow + 0.6 * capitals + wide


def shown(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


@dataclass(frozen=True)
class Table:
    name: str
    """For its files."""
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    explanation: str = ""
    names: int = 1
    """So many columns on the left say what a row is about."""
    is_text: bool = False
    """Whether the other columns hold words too."""
    columns_are: str = ""
    """What the other columns stand for, if they would serve as rows too."""

    @property
    def caption(self) -> str:
        return f"{self.title}. {self.explanation}".strip()

    def column(self, place: int) -> list[Cell]:
        return [row[place] for row in self.rows]

    def holds_text(self, place: int) -> bool:
        return self.is_text or place < self.names

    def widths(self, stacked: bool, measure: Measure = text_width) -> list[float]:
        """Of each column, once long words are wrapped. `stacked` puts intervals under values."""

        def width(cell: Cell) -> float:
            return measure(cell.interval if stacked and isinstance(cell, Score) else shown(cell))

        return [
            max(
                min(measure(heading), _WIDEST_HEADING),
                min(max(map(width, self.column(place)), default=0), _WIDEST_NAME),
            )
            + COLUMN_GAP
            for place, heading in enumerate(self.header)
        ]

    def blocks(self, room: float, measure: Measure = text_width) -> list[Self]:
        """The fewest tables, of about as many columns each, that fit so many digits of width."""
        if self.is_text:
            # Words can wrap instead.
            return [self]
        widths = self.widths(True, measure)
        names, others = list(range(self.names)), list(range(self.names, len(widths)))
        parts = [others]
        for count in range(1, len(others) + 1):
            size = -(-len(others) // count)
            parts = [others[start : start + size] for start in range(0, len(others), size)]
            if all(sum(widths[place] for place in names + part) <= room for part in parts):
                break
        return [self._with_columns(names + part) for part in parts]

    def turned(self) -> Self:
        """With its columns as rows."""
        (_, *header), *rows = zip(self.header, *self.rows, strict=True)
        header = [self.columns_are, *map(shown, header)]
        return replace(self, header=header, rows=rows, columns_are=self.header[0])

    def _with_columns(self, places: list[int]) -> Self:
        header, *rows = ([row[place] for place in places] for row in (self.header, *self.rows))
        return replace(self, header=list(map(str, header)), rows=rows)


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown_grid(table: Table) -> str:
    def text(cell: Cell) -> str:
        if not isinstance(cell, Score):
            return markdown_text(shown(cell))
        value = f"**{cell.value}**" if cell.bold else cell.value
        return f"{value}{cell.mark} {cell.interval}"

    def line(cells: Iterable[Cell]) -> str:
        return f"| {' | '.join(map(text, cells))} |\n"

    sides = (":--|" if table.holds_text(place) else "--:|" for place in range(len(table.header)))
    return "".join([line(table.header), "|", *sides, "\n", *map(line, table.rows)])


def as_markdown(table: Table) -> str:
    return f"Table: {markdown_text(table.caption)}\n\n{markdown_grid(table)}"


def _in_full(cell: Cell) -> str | float:
    if isinstance(cell, Score):
        return cell.estimate.value
    return cell.exact if isinstance(cell, Rounded) else cell


def as_csv(table: Table) -> str:
    """Numbers in full, with an interval's ends and a mark in columns of their own."""
    columns: list[list[object]] = []
    for place, heading in enumerate(table.header):
        cells = table.column(place)
        scores = [cell if isinstance(cell, Score) else None for cell in cells]
        columns.append([heading, *map(_in_full, cells)])
        if any(scores):
            columns.append([f"{heading} low", *(each and each.estimate.low for each in scores)])
            columns.append([f"{heading} high", *(each and each.estimate.high for each in scores)])
        if any(each.mark for each in scores if each):
            columns.append([f"{heading} mark", *(each and each.mark for each in scores)])
    return csv_text(zip(*columns, strict=True))
