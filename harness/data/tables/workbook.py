"""The one sheet of a workbook that has the wanted columns."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import Any

import python_calamine as calamine

from ...errors import InputError
from ..limits import MAX_UNPACKED_BYTES
from ..unpacking import DAMAGE
from .header import ROWS_SEARCHED, Header, Layout, Row, implied_header, named_header
from .table import Table, filled_rows, text_table, to_columns

# A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 1e15
_ODS_CONTENT = "content.xml"
_ODS_MERGED_ROWS = re.compile(rb'number-rows-spanned="(?!1")')


def read_workbook(name: str, data: bytes, layout: Layout) -> Table:
    try:
        is_ods = _check_package(name, data)
        book = calamine.load_workbook(io.BytesIO(data))
        sheets = {
            f"{name}, sheet {title}, row": book.get_sheet_by_name(
                title, load_merged_cells=not is_ods
            )
            for title in book.sheet_names
        }
    except (calamine.CalamineError, *DAMAGE) as error:
        raise InputError(f"{name}: not a readable workbook: {error}") from None
    heads = {where: list(islice(_rows(sheet), ROWS_SEARCHED)) for where, sheet in sheets.items()}
    where, header = _find_header(name, {key: head for key, head in heads.items() if head}, layout)

    width = len(header.headings)
    # Cells past the last name are notes, unless all rows have them and the header is too short.
    fits = any(len(cells) <= width for _, cells in heads[where][header.rows_before_data :])

    def body() -> Iterator[Row]:
        rows = islice(_rows(sheets[where]), header.rows_before_data, None)
        return header.without_notes(rows) if header.line and fits else rows

    columns = to_columns(where, body(), width)
    return text_table(
        name, header, columns, lambda row: f"{where} {next(islice(body(), row, None))[0]}"
    )


def _check_package(name: str, data: bytes) -> bool:
    """Say whether the workbook is an .ods file, whose merged cells calamine does not report."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(entry.file_size for entry in package.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
        is_ods = _ODS_CONTENT in package.namelist()
        if is_ods and _ODS_MERGED_ROWS.search(package.read(_ODS_CONTENT)):
            raise InputError(f"{name} has merged rows, which cannot be read; save it as .xlsx")
    return is_ods


def _find_header(name: str, heads: dict[str, list[Row]], layout: Layout) -> tuple[str, Header]:
    if not heads:
        raise InputError(f"{name} is empty")
    named = {where: named_header(where, head, layout) for where, head in heads.items()}
    found = [(where, header) for where, header in named.items() if header]
    if not found and layout.unnamed:
        found = [(where, implied_header(where, head, layout)) for where, head in heads.items()]
    if len(found) > 1:
        raise InputError(f"{name}: more than one sheet could be the table; keep just one")
    if not found:
        raise layout.mismatch(
            [(f"{where} {line}", cells) for where, head in heads.items() for line, cells in head]
        )
    return found[0]


def _rows(sheet: calamine.CalamineSheet) -> Iterator[Row]:
    return filled_rows(enumerate(_cells(sheet), 1)) if sheet.start else iter(())


def _cells(sheet: calamine.CalamineSheet) -> Iterator[list[str]]:
    """From the sheet's first row, and its first column in use. A merged cell fills its rows."""
    assert sheet.start and sheet.end
    continued: defaultdict[int, list[int]] = defaultdict(list)
    with suppress(calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if sheet.start[1] <= left <= sheet.end[1]:
                for number in range(top + 1, min(bottom, sheet.end[0]) + 1):
                    continued[number].append(left - sheet.start[1])
    rows: Iterable[Any] = sheet.iter_rows(preserve_errors=True)
    above: list[str] = []
    for number, row in enumerate(rows):
        cells = list(map(_text, row))
        for place in continued.get(number, ()):
            cells[place] = above[place]
        yield (above := cells)


def _text(cell: object) -> str:
    """As the cell would stand in a CSV file."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float) and abs(cell) >= _EXACT_BELOW:
        return f"{cell:.14E}"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, timedelta):
        # With its unit, which the one in a heading like time_minutes must not replace.
        return f"{cell.days} days {cell % timedelta(days=1)}"
    if isinstance(cell, calamine.CellError):
        return cell.value
    return str(cell)
