from pathlib import Path
from typing import Annotated

from typer import Option

import harness

from ..report.console import say
from . import options


def report(
    folder: options.ResultsFolder = Path("results"),
    data: Annotated[
        Path | None, Option(metavar="PATH", help="The dataset, to draw example cascades from.")
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("report.html"),
) -> None:
    """Write stored results as one HTML page."""
    say(f"Wrote {harness.write_report(folder, data=data, out=out)}")
