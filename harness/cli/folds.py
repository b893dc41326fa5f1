from pathlib import Path
from typing import Annotated

from typer import Option

import harness

from ..report.console import say
from . import options


def folds(
    data: options.Data = None,
    task: options.Task = "multiclass",
    split: options.Split = "stratified",
    groups: options.Groups = None,
    folds: options.Folds = 10,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")] = Path("folds.csv"),
) -> None:
    """Export the folds, for use in other tools."""
    dataset = harness.load(data)
    harness.export_folds(
        dataset,
        task=task,
        split=split,
        groups=groups,
        folds=folds,
        repeats=repeats,
        seed=seed,
        out=out,
    )
    say(f"Wrote {out}{', for SIMULATED data' if dataset.simulated else ''}.")
