"""A column of times, as seconds."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import require_choice
from ..pruning import DAY
from .dates import ORDERS, compact_dates, seconds_of, written_dates
from .header import spelling, stated_unit
from .names import distinct, first_rows
from .numeric import NUMBER, Floats, is_missing, numbers
from .table import Column, Mask, as_mask, matches, only_bytes

CLOCKS = (
    "seconds from an unknown origin",
    "Unix times",
    "timestamps with a time zone",
    "timestamps without a time zone",
)
_RELATIVE, _UNIX, _ZONED, _ZONELESS = range(len(CLOCKS))

# Unix seconds of 1985 and 2103. The same years in any finer unit do not overlap them.
_EARLIEST, _LATEST = 4.75e8, 4.2e9
# A spreadsheet's day numbers for the same years.
_FIRST_DAY, _LAST_DAY = 30_000, 75_000
DAY_NUMBER_OF_1970 = 25_569
# Five decimals of a day tell seconds apart, and those past the ninth are a float's noise.
_DECIMALS_FOR_SECONDS, _MOST_DECIMALS = 5, 9
_NO_CHANCE = 1e-4


@dataclass(frozen=True)
class Times:
    column: Column
    seconds: Floats
    clocks: NDArray[np.int8]
    """Each row's place in `CLOCKS`."""

    @property
    def absolute(self) -> Mask:
        """Which rows count from 1970. Those without a time zone are taken as UTC."""
        return self.clocks != _RELATIVE

    def require_one_clock(self, cascades: pa.Array | None) -> None:
        """Within each cascade, given each row's; or else within the whole column."""
        if not len(self.clocks) or self.clocks.min() == self.clocks.max():
            return
        codes = np.zeros(len(self.clocks), np.int64) if cascades is None else distinct(cascades)[0]
        expected = self.clocks[first_rows(codes)][codes]
        for row in np.flatnonzero(self.clocks != expected)[:1]:
            subject = self.column.name if cascades is None else f"cascade {cascades[row]}"
            kinds = f"{CLOCKS[expected[row]]} and {CLOCKS[self.clocks[row]]}"
            raise self.column.error(row, f"{subject} mixes {kinds}")


def times(column: Column, order: str | None = None) -> Times:
    """`order` is "day-first" or "month-first", for dates that could be either."""
    if order is not None:
        require_choice("order of dates", order, ORDERS)
    column.refuse(is_missing(column), "{name} is missing")
    read = _as_written(column, order)
    if read.seconds.max(initial=0) >= _EARLIEST:
        # Programs turn an unknown time, or 0, into the first day of 1970, of 1900 or of the year 1.
        column.refuse(
            read.absolute & (read.seconds < DAY),
            "{name} {cell} is decades before the others, and may stand for an unknown time; "
            "correct it or remove the row",
        )
    return read


def _as_written(column: Column, order: str | None) -> Times:
    kind, size = column.cells.type, len(column.cells)
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        clock = _RELATIVE if pa.types.is_duration(kind) else _ZONED if kind.tz else _ZONELESS
        return Times(column, seconds_of(column.cells), np.full(size, clock, np.int8))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return Times(column, *_from_numbers(column))

    column = replace(column, cells=column.text())
    if only_bytes(column.cells, "0", "9"):
        return Times(column, *_from_numbers(column))
    numeric = matches(column.cells, NUMBER)
    seconds, clocks = np.empty(size), np.empty(size, np.int8)
    if len(rows := np.flatnonzero(numeric)):
        seconds[rows], clocks[rows] = _from_numbers(column.part(rows))
    if len(rows := np.flatnonzero(~numeric)):
        seconds[rows], clocks[rows] = _from_words(column.part(rows), order)
    return Times(column, seconds, clocks)


