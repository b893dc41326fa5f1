from pathlib import Path
from typing import Annotated

from typer import Option

import harness

from ..report.console import say
from ..spec import TAKEN_BY
from . import options


@options.with_settings(TAKEN_BY["train"])
def train(
    plugin: options.Plugin,
    settings: options.Settings,
    out: Annotated[Path, Option(metavar="MODEL_FILE", help="The file to write.")],
    fold: Annotated[
        int | None, Option(metavar="N", help="Train as this fold of evaluate does, not on all.")
    ] = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
    results: options.Evaluations = Path("results"),
) -> None:
    """Train on all labelled cascades and write a model file."""
    predictor = harness.train(
        options.only_plugin(plugin),
        **settings,
        out=out,
        fold=fold,
        scheduler=scheduler,
        resume=resume,
        results=results,
        progress=True,
    )
    source = ", trained on SIMULATED data" if predictor.simulated else ""
    say(f"Wrote {out}{source}. Its classes are {', '.join(predictor.classes)}.")
    if not predictor.labeller.evidence:
        say(f"It will give no forecast, as --results {results} holds no evaluation of this model.")
    if predictor.needs_trust:
        say("It holds code or a pickle, so harness predict will need --trust.")
