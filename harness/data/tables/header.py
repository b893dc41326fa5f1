"""Which column is which, and where the data begins."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from ...errors import InputError, some, unknown_name
from ..pruning import DAY

Row = tuple[int, list[str]]
"""A line number and its cells, without the empty ones at its end."""
Aliases = Mapping[str, Sequence[str]]
"""Our names for columns, each with the other names that it goes by."""

ROWS_SEARCHED = 30
SECONDS_PER_UNIT = {
    unit: seconds
    for seconds, units in {
        1e-9: "ns nanoseconds",
        1e-6: "us microseconds",
        1e-3: "ms millis milliseconds",
        1.0: "s sec secs seconds",
        60.0: "min mins minutes",
        3600.0: "h hours",
        DAY: "days",
    }.items()
    for unit in units.split()
}
_NUMBER = re.compile(r"[-+]?\d[\d.,]*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    """The columns that a reader wants."""

    required: Aliases
    optional: Aliases = field(default_factory=dict)
    vague: Aliases = field(default_factory=dict)
    """Names, like `id`, that count only where the table has no clearer one."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """The user's own headings, by our names. An empty one says that there is no such column."""
    unnamed: Callable[[list[str]], Sequence[str]] | None = None
    """Given if the header is optional: the headings that a row of data then implies."""
    is_value: Callable[[str], bool] | None = None
    """Given if the reader knows every value, and so can tell data from a title."""
    separators: str = ",;\t| "
    remedy: str = ""
    """Ends a message about a column, whose name takes the place of {name}."""

    @property
    def aliases(self) -> Aliases:
        return {**self.required, **self.optional}

    def places(self, where: str, headings: Sequence[str]) -> dict[str, int] | None:
        """Each column's place, or None if one that must be there is absent."""
        found = self.candidates(headings)
        if self._lacking(found):
            return None
        for name, places in found.items():
            if len(places) > 1:
                rivals = " and ".join(headings[place] for place in places)
                raise InputError(
                    f"{where}: more than one column could be {name!r} ({rivals})"
                    + self.remedy.format(name=name)
                )
        return {name: places[0] for name, places in found.items()}

    def require(self, where: str, headings: Sequence[str]) -> dict[str, int]:
        if (places := self.places(where, headings)) is None:
            raise self.mismatch([(where, headings)])
        return places

    def mismatch(self, rows: Sequence[tuple[str, Sequence[str]]]) -> InputError:
        """Why the likeliest of these (where, headings) is no header."""
        where, headings = max(rows, key=lambda row: len(self.candidates(row[1])))
        found = self.candidates(headings)
        lacking = self._lacking(found)
        if found and (heading := self.chosen.get(lacking[0])):
            return InputError(f"{where}: {unknown_name('column', heading, headings)}")
        seen = some((repr(heading[:40]) for heading in headings), 12) or "nothing"
        return InputError(
            f"{where}: expected a header with {', '.join(self.required)}; "
            f"found {seen}, without {', '.join(lacking)}" + self.remedy.format(name=lacking[0])
        )

    def _lacking(self, found: Mapping[str, list[int]]) -> list[str]:
        needed = [*self.required, *filter(self.chosen.get, self.optional)]
        return [name for name in needed if name not in found]

    def candidates(self, headings: Sequence[str]) -> dict[str, list[int]]:
        """For each of our names, the places of the clearest headings that could mean it."""
        spelt = [spelling(heading) for heading in headings]
        claimed = {spelling(heading) for heading in self.chosen.values()}
        free = ["" if each in claimed else each for each in spelt]
        found = {}
        for name, aliases in self.aliases.items():
            if name in self.chosen:
                pool, preferences = spelt, [[spelling(self.chosen[name])]]
            else:
                pool = [_without_unit(each) for each in free] if name == "time" else free
                vague = ([each] for each in self.vague.get(name, ()))
                preferences = [[name], list(aliases), *vague]
            for names in preferences:
                if places := [place for place, each in enumerate(pool) if each and each in names]:
                    found[name] = places
                    break
        return found


