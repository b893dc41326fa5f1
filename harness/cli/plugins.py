from contextlib import closing
from typing import Annotated

from typer import Argument

from ..report.console import print_table, say


def plugins(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A plugin's name or path.")] = None,
) -> None:
    """List the installed plugins, or show one's parameters."""
    if name is None:
        from ..plugin import registry

        rows = ((entry.name, registry.provider(entry)) for entry in registry.installed())
        print_table(["Plugin", "Package"], rows, numeric=False)
        return

    from ..plugin.finding import find
    from ..training.catalogue import Catalogue

    with closing(Catalogue()) as catalogue:
        plugin = catalogue.describe(find(name))
    say(f"{plugin.name}: {' '.join(plugin.summary.split())}" if plugin.summary else plugin.name)
    if plugin.table:
        print_table(["Parameter", "Type", "Default", "Meaning"], plugin.table, numeric=False)
    else:
        say("It has no parameters.")
