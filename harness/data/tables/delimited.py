"""Delimited text, however a person or a spreadsheet saved it."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, tee

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import InputError
from .header import ROWS_SEARCHED, Header, Layout, Row, implied_header, named_header
from .table import Column, Table, as_mask, filled_rows, text_table, to_columns
from .text import decode

_BYTES_SEARCHED = 2**20
_BLOCK_BYTES = 2**24


def read_delimited(name: str, data: bytes, layout: Layout) -> Table:
    if not data.isascii():
        data = decode(name, data).encode()
    separator, header = _find_header(name, data[:_BYTES_SEARCHED], layout)
    width = saved = len(header.headings)
    if header.line and separator != " ":
        # A note beside the table is saved as a further column, which has no name.
        saved = _cells_in_line(data, header.line, separator)

    def body() -> Iterator[Row]:
        rows = islice(_rows(name, data, separator), header.rows_before_data, None)
        return header.without_notes(rows) if saved > width else rows

    def locate(row: int) -> str:
        # Lines are counted only for a message, as blank ones and quoted breaks shift them.
        return f"{name}, line {next(islice(body(), row, None))[0]}"

    columns = None
    if separator != " " and (first := next(body(), None)):
        columns = _regular_columns(data, first[0], separator, saved)
    if not columns or any(pc.any(pc.not_equal(notes, "")).as_py() for notes in columns[width:]):
        columns = to_columns(f"{name}, line", body(), width)
    columns = columns[:width]
    if separator == "\t" and b'"' in data:
        # Many programs write tabs and never quote, so two stray quotes can swallow rows.
        for place, cells in enumerate(columns):
            swallows = pc.match_substring_regex(cells, r"(?s)\t.*\n|\n.*\t").to_numpy()
            column = Column(header.headings[place], cells, locate)
            column.refuse(swallows, "a quote in {name} takes in the next rows; remove or double it")
    return text_table(name, header, columns, locate, points_may_group=separator in ";\t")


def _find_header(name: str, beginning: bytes, layout: Layout) -> tuple[str, Header]:
    heads: dict[str, list[Row]] = {}
    for separator in layout.separators:
        head = heads[separator] = []
        if heads.keys() != {separator} and separator.encode() not in beginning:
            continue
        # Quotes may make no sense under the wrong separator.
        with suppress(InputError):
            head += islice(_rows(name, beginning, separator), ROWS_SEARCHED)
        if header := named_header(f"{name}, line", head, layout):
            return separator, header
    if layout.unnamed:
        separator = max(heads, key=lambda mark: sum(len(cells) > 1 for _, cells in heads[mark]))
        return separator, implied_header(f"{name}, line", heads[separator], layout)
    if not beginning.strip():
        raise InputError(f"{name} is empty")
    rows = [(f"{name}, line {line}", cells) for head in heads.values() for line, cells in head]
    raise layout.mismatch(rows or [(f"{name}, line 1", [])])


def _lines(data: bytes) -> io.TextIOWrapper:
    # Only the end of a cut-off beginning can be invalid.
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="ignore", newline="")


def _cells_in_line(data: bytes, line: int, separator: str) -> int:
    lines = islice(_lines(data), line - 1, None)
    return len(next(csv.reader(lines, delimiter=separator, skipinitialspace=True)))


def _rows(name: str, data: bytes, separator: str) -> Iterator[Row]:
    """The rows that are not blank. They may be ragged, or have spaces before their quotes."""
    if separator == " ":
        data = data.replace(b"\t", b" ").replace("\xa0".encode(), b" ")
    lines, raw = tee(_lines(data))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)

    def numbered() -> Iterator[Row]:
        line = 1
        try:
            for row in reader:
                if len(spanned := list(islice(raw, reader.line_num - line + 1))) > 1:
                    # A stray quote would swallow the rows after it.
                    next(csv.reader(spanned, reader.dialect, strict=True))
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{name}, line {line}: a quote may not be closed ({error})") from None

    return filled_rows(numbered())


def _regular_columns(
    data: bytes, first_line: int, separator: str, width: int
) -> list[pa.ChunkedArray] | None:
    """The same cells as `_rows` gives, many times sooner; None if the file is irregular."""
    start = sum(len(line.encode()) for line in islice(_lines(data), first_line - 1))
    body = pa.py_buffer(data)[start:]
    quoted = data.find(b'"', start) >= 0
    if quoted and not _is_well_quoted(body, separator):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return _without_blank_rows(table).columns


def _is_well_quoted(body: pa.Buffer, separator: str) -> bool:
    ends = rf"{separator}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
    offsets = pa.py_buffer(np.array([0, body.size], np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, body])
    return bool(pc.match_substring_regex(whole, rf"^{cell}(?:[{ends}]{cell})*$")[0].as_py())


def _without_blank_rows(table: pa.Table) -> pa.Table:
    blank = np.ones(len(table), bool)
    for column in table.columns:
        blank &= (pc.binary_length(column).to_numpy() == 0) | as_mask(pc.utf8_is_space(column))
        if not blank.any():
            return table
    return table.filter(~blank)
