from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import harness

from ..report.console import say
from . import options


def score(
    run_file: Annotated[Path, Argument(metavar="RUN_FILE", help="id,code rows.")],
    truth: Annotated[
        Path | None, Option(metavar="PATH", help="An id,code file or a labelled dataset.")
    ] = None,
    task: Annotated[
        str | None,
        Option(metavar="NAME", help="By default, what the run's name or provenance says."),
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="PATH", help="The dataset whose test ids the run must have.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Validate a run file, and score it against the truth."""
    scored = harness.score(run_file, truth, task=task, data=data)
    if as_json:
        options.print_json(scored.summary())
        return
    source = " of SIMULATED data" if scored.simulated else ""
    say(f"{run_file}: a valid {scored.task} run with {scored.cascades:,} cascades{source}.")
    if not scored.ids_checked:
        say("Give --data or --truth to check for missing and unknown ids too.")
    if scored.undetermined:
        say(f'{scored.undetermined:,} are "cannot determine", which counts as never right.')
    if scored.mcc is not None:
        from ..report.terminal import print_scores

        print_scores(scored.overall, scored.per_class)
