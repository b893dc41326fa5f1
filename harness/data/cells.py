"""What one cell of a table means. Each parser takes the column's name and the cell's text."""

import math
import re
from datetime import UTC, datetime
from unicodedata import normalize

from ..files import without_formula_guard

_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)[.,]0+")
_SCIENTIFIC = re.compile(r"[0-9]([.,][0-9]+[eE]\+?|[eE]\+)[0-9]+")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,([0-9]{1,2}|[0-9]{4,})")
_PLACEHOLDERS = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
_LARGEST = 1e18


def present(column: str, cell: str) -> str:
    if not cell:
        raise ValueError(f"{column} is missing")
    return cell


def identifier(column: str, cell: str) -> str:
    """Ids stay text, so that 19 digits stay exact."""
    if cell.isdigit():
        return cell
    if _SCIENTIFIC.fullmatch(present(column, cell)):
        raise ValueError(
            f"{column} {cell} was rounded by a spreadsheet and its digits are lost; "
            "export the column again as text"
        )
    return label(column, cell)


def label(column: str, cell: str) -> str:
    """May be empty."""
    if cell in _PLACEHOLDERS:
        raise ValueError(f"{column} is {cell}, which may mean a missing value; fill or empty it")
    whole = _WHOLE_FLOAT.fullmatch(cell)
    return whole[1] if whole else normalize("NFC", without_formula_guard(cell))


def number(column: str, cell: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        # 1,234 is left out: it could be a thousand or one.
        if not _DECIMAL_COMMA.fullmatch(present(column, cell)):
            raise ValueError(f"{column} {cell!r} is not a plain number") from None
        value = float(cell.replace(",", "."))
    if math.isnan(value):
        raise ValueError(f"{column} is missing ({cell})")
    if abs(value) > _LARGEST:
        raise ValueError(f"{column} {cell} is too large")
    return value


def count(column: str, cell: str) -> float:
    value = number(column, cell)
    if value < 0 or not value.is_integer():
        raise ValueError(f"{column} {cell} is not a whole number of at least 0")
    return value + 0.0


def moment(column: str, cell: str) -> tuple[float, str]:
    """Seconds, and the kind of clock that they were read from."""
    if cell[4:5] != "-":
        try:
            return number(column, cell), "seconds"
        except ValueError:
            if cell.lower() in ("", "nan"):
                raise
    try:
        return timestamp(datetime.fromisoformat(cell))
    except ValueError:
        raise ValueError(
            f"{column} {cell!r} is neither seconds nor an ISO timestamp like 2020-04-01T12:30:00Z"
        ) from None


def timestamp(time: datetime) -> tuple[float, str]:
    if time.tzinfo is None:
        return time.replace(tzinfo=UTC).timestamp(), "timestamps without a time zone"
    return time.timestamp(), "timestamps with a time zone"
