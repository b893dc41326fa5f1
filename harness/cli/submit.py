from pathlib import Path
from typing import Annotated

from typer import Option

import harness

from ..report.console import say
from ..spec import TAKEN_BY
from . import options
from .predict import describe_prediction


@options.with_settings(
    TAKEN_BY["submit"], test="Cascades to predict, if not the unlabelled part of --data."
)
def submit(
    plugin: options.Plugin,
    settings: options.Settings,
    team: Annotated[str, Option(metavar="NAME", help="Goes into the file's name.")] = "team",
    run: Annotated[
        int | None, Option(metavar="N", help="The run number. By default, the next free one.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the run given by --run.")
    ] = False,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
    debug: options.Debug = False,
    out: Annotated[Path, Option(metavar="DIR", help="Where the run file goes.")] = Path(
        "submissions"
    ),
    results: options.Evaluations = Path("results"),
) -> None:
    """Train on all labelled cascades and write a run file."""
    written = harness.submit(
        options.only_plugin(plugin),
        **settings,
        team=team,
        run=run,
        overwrite=overwrite,
        scheduler=scheduler,
        resume=resume,
        debug=debug,
        out=out,
        results=results,
        progress=True,
    )
    source = " of SIMULATED data" if written.simulated else ""
    count = len(written.predictions)
    say(f"Wrote {written.path}: {count:,} cascades{source}, read back and checked.")
    if written.duplicates > written.trained_on:
        say(f"{written.duplicates:,} of them duplicate a labelled cascade.")
    describe_prediction(written, "Run harness evaluate with the same settings")
