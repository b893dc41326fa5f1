import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..report.console import say


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The plugin's name.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where its folder goes.")] = Path(),
) -> None:
    """Write a new plugin package, with a model and a test."""
    from ..plugin.scaffold import create_package

    folder = create_package(name, out)
    quoted = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    say(f"Wrote {folder}. Next:")
    say(f"  pip install -e {quoted}")
    say(f"  harness check --plugin {name}")
    say(f"  harness evaluate --plugin {name}")
