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

    from ..plugin.finding import load_plugin
    from ..plugin.params import describe_params

    plugin = load_plugin(name)
    say(f"{plugin.name}: {' '.join(plugin.summary.split())}" if plugin.summary else plugin.name)
    if described := describe_params(plugin.params, plugin.grid):
        print_table(["Parameter", "Type", "Default", "Meaning"], described, numeric=False)
    else:
        say("It has no parameters.")
