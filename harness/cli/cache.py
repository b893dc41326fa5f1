from typing import Annotated

from typer import Option

from ..report.console import say


def cache(
    clear: Annotated[bool, Option("--clear", help="Empty it. Results are not touched.")] = False,
) -> None:
    """Show the cache's place and size, or clear it."""
    from ..running import cache as store

    if clear:
        store.clear()
    say(f"{store.folder()}: {store.size() / 1e6:,.1f} MB of at most {store.limit() / 1e9:g} GB")
