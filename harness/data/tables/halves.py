"""A time that is written in two columns: the date, and the time of day."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from .clocks import DAY_NUMBER_OF_1970
from .dates import TIME_OF_DAY
from .header import spelling
from .numeric import is_missing
from .table import Table, matches

_CELLS_SAMPLED = 1000
# pandas has no type for a day, and holds its midnight.
_MIDNIGHT = r"[ T]00:00(?::00(?:\.0+)?)?"
_SERIAL = r"[3-7]\d{4}"
_DATE = rf"(?:{_SERIAL}|\d{{8}}|\w+(?:[-/., ]+\w+){{2,3}}|.*日)(?:{_MIDNIGHT})?"
# Other dates, such as that of an account's creation, have other names.
_HEADING = r"(?:(?:post|posted|tweet|created)_)?(?:%s)(?:_posted|_created|_utc)?"


def with_whole_times(table: Table, may_search: bool) -> Table:
    """Where the column `time` holds one half, the other half is joined to it."""
    time = table.places["time"]
    day: int | None
    clock: int | None
    if "date" in table:
        day, clock = table.places["date"], time
    elif may_search and _holds(table, time, TIME_OF_DAY):
        day, clock = _other_half(table, "date|day", _DATE), time
    elif may_search and _holds(table, time, _DATE):
        day, clock = time, _other_half(table, "time|time_of_day|hour", TIME_OF_DAY)
    else:
        return table
    if day is None or clock is None:
        return table
    days, clocks = table.column(day), table.column(clock)
    dates = pc.replace_substring_regex(days.text(), f"{_MIDNIGHT}$", "")
    if matches(dates, _SERIAL)[~is_missing(days)].all():
        numbers = pc.if_else(is_missing(days), None, dates).cast(pa.int32())
        since_1970 = pc.subtract(numbers, DAY_NUMBER_OF_1970).cast(pa.int32())
        dates = since_1970.cast(pa.date32()).cast(dates.type)
    whole = pc.binary_join_element_wise(dates, clocks.text(), pa.scalar(" ", dates.type))
    whole = pc.if_else(is_missing(days) | is_missing(clocks), "", whole)
    return table.taking(date=day, time=clock).with_cells("time", whole)


def _other_half(table: Table, words: str, pattern: str) -> int | None:
    named = (name for name in table.others if re.fullmatch(_HEADING % words, spelling(name)))
    found = [name for name in named if _holds(table, table.headings.index(name), pattern)]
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
        # A moment with a time zone is whole.
        return False
    filled = column.text().filter(~is_missing(column))
    return len(filled) > 0 and bool(matches(filled, pattern).all())
