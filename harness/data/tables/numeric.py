"""Columns of numbers, counts and vectors. A missing value is NaN."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..cascade import Floats, tidied
from .names import PLACEHOLDERS
from .table import Column, Mask, Table, as_mask, matches, only_bytes

MISSING = ("", "None", *PLACEHOLDERS)
NUMBER = r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_LARGEST = 1e19
_CELLS_SAMPLED = 1000
# 1,234 and 1.234 could be a thousand or one. 0,125 and 1234,567 could not.
_COULD_BE_THOUSANDS = r"[-+]?[1-9][0-9]{0,2}[%s][0-9]{3}"
_THOUSANDS_MARKS = (",", r"\.", r"[ '\x{2019}\x{a0}\x{202f}]")
_THOUSANDS_AND_DECIMAL_MARKS = [
    (mark, point) for mark in _THOUSANDS_MARKS for point in ".," if point not in mark
]
_GROUPED = r"[1-9][0-9]{0,2}(?:%s[0-9]{3})+"
# A spreadsheet saves true and false in its user's language.
_TRUTHS = {
    **dict.fromkeys(("false", "no", "falsch", "faux", "falso", "onwaar"), "0"),
    **dict.fromkeys(
        ("true", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), "1"
    ),
}


def is_missing(column: Column) -> Mask:
    if column.is_text:
        return as_mask(pc.is_in(column.text(), pa.array(MISSING)))
    return as_mask(column.cells.is_null(nan_is_null=True))


def numbers(column: Column, *, optional: bool = False) -> Floats:
    kind = column.cells.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        cells = column.cells.cast(pa.float64(), safe=False)
    else:
        cells = _from_text(_ungrouped_decimals(column))
    values = cells.to_numpy(zero_copy_only=False)
    if not optional:
        column.refuse(np.isnan(values), "{name} is missing")
    column.refuse((values > _LARGEST) | (values < -_LARGEST), "{name} {cell} is too large")
    return tidied(values.copy())


def counts(column: Column, *, optional: bool = False) -> Floats:
    values = numbers(_ungrouped(column), optional=optional)
    column.refuse(
        (values < 0) | (values > np.floor(values)),
        "{name} {cell} is not a whole number of at least 0",
    )
    return values


def _ungrouped(column: Column) -> Column:
    """Counts have no fractions, so among them 3.075 shows that a mark groups thousands."""
    if not column.is_text or only_bytes(text := column.text(), "0", "9"):
        return column
    for mark in _THOUSANDS_MARKS:
        marked = text.filter(pc.match_substring_regex(text, mark))
        is_grouped = matches(marked, _GROUPED % mark)
        could_be_decimal = matches(marked, r"[0-9]+[.,]000")
        if is_grouped.all() and not could_be_decimal.all():
            return replace(column, cells=pc.replace_substring_regex(text, mark, ""))
    return column


def _ungrouped_decimals(column: Column) -> Column:
    """1,234.5 and 1.234,5 show which mark groups the column's thousands, and which is decimal."""
    if only_bytes(text := column.text(), "-", "9"):
        return column
    for mark, point in _THOUSANDS_AND_DECIMAL_MARKS:
        marked = text.filter(pc.match_substring_regex(text, mark))
        whole, fraction = "-?" + _GROUPED % mark, rf"[{point}][0-9]+"
        if (
            matches(marked, whole + fraction).any()
            and matches(marked, f"{whole}(?:{fraction})?").all()
        ):
            plain = pc.replace_substring(pc.replace_substring_regex(text, mark, ""), point, ".")
            return replace(column, cells=plain, points_may_group=False)
    return column


def holds_numbers(table: Table, heading: str) -> bool:
    """Whether the first cells of an extra column could be those of a feature."""
    try:
        feature(replace(table.other(heading, _CELLS_SAMPLED), points_may_group=False))
    except InputError:
        return False
    return True


def feature(column: Column) -> Floats:
    """A number per row, or a vector per row where the cells are lists."""
    kind = column.cells.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return _vectors(column)
    if column.is_text:
        words = pc.ascii_lower(column.text())
        places = pc.index_in(words, pa.array(list(_TRUTHS), words.type))
        truths = pa.array(list(_TRUTHS.values()), words.type).take(places)
        if truths.null_count < len(truths):
            column = replace(column, cells=pc.coalesce(truths, column.text()))
    return numbers(column, optional=True)


def _vectors(column: Column) -> Floats:
    lengths = pc.list_value_length(column.cells).fill_null(0).to_numpy()
    rows = np.flatnonzero(lengths)
    width = int(lengths[rows[0]]) if len(rows) else 1
    if len(wrong := rows[lengths[rows] != width]):
        raise column.error(
            wrong[0], f"{column.name} has {lengths[wrong[0]]} numbers, and {width} in earlier rows"
        )
    flat = Column(column.name, column.cells.flatten(), lambda n: column.locate(rows[n // width]))
    vectors = np.full((len(lengths), width), np.nan)
    vectors[rows] = numbers(flat, optional=True).reshape(-1, width)
    return vectors


def _from_text(column: Column) -> pa.Array:
    text = column.text()
    if column.points_may_group:
        _require_decimal(
            column,
            text,
            ".",
            "the point in {cell} could mark thousands or decimals; "
            "remove it if thousands, and else save the file with commas between cells",
        )
    with suppress(pa.ArrowInvalid):
        # A cast that fails is slow, so a few cells are tried first.
        text[:100].cast(pa.float64())
        return text.cast(pa.float64())
    text = pc.if_else(pc.is_in(text, pa.array(MISSING, text.type)), None, text)
    unclear = "{name} {cell!r} is not a plain number"
    column.refuse(as_mask(text.is_valid()) & ~matches(text, NUMBER), unclear)
    _require_decimal(column, text, ",", f"{unclear}: its comma could mark thousands or decimals")
    return pc.replace_substring(text, ",", ".").cast(pa.float64())


def _require_decimal(column: Column, text: pa.Array, mark: str, cause: str) -> None:
    """A mark that could group thousands is decimal only if another cell shows that it is."""
    if (marked := as_mask(pc.match_substring(text, mark))).any():
        doubtful = matches(text, _COULD_BE_THOUSANDS % mark)
        # 12.0 shows nothing: it is how pandas writes a whole number.
        shown = marked & ~doubtful & matches(text, NUMBER) & ~matches(text, r".*[.,]0")
        other_mark = as_mask(pc.match_substring(text, "." if mark == "," else ","))
        if not shown.any() or other_mark.any():
            column.refuse(doubtful, cause)
