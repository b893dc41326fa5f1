from pathlib import Path
from typing import Annotated

from typer import Option

from ..report.console import say
from ..spec import TAKEN_BY
from . import options


@options.with_settings(TAKEN_BY["folds"])
def folds(
    settings: options.Settings,
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")] = Path("folds.csv"),
) -> None:
    """Export the folds, for use in other tools."""
    from ..spec import Spec
    from ..splits.experiment import Experiment
    from ..splits.export import write_folds

    experiment = Experiment(Spec.of(settings))
    write_folds(experiment, out)
    source = ", for SIMULATED data" if experiment.dataset.simulated else ""
    say(f"Wrote {out}{source}: {experiment.description}.")
    if experiment.cutoff is not None:
        say("The file cannot say so, but --split time also cuts training cascades at that moment.")
    for note in experiment.notes:
        say(note)
