"""Printing to a terminal, where a user's text must never act as markup or as control codes."""

import sys
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(text: str = "") -> None:
    print(printable(text))


def tell(message: str) -> None:
    """For stderr. Keeps line breaks, since a message may hold a traceback."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], numeric: bool = True
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        show_header=any(header),
        collapse_padding=True,
    )
    for place, name in enumerate(header):
        table.add_column(
            Text(printable(name)), justify="right" if place and numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console().print(table)