def spelling(heading: str) -> str:
    """`User ID`, `user.id` and `userId` are all `user_id`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", normalize("NFKC", heading))
    return re.sub(r"[\W_]+", "_", words.lower()).strip("_")


def stated_unit(heading: str) -> float | None:
    """Seconds per unit, if a heading like `time (ms)` gives one."""
    return SECONDS_PER_UNIT.get(spelling(heading).rpartition("_")[2])


def _without_unit(spelt: str) -> str:
    name, _, unit = spelt.rpartition("_")
    return name if name and (unit in SECONDS_PER_UNIT or unit == "utc") else spelt


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


@dataclass(frozen=True)
class Header:
    headings: list[str]
    places: dict[str, int]
    rows_before_data: int
    line: int | None = None
    """Where the names stand, unless they are implied."""

    def without_notes(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Leave out the cells past the last name, and the rows that have no others.

        A separator in an unread column of text pushes the later cells on. So where that can
        happen, a row that runs on without a gap is left whole, to be refused as too long.
        """
        width, read = len(self.headings), set(self.places.values())
        can_be_pushed = any(self.headings[place] for place in set(range(max(read))) - read)
        for line, cells in rows:
            if any(cells[:width]):
                runs_on = can_be_pushed and len(cells) > width and cells[width]
                yield line, cells if runs_on else cells[:width]


def named_header(where: str, head: Sequence[Row], layout: Layout) -> Header | None:
    """The first row that names the required columns. `where` lacks only a line number."""
    for index, (line, cells) in enumerate(head):
        if places := layout.places(f"{where} {line}", cells):
            below = [row for _, row in head[index + 1 :]]
            for above, title in head[:index]:
                # Sorting a sheet whole leaves its header among the data.
                if len(title) == len(cells) and _resembles(title, below):
                    raise InputError(f"{where} {above}: a row of data above the header")
            return Header(cells, places, index + 1, line)
    return None


def implied_header(where: str, head: Sequence[Row], layout: Layout) -> Header:
    """For a table without names that we know, whose columns are told by their order."""
    assert layout.unnamed
    rows = [cells for _, cells in head]
    headings = list(layout.unnamed(rows[-1] if rows else []))
    width = len(headings)
    # pandas numbers the columns that have no names, and writes its index before them.
    numbered = ["", *map(str, range(width))]
    start = int(len(rows) > 1 and rows[0] in (numbered, numbered[1:]) and len(rows[1]) > width)
    while start < len(rows) - 1 and not _is_data(where, head[start:], width, layout):
        start += 1
    if rows and all(len(row) > width and row[0] == str(n) for n, row in enumerate(rows[start:])):
        headings.insert(0, "")
    return Header(headings, {name: place for place, name in enumerate(headings) if name}, start)


def _is_data(where: str, head: Sequence[Row], width: int, layout: Layout) -> bool:
    """Whether the first row is data. A doubtful one is never dropped."""
    assert layout.unnamed
    (line, cells), below = head[0], [row for _, row in head[1:]]
    if is_number(cells[0]) or re.search(r"\d{5}", " ".join(cells)):
        return True
    if layout.is_value:
        return len(cells) <= width and any(map(layout.is_value, cells))
    if len(cells) != len(below[-1]):
        return False
    if _resembles(cells, below):
        return True
    numeric = [all(map(is_number, column)) for column in zip(*below, strict=False)]
    if layout.candidates(cells) or all(numeric) or (any(numeric) and head[1][0] > line + 1):
        return False
    if any(numeric):
        raise InputError(
            f"{where} {line}: cannot tell whether this row is a header or data; "
            f"begin the file with the header {','.join(filter(None, layout.unnamed(cells)))}"
        )
    return True


def _resembles(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has a number, or a value that recurs in its column."""
    recurs = any(a and a == b for row in below for a, b in zip(cells, row, strict=False))
    return recurs or any(map(is_number, cells))
