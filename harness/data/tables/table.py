"""Columns that know where their cells came from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError
from ..ids import Mask
from .header import Header, Row

_TOTALS = ("total", "totals", "grand total", "sum")
_ROWS_PER_BATCH = 50_000
_ROW_NAMES_HINT = ". If the first is a row name from R, write the table with row.names = FALSE"


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.Array
    """Text without spaces around it, or the type that a Parquet file or a data frame gave."""
    locate: Callable[[int], str]
    """From a row number to the file and line."""
    points_may_group: bool = False
    """Whether it may come from a spreadsheet that writes a thousand as 1.000."""

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.locate(int(row))}: {cause}")

    def refuse(self, wrong: Mask | pa.Array, cause: str) -> None:
        """Raise for the first wrong cell, if any. `cause` may use {name} and {cell}."""
        if len(rows := np.flatnonzero(as_mask(wrong))):
            cell = str(self.cells[int(rows[0])].as_py()).strip()[:80]
            raise self.error(rows[0], cause.format(name=self.name, cell=cell))

    def part(self, rows: NDArray[np.int64]) -> Column:
        """These rows alone, given in rising order."""
        if len(rows) == len(self.cells):
            return self
        return replace(self, cells=self.cells.take(rows), locate=lambda n: self.locate(rows[n]))

    @property
    def is_text(self) -> bool:
        return bool(self.cells.type == pa.large_string())

    def text(self) -> pa.Array:
        """Empty where the cells are null."""
        try:
            if isinstance(self.cells.type, pa.ExtensionType):
                # Such as pandas' periods, which would be cast to the numbers that store them.
                raise pa.ArrowTypeError
            cells = self.cells.cast(pa.large_string())
        except pa.ArrowException:
            raise self.error(0, f"{self.name} cannot be of the type {self.cells.type}") from None
        return cells.fill_null("") if cells.null_count else cells


@dataclass(frozen=True)
class Table:
    name: str
    headings: Sequence[str]
    places: dict[str, int]
    """Where the columns that the reader asked for are, by our names."""
    cells: Callable[[int], pa.ChunkedArray]
    """Reads the column at a place."""
    locate: Callable[[int], str]
    points_may_group: bool = False

    def __contains__(self, name: str) -> bool:
        return name in self.places

    def __getitem__(self, name: str) -> Column:
        return self.column(self.places[name])

    @property
    def others(self) -> list[str]:
        """The headings that the reader did not ask for."""
        used = self.places.values()
        return [name for place, name in enumerate(self.headings) if name and place not in used]

    def other(self, heading: str, rows: int | None = None) -> Column:
        if self.headings.count(heading) > 1:
            raise InputError(f"{self.name}: more than one column is called {heading!r}")
        return self.column(self.headings.index(heading), rows)

    def taking(self, **places: int) -> Table:
        """With further columns under our names."""
        return replace(self, places=self.places | places)

    def with_cells(self, name: str, cells: pa.Array) -> Table:
        """With other content in one of our columns."""
        own, changed = self.places[name], pa.chunked_array([cells])
        return replace(self, cells=lambda place: changed if place == own else self.cells(place))

    def column(self, place: int, rows: int | None = None) -> Column:
        cells = self.cells(place)[:rows]
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        if cells.type in (pa.string(), pa.string_view()):
            cells = cells.cast(pa.large_string())
        whole = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
        if whole.type == pa.large_string() and not only_bytes(whole, "!", "~"):
            whole = pc.utf8_trim_whitespace(whole)
        return Column(self.headings[place], whole, self.locate, self.points_may_group)


def as_mask(truths: Mask | pa.Array) -> Mask:
    if isinstance(truths, np.ndarray):
        return truths
    return (truths.fill_null(False) if truths.null_count else truths).to_numpy(zero_copy_only=False)


def only_bytes(text: pa.Array, lowest: str, highest: str) -> bool:
    """True shows that no cell has another character, far sooner than a look at each cell would."""
    held = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    return bool(held.min(initial=255) >= ord(lowest) and held.max(initial=0) <= ord(highest))


def matches(text: pa.Array, pattern: str) -> Mask:
    """Which cells match whole."""
    return as_mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def filled_rows(rows: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Row]:
    for line, row in rows:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def to_columns(where: str, rows: Iterator[Row], width: int) -> list[pa.ChunkedArray]:
    """Short rows are filled with empty cells. `where` lacks only a line number."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(rows, _ROWS_PER_BATCH)):
        cells: list[str] = []
        for line, row in batch:
            if len(row) > width:
                is_first = not cells and not chunks[0]
                hint = _ROW_NAMES_HINT if is_first and len(row) == width + 1 else ""
                raise InputError(f"{where} {line}: {len(row)} cells; expected {width}{hint}")
            cells += row + [""] * (width - len(row))
        for place, column in enumerate(chunks):
            column.append(pa.array(cells[place::width], pa.large_string()))
    return [pa.chunked_array(column, pa.large_string()) for column in chunks]


def _repeated_headers(header: Header, columns: Sequence[pa.ChunkedArray]) -> NDArray[np.int64]:
    """The rows at which further files begin, if several were joined end to end."""
    rows = np.flatnonzero(pc.equal(columns[-1], header.headings[-1]).to_numpy())
    for heading, column in zip(header.headings, columns, strict=True):
        if len(rows):
            cells = pc.utf8_trim(column.take(rows), " \N{BYTE ORDER MARK}")
            rows = rows[pc.equal(cells, heading).to_numpy()]
    return rows


def text_table(
    name: str,
    header: Header,
    columns: Sequence[pa.ChunkedArray],
    locate: Callable[[int], str],
    points_may_group: bool = False,
) -> Table:
    if header.line and len(repeats := _repeated_headers(header, columns)):
        kept, locate_among_all = np.delete(np.arange(len(columns[0])), repeats), locate
        columns = [column.take(kept) for column in columns]

        def locate(row: int) -> str:
            return locate_among_all(kept[row])

    if rows := len(columns[0]):
        for place in 0, *header.places.values():
            *above, last = (cell.strip().lower() for cell in columns[place][-2:].to_pylist())
            is_first_cell = not any(column[-1].as_py().strip() for column in columns[:place])
            if is_first_cell and last.rstrip(":") in _TOTALS and last not in above:
                raise InputError(
                    f"{locate(rows - 1)}: the last row looks like a total, not data; remove it"
                )
    return Table(
        name, header.headings, header.places, columns.__getitem__, locate, points_may_group
    )
