from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import harness

from ..notices import tell
from ..report.console import say
from . import options


def study(
    file: Annotated[Path, Argument(metavar="FILE.toml", help="Datasets, models and sweeps.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder to write, if not the file's own.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
    rerun: Annotated[
        bool, Option("--rerun", help="Reuse nothing, and compare with the stored scores.")
    ] = False,
) -> None:
    """Run all the evaluations of a paper, and write its tables and figures."""
    done = harness.study(
        file, out=out, jobs=jobs, scheduler=scheduler, resume=resume, rerun=rerun, progress=True
    )
    for name, message in done.failed.items():
        tell(f"error: {name} failed: {message.removeprefix(f'{name}, ')}")
    reused = f", {len(done.reused)} of them from earlier work" if done.reused else ""
    failed = f"; {len(done.failed)} FAILED" if done.failed else ""
    say(f"Wrote {done.folder}: {len(done.results)} results{reused}{failed}.")
    if done.reused and done.reproduction and not done.reproduction.lines():
        say("--rerun would check whether the stored scores reproduce.")
    if any(result.simulated for result in done.results):
        say("Scores on SIMULATED data say nothing of real cascades.")
    for line in done.reproduction.lines() if done.reproduction else ():
        say(line)
    missed = rerun and done.reproduction and done.reproduction.different
    raise Exit(1 if done.failed or missed else 0)
