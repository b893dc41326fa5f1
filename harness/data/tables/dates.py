"""Dates as people and programs write them."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .names import distinct, first_rows
from .numeric import Floats
from .table import Column, Mask, as_mask, matches
from .zones import with_offsets

ORDERS = ("day-first", "month-first")
TIME_OF_DAY = r"\d+:\d\d(?::\d\d(?:[.,]\d+)?)?(?i:\pZ?[ap]m)?(?: ?[A-Z]{1,5})?(?: ?[-+][\d:]+)?"

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_DAY_AND_MONTH = r"^(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<year>\d{4}|\d\d)(?P<rest>$|[ ,T].*)"
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%a %d %b %Y", "%a %b %d %Y"),
    *("%A %d %B %Y", "%A %B %d %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y"),
)
_HOURS = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p", "%I:%M:%S.%f %p", "%I:%M %p")
_TWITTER = "%a %b %d %H:%M:%S %z %Y"
# Arrow reads the commonest spellings, ISO 8601 and Twitter's, several times sooner than pandas.
_ARROW_PARSERS = (
    partial(pc.cast, target_type=pa.timestamp("ns")),
    partial(pc.cast, target_type=pa.timestamp("ns", "UTC")),
    partial(pc.strptime, format=_TWITTER, unit="s"),
)
_FORMATS = (
    _TWITTER,
    "%a %b %d %H:%M:%S %Y",
    *(f"{day} {hour}{zone}" for day, hour, zone in product(_DAYS, _HOURS, ("", "%z", " %z"))),
    *(f"%Y-%m-%dT{hour}{zone}" for hour, zone in product(_HOURS[:3], ("", "%z", " %z"))),
    *(f"%Y%m%dT%H%M%S{zone}" for zone in ("", "%z")),
    *_DAYS,
)
# A column has one way to write dates, but may leave out fractions, seconds or midnight.
_MOST_FORMATS = 6
_COMPACT_FORMATS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def seconds_of(cells: pa.Array) -> Floats:
    """Of timestamps since 1970, or of durations."""
    per_second = _PER_SECOND[cells.type.unit]
    whole, rest = np.divmod(cells.cast(pa.int64()).to_numpy(), per_second)
    return whole + rest / per_second


def compact_dates(values: Floats) -> Floats | None:
    """The seconds of numbers like 20200304140500, if that is what they all are."""
    for digits, pattern in _COMPACT_FORMATS.items():
        year = 10.0 ** (digits - 4)
        if len(values) and 1985 * year <= values.min() <= values.max() < 2100 * year:
            seconds = _parse(pa.array(values.astype(np.int64)).cast(pa.string()), pattern)
            return None if np.isnan(seconds).any() or (values % 1).any() else seconds
    return None


def written_dates(column: Column, order: str | None) -> tuple[Floats, Mask]:
    """Seconds since 1970, and which rows state their time zone."""
    for parse in _ARROW_PARSERS:
        with suppress(pa.ArrowInvalid):
            # Failing is slow, so a few cells are tried first.
            parse(column.cells[:100])
            moments = parse(column.cells)
            return seconds_of(moments), np.full(len(moments), bool(moments.type.tz))

    # Each distinct date is parsed once, at the first row that has it.
    codes, _ = distinct(column.cells)
    column = column.part(first_rows(codes))
    column.refuse(
        matches(column.cells, TIME_OF_DAY),
        "{name} {cell!r} has no date; name the column of days with --columns date=HEADING, "
        "or give whole dates or seconds",
    )
    text = with_offsets(column, _tidied(column.cells))
    text = _year_first(replace(column, cells=text), order)
    seconds, zoned = np.full(len(text), np.nan), np.zeros(len(text), bool)
    for _ in range(_MOST_FORMATS):
        rows = np.flatnonzero(np.isnan(seconds))
        if not len(rows) or not (pattern := _format_of(text[int(rows[0])].as_py())):
            break
        seconds[rows], zoned[rows] = _parse(text.take(rows), pattern), "%z" in pattern
    column.refuse(
        np.isnan(seconds),
        "{name} {cell!r} is neither seconds nor a date that can be read, like 2020-04-01T12:30:00Z",
    )
    return seconds[codes], zoned[codes]


def _tidied(text: pa.Array) -> pa.Array:
    for pattern, replacement in (
        (r"(:\d\d),(\d)", r"\1.\2"),
        (r"(\.\d{6})\d+", r"\1"),
        (r"[,\s\x{a0}\x{202f}]{2,}|[,\x{a0}\x{202f}]", " "),
        (r"\b(?:UTC|GMT)([-+])(\d)\b", r"\10\2"),
        (r"\b(?:UTC|GMT)([-+]\d\d)", r"\1"),
        # After an offset, the zone's name adds nothing.
        (r"(:\d\d(?:\.\d+)? ?[-+]\d\d:?\d\d) (?:[A-Z]+|\(.*\))$", r"\1"),
        (r"(:\d\d(?:\.\d+)? ?[-+]\d\d)$", r"\100"),
    ):
        if pc.any(pc.match_substring_regex(text, pattern)).as_py():
            text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _year_first(column: Column, order: str | None) -> pa.Array:
    """Rewrite dates like 04/03/2020, all in the one order that the column allows."""
    if not len(rows := np.flatnonzero(matches(column.cells, _DAY_AND_MONTH))):
        return column.cells
    dated = column.part(rows)
    first, second, year, _ = pc.extract_regex(dated.cells, _DAY_AND_MONTH).flatten()
    first, second = (field.cast(pa.int64()).to_numpy() for field in (first, second))
    short_year = as_mask(pc.equal(pc.binary_length(year), 2))
    if order is None and (second > 12).any():
        order = "month-first"
    elif order is None and (first > 12).any() and not short_year.any():
        order = "day-first"
    elif order is None:
        # 20/03/04 could even begin with its year.
        dated.refuse(
            (first != second) | short_year,
            "{name} {cell!r} could have its day or its month first; "
            "say which with --dates day-first or --dates month-first",
        )
    months = first if order == "month-first" else second
    dated.refuse(months > 12, f"{{name}} {{cell!r}} is not {order}, as the column is taken to be")
    rewritten = r"\3-\1-\2\4" if order == "month-first" else r"\3-\2-\1\4"
    text = pc.replace_substring_regex(column.cells, _DAY_AND_MONTH, rewritten)
    if short_year.any():
        text = pc.replace_substring_regex(text, r"^([0-6]\d-\d)", r"20\1")
        text = pc.replace_substring_regex(text, r"^([7-9]\d-\d)", r"19\1")
    return text


def _format_of(date: str) -> str | None:
    for pattern in _FORMATS:
        with suppress(ValueError):
            datetime.strptime(date, pattern)
            return pattern
    return None


def _parse(text: pa.Array, pattern: str) -> Floats:
    """NaN where a cell has another format."""
    import pandas as pd

    dates = pd.to_datetime(text.to_pandas(), format=pattern, utc=True, errors="coerce", cache=False)
    known = dates.notna().to_numpy()
    seconds = np.full(len(text), np.nan)
    seconds[known] = seconds_of(pa.array(dates[known]))
    return seconds
