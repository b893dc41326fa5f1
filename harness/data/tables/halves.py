"""A time that is written in two columns: the date, and the time of day."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..ids import has_parent
from .clocks import DAY_NUMBER_OF_1970
from .dates import TIME_OF_DAY
from .header import spelling, stated_unit
from .names import ids
from .numeric import is_missing, numbers
from .table import Column, Mask, Table, matches

_CELLS_SAMPLED = 1000
# pandas has no type for a day, and holds its midnight.
_MIDNIGHT = r"[ T]00:00(?::00(?:\.0+)?)?"
_SERIAL = r"[3-7]\d{4}"
_DATE = rf"(?:{_SERIAL}|\d{{8}}|\w+(?:[-/., ]+\w+){{2,3}}|.*日)(?:{_MIDNIGHT})?"
_SMALL_NUMBER = r"\d{1,6}(?:[.,]\d+)?"
# Without a type for a time of day, programs write a duration, or a moment on their first day.
_NO_DAY = r"(?:0 days|1899-12-3[01]|1900-01-01|1970-01-01)[ T]"
_CLOCK = f"(?:{_NO_DAY})?{TIME_OF_DAY}|{_SMALL_NUMBER}"
_MOMENT = f"{_DATE}[ T]{TIME_OF_DAY}"
_HHMM = r"(?:[01]\d|2[0-3])[0-5]\d"
_END_OF_HHMMSS = 240_000
# Other dates, such as that of an account's creation, have other names.
_HEADING = r"(?:(?:post|posted|tweet|created)_)?(?:%s)(?:_posted|_created|_utc)?"


def with_whole_times(table: Table, may_search: bool) -> Table:
    """Where the column `time` holds one half, the other half is joined to it."""
    if "date" in table:
        return _joined(table, table.places["date"], table.places["time"])
    if not may_search:
        return table
    if not (halves := _halves(table)):
        _refuse_clocks_beside_moments(table)
        return table
    day, clock = halves
    if _holds(table, clock, f"{_NO_DAY}.*") and _are_durations(table, table.column(clock)):
        return table
    if _holds(table, clock, _SMALL_NUMBER) and not _has_fixed_digits(table.column(clock)):
        if _are_seconds(table, table.column(clock)):
            return table
        date, time = table.headings[day], table.headings[clock]
        raise InputError(
            f"{table.name}: beside {date}, the numbers in {time} could be times of day. If they "
            f"are, as 905 for 9:05, give --columns date={date},time={time}; to read "
            f"{table['time'].name} alone, give --columns date="
        )
    return _joined(table, day, clock)


def _halves(table: Table) -> tuple[int, int] | None:
    """The places of the date and of the time of day, one of which is the column `time`."""
    time = table.places["time"]
    if _holds(table, time, _CLOCK) and (day := _other_half(table, "date|day", _DATE)) is not None:
        return day, time
    if _holds(table, time, _DATE):
        clock = _other_half(table, "time|time_of_day|hour", _CLOCK)
        return None if clock is None else (time, clock)
    return None


def _refuse_clocks_beside_moments(table: Table) -> None:
    """A column `time` of 1405 would otherwise win over a `date` that has the whole time."""
    if not _holds(table, table.places["time"], _SMALL_NUMBER):
        return
    wholes = _named_and_holding(table, "date|date_?time|timestamp|at", _MOMENT)
    if wholes and not _are_seconds(table, table["time"]):
        raise InputError(
            f"{table.name}: beside {wholes[0]}, the numbers in {table['time'].name} could be times "
            f"of day. If they are, give --columns time={wholes[0]}; if they are seconds, give "
            "--columns date="
        )


def _has_fixed_digits(clocks: Column) -> bool:
    """Whether all are like 0905, or all like 090500, as seconds would hardly be."""
    filled = clocks.text().filter(~is_missing(clocks))
    is_like = matches(filled, _HHMM).all() or matches(filled, rf"{_HHMM}[0-5]\d").all()
    return bool(is_like) and not stated_unit(clocks.name)


def _are_seconds(table: Table, column: Column) -> bool:
    """Whether numbers have a unit, are too large for a clock, or start most cascades at 0."""
    values = numbers(column, optional=True)
    if stated_unit(column.name) or (values >= _END_OF_HHMMSS).any():
        return True
    return _begin_most_cascades(table, ~(values > 0))


def _are_durations(table: Table, column: Column) -> bool:
    """Whether cells like 0 days 14:05:00 have a unit, reach a day, or start most cascades at 0."""
    text, is_gap = _text(column), is_missing(column)
    if stated_unit(column.name) or not matches(text, f"{_NO_DAY}.*")[~is_gap].all():
        return True
    return _begin_most_cascades(table, is_gap | matches(text, f"{_NO_DAY}[0:.]+"))


def _begin_most_cascades(table: Table, is_start: Mask) -> bool:
    if "cascade" in table:
        cascades = table["cascade"].text()
        return 2 * len(cascades.filter(is_start).unique()) > len(cascades.unique())
    is_source = ~has_parent(ids(table["post"]), ids(table["parent"], optional=True))
    return bool(2 * (is_start & is_source).sum() > is_source.sum())


def _text(column: Column) -> pa.Array:
    """With durations of under a day as pandas writes them. Arrow would give a bare number."""
    if not pa.types.is_duration(column.cells.type):
        return column.text()
    moments = column.cells.cast(pa.int64()).cast(pa.timestamp(column.cells.type.unit))
    return pc.replace_substring(replace(column, cells=moments).text(), "1970-01-01", "0 days")


def _with_colons(clocks: Column) -> pa.Array:
    """905 is 09:05. The longest number shows whether they end in hours, minutes or seconds."""
    text = pc.replace_substring_regex(_text(clocks), f"^{_NO_DAY}", "")
    digits = pc.replace_substring_regex(text, r"\.0$", "")
    if stated_unit(clocks.name) or not matches(digits, r"\d{1,6}")[~is_missing(clocks)].all():
        return text
    longest = pc.max(pc.binary_length(digits.filter(~is_missing(clocks)))).as_py() or 0
    hhmmss = pc.utf8_rpad(pc.utf8_lpad(digits, longest + longest % 2, "0"), 6, "0")
    return pc.replace_substring_regex(hhmmss, r"(..)(..)(..)", r"\1:\2:\3")


def _joined(table: Table, day: int, clock: int) -> Table:
    days, clocks = table.column(day), table.column(clock)
    dates = pc.replace_substring_regex(days.text(), f"{_MIDNIGHT}$", "")
    if matches(dates, _SERIAL)[~is_missing(days)].all():
        numbers = pc.if_else(is_missing(days), None, dates).cast(pa.int32())
        since_1970 = pc.subtract(numbers, DAY_NUMBER_OF_1970).cast(pa.int32())
        dates = since_1970.cast(pa.date32()).cast(dates.type)
    whole = pc.binary_join_element_wise(dates, _with_colons(clocks), pa.scalar(" ", dates.type))
    whole = pc.if_else(is_missing(days) | is_missing(clocks), "", whole)
    return table.taking(date=day, time=clock).with_cells("time", whole)


def _named_and_holding(table: Table, words: str, pattern: str) -> list[str]:
    named = (name for name in table.others if re.fullmatch(_HEADING % words, spelling(name)))
    return [name for name in named if _holds(table, table.headings.index(name), pattern)]


def _other_half(table: Table, words: str, pattern: str) -> int | None:
    found = _named_and_holding(table, words, pattern)
    if len(found) > 1:
        raise InputError(
            f"{table.name}: {' and '.join(found)} could each go with {table['time'].name}; "
            "name the two halves with --columns date=HEADING,time=HEADING"
        )
    return table.headings.index(found[0]) if found else None


def _holds(table: Table, place: int, pattern: str) -> bool:
    """Whether the first cells that are filled all match."""
    column = table.column(place, _CELLS_SAMPLED)
    if getattr(column.cells.type, "tz", None):
        # A moment with a time zone is whole, even at midnight.
        return pattern == _MOMENT
    filled = _text(column).filter(~is_missing(column))
    return len(filled) > 0 and bool(matches(filled, pattern).all())