def _from_words(column: Column, order: str | None) -> tuple[Floats, NDArray[np.int8]]:
    if " days " in column.cells[0].as_py():
        import pandas as pd

        # Durations, as pandas writes them.
        spans = pd.to_timedelta(column.cells.to_pandas(), errors="coerce")
        column.refuse(spans.isna().to_numpy(), "{name} {cell!r} is not a duration like the others")
        return seconds_of(pa.array(spans)), np.full(len(spans), _RELATIVE, np.int8)
    seconds, zoned = written_dates(column, order)
    return seconds, np.where(zoned, _ZONED, _ZONELESS).astype(np.int8)


def _from_numbers(column: Column) -> tuple[Floats, NDArray[np.int8]]:
    values = numbers(column)
    _require_digits(column, values)
    unit = stated_unit(column.name)
    could_be_days = len(values) > 0 and _FIRST_DAY <= values.min() <= values.max() <= _LAST_DAY
    if could_be_days and unit in (None, DAY):
        return _from_day_numbers(column, values), np.full(len(values), _ZONELESS, np.int8)
    if unit is None and (dates := compact_dates(values)) is not None:
        return dates, np.full(len(values), _ZONELESS, np.int8)
    if unit is None:
        seconds = _in_unix_seconds(column, values)
    else:
        seconds = values * unit if unit >= 1 else values / round(1 / unit)
    unix = (seconds >= _EARLIEST) & (seconds < _LATEST)
    return seconds, np.where(unix, np.int8(_UNIX), np.int8(_RELATIVE))


def _from_day_numbers(column: Column, days: Floats) -> Floats:
    """A spreadsheet's serial dates. They might also be seconds, so the heading must say that they
    are dates, or too many of them must fall on whole seconds for that to be chance."""
    seconds = (days - DAY_NUMBER_OF_1970) * DAY
    exact_to = (n for n in range(_MOST_DECIMALS) if (days.round(n) == days).all())
    decimals = next(exact_to, _MOST_DECIMALS)
    # The seconds that the last decimal stands for, which is also the chance of a fit by luck.
    step = DAY / 10**decimals
    are_whole = bool((abs(seconds - seconds.round()) <= step / 2 + 1e-5).all())
    # A short fraction such as .25 is whole seconds in any case, and shows nothing.
    telling = len(np.unique((days % 1)[days.round(3) != days].round(decimals)))
    is_proven = are_whole and min(step, 1) ** telling < _NO_CHANCE
    is_named = decimals >= _DECIMALS_FOR_SECONDS and re.search("date|_at$", spelling(column.name))
    if not (is_proven or is_named or stated_unit(column.name)):
        column.refuse(
            days > 0,
            "{name} {cell} looks like a spreadsheet's serial date, in days. If it is, call the "
            "column time_days or format it as dates; if it is in seconds, call it time_seconds",
        )
    return seconds.round(0 if are_whole else 3)


def _in_unix_seconds(column: Column, values: Floats) -> Floats:
    """The size of a Unix time shows its unit. Smaller numbers are seconds."""
    seconds = values.copy()
    for per_second in 1e3, 1e6, 1e9:
        finer = (values >= _EARLIEST * per_second) & (values < _LATEST * per_second)
        seconds[finer] /= per_second
    column.refuse(
        np.abs(seconds) >= _LATEST,
        "{name} {cell} is no Unix time in any unit, nor a date like the others; "
        "put its unit in the column's name, as in time_ms",
    )
    return seconds


def _require_digits(column: Column, values: Floats) -> None:
    """Refuse dates that were rounded to minutes or hours on their way here."""
    large = values >= _EARLIEST
    lost = "{name} {cell} was rounded and its digits are lost; export the column again in full"
    if column.cells.type == pa.float32():
        column.refuse(large, lost)
    if column.is_text and large.any() and not only_bytes(column.cells, ".", "9"):
        # Unix seconds have ten digits. Spreadsheets write E and round; R writes e when exact.
        short = large & matches(column.cells, r"[0-9](?:[.,][0-9]{0,8})?[eE].*")
        by_spreadsheet = as_mask(pc.match_substring(column.cells, "E"))
        column.refuse(short if short.mean() > 0.5 else short & by_spreadsheet, lost)
