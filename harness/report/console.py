"""Printing to a terminal, where a user's text must never act as markup or as control codes."""

from collections.abc import Iterable, Sequence

from ..notices import printable


def say(text: str = "") -> None:
    print(printable(text))


def terminal_width() -> int:
    from rich.console import Console

    return Console().width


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
