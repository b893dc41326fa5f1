"""Rows of delimited text, however a person or a spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, tee
from typing import Any

from ..errors import InputError

Row = tuple[int, list[str]]
"""A line number and its cells."""
Columns = Mapping[str, Sequence[str]]
"""Column names, each with the other names that it goes by."""

_LINES_SEARCHED_FOR_HEADER = 30
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    """Those found, in the order asked for."""
    rows: Iterator[Row]
    unit: str = "line"
    separator: str = ","

    def error(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.name}, {self.unit} {line}: {cause}")

    def parse(self, **parsers: Callable[[str, str], Any]) -> Iterator[tuple[int, list[Any]]]:
        """Rows with each cell read by its column's parser, which may raise ValueError."""
        steps = [(parsers[column], column) for column in self.columns]
        line, cells = 0, [""]
        for line, cells in self.rows:
            # Semicolons come from spreadsheets that write a thousand as 1.000.
            if self.separator == ";" and (cell := next(filter(_THOUSANDS.fullmatch, cells), None)):
                raise self.error(
                    line,
                    f"the point in {cell} could mark thousands or decimals; "
                    "save the file with commas between cells",
                )
            try:
                pairs = zip(steps, cells, strict=True)
                values = [parser(column, cell) for (parser, column), cell in pairs]
            except ValueError as cause:
                raise self.error(line, cause) from None
            yield line, values
        if cells[0].lower() in ("total", "totals", "grand total", "sum"):
            raise self.error(line, "the last row looks like a total, not data; remove it")


def decode(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_table(
    name: str,
    data: bytes,
    required: Columns,
    optional: Columns | None = None,
    *,
    header_optional: bool = False,
    separators: str = ",;\t| ",
    is_value: Callable[[str], bool] = lambda cell: False,
) -> Table:
    """`is_value` recognises cells that mark their row as data, and so as no title."""
    beginning = decode(name, data)[:100_000].encode()
    heads = {separator: _head(beginning, separator) for separator in separators}
    for separator, head in heads.items():
        for index, (line, cells) in enumerate(head):
            if places := match_columns(f"{name}, line {line}", cells, required, optional or {}):
                for above, title in head[:index]:
                    if len(title) == len(cells) and all(map(_NUMBER.fullmatch, title)):
                        raise InputError(f"{name}, line {above}: a row of data above the header")
                rows = islice(_split(name, data, separator), index + 1, None)
                picked = _pick(name, rows, [*places.values()], len(cells))
                return Table(name, list(places), picked, separator=separator)
    if not header_optional:
        where = f"line {heads[','][0][0]}" if heads[","] else "line 1"
        raise InputError(f"{name}, {where}: expected a header with {', '.join(required)}")
    separator = max(separators, key=lambda mark: sum(len(cells) > 1 for _, cells in heads[mark]))
    return _positional(
        name, list(required), heads[separator], _split(name, data, separator), is_value
    )


def match_columns(
    where: str, header: Sequence[str], required: Columns, optional: Columns
) -> dict[str, int] | None:
    """Each column's place in the header, or None if a required one is absent."""
    spelt = [re.sub(r"[\s_-]+", "_", cell.lower().strip("# ")) for cell in header]
    found = {}
    for column, aliases in {**required, **optional}.items():
        names = [column] if column in spelt else aliases
        if places := [place for place, cell in enumerate(spelt) if cell in names]:
            found[column] = places
    if not required.keys() <= found.keys():
        return None
    for column, places in found.items():
        if len(places) > 1:
            raise InputError(f"{where}: more than one column could be {column!r}")
    return {column: places[0] for column, places in found.items()}


def _head(data: bytes, separator: str) -> list[Row]:
    """The first rows, as far as this separator makes sense of them."""
    rows: list[Row] = []
    with suppress(InputError):
        rows += islice(_split("", data, separator), _LINES_SEARCHED_FOR_HEADER)
    return rows


def _split(name: str, data: bytes, separator: str) -> Iterator[Row]:
    if separator == " ":
        data = data.replace(b"\t", b" ").replace("\xa0".encode(), b" ")
    lines, raw = tee(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline=""))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if len(spanned := list(islice(raw, reader.line_num - line + 1))) > 1:
                # A stray quote would swallow the rows after it.
                next(csv.reader(spanned, reader.dialect, strict=True))
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: a quote may not be closed ({error})") from None


def _pick(name: str, rows: Iterator[Row], places: list[int], width: int) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) != width:
            if len(cells) > width:
                raise InputError(f"{name}, line {line}: {len(cells)} cells; expected {width}")
            cells += [""] * (width - len(cells))
        yield line, [cells[place] for place in places]


def _positional(
    name: str,
    columns: list[str],
    head: list[Row],
    rows: Iterator[Row],
    is_value: Callable[[str], bool],
) -> Table:
    """A table whose header is absent, or has names that we do not know."""
    width = len(columns)
    start = 0
    while start < len(head) - 1 and _is_caption(head[start][1], head[-1][1]):
        if any(map(is_value, head[start][1])):
            break
        start += 1
    body = [cells for _, cells in head[start:]]
    pandas_header = ["", *map(str, range(width))]
    if body and body[0] in (pandas_header, pandas_header[1:]) and len(body[-1]) > width:
        start, body = start + 1, body[1:]
    indexed = bool(body) and all(
        len(cells) == width + 1 and cells[0] == str(index) for index, cells in enumerate(body)
    )
    places = [place + indexed for place in range(width)]
    return Table(name, columns, _pick(name, islice(rows, start, None), places, width + indexed))


def _is_caption(cells: list[str], data_row: list[str]) -> bool:
    """Whether a leading row is a title or header. A doubtful one is kept, to fail as data."""
    if re.match(r"\d+$", cells[0]) or re.search(r"\d{5}", " ".join(cells)):
        return False
    if len(cells) != len(data_row):
        return True
    return not any(map(_NUMBER.fullmatch, cells)) and any(map(_NUMBER.fullmatch, data_row))
