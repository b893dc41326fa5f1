from pathlib import Path
from typing import Annotated

from typer import Option

import harness

from ..errors import require_choice
from . import options


def compare(
    folder: options.ResultsFolder = Path("results"),
    style: Annotated[
        str, Option("--format", metavar="NAME", help="table, markdown, latex, csv or json.")
    ] = "table",
    metric: options.Metric = "mcc",
    against: options.Against = None,
    as_json: options.Json = False,
) -> None:
    """Rank stored results and test their differences."""
    from ..report.exports import EXPORTS
    from ..report.terminal import print_comparison

    require_choice("format", style, ["table", *EXPORTS])
    comparison = harness.compare(folder, metric=metric, against=against)
    if export := EXPORTS.get("json" if as_json else style):
        print(export(comparison), end="")
    else:
        print_comparison(comparison)
