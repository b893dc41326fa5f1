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
    export: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also write its tables and figures there, for a paper."),
    ] = None,
    metric: options.Metric = "mcc",
    against: options.Against = None,
) -> None:
    """Write stored results as one HTML page."""
    page = harness.write_report(
        folder, data=data, out=out, metric=metric, against=against, export=export
    )
    say(f"Wrote {page}" + (f", {export / 'tables'} and {export / 'figures'}" if export else ""))
