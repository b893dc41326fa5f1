from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

import harness

from ..report.console import say
from . import options


def submit(
    plugin: options.Plugin,
    data: options.Data = None,
    test: Annotated[
        Path | None,
        Option(metavar="PATH", help="Cascades to predict, if not the unlabelled part of --data."),
    ] = None,
    task: options.Task = "multiclass",
    split: options.Split = "stratified",
    groups: options.Groups = None,
    seed: options.Seed = 0,
    settings: options.Set = None,
    grid: options.Grid = None,
    inner_folds: options.InnerFolds = 0,
    decision: options.Decision = "mcc",
    prune: options.Prune = "spread",
    until: options.Until = None,
    team: Annotated[str, Option(metavar="NAME", help="Goes into the file's name.")] = "team",
    run: Annotated[
        int | None, Option(metavar="N", help="The run number. By default, the next free one.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the run given by --run.")
    ] = False,
    scheduler: options.Scheduler = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the run file goes.")] = Path(
        "submissions"
    ),
    results: Annotated[
        Path, Option(metavar="DIR", help="Where to look for an evaluation of this model.")
    ] = Path("results"),
) -> None:
    """Train on all labelled cascades and write a run file."""
    written = harness.submit(
        options.only_plugin(plugin),
        data,
        test=test,
        task=task,
        split=split,
        groups=groups,
        seed=seed,
        params=options.parse_settings(settings),
        grid=options.parse_grid(grid),
        inner_folds=inner_folds,
        decision=decision,
        prune=prune,
        until=until,
        team=team,
        run=run,
        overwrite=overwrite,
        scheduler=scheduler,
        out=out,
        results=results,
        progress=True,
    )
    counts = Counter(written.predictions.values())
    source = " of SIMULATED data" if written.simulated else ""
    say(f"Wrote {written.path}: {counts.total():,} cascades{source}, read back and checked.")
    say("Predicted: " + ", ".join(f"{name} {counts[name]:,}" for name in written.classes))
    if written.duplicates:
        say(f"{written.duplicates:,} of them duplicate a labelled cascade.")
    if len(counts) == 1:
        say("The model predicts only one class.")
    if expected := written.expected:
        say(f"Expect MCC {expected.low:z.3f} to {expected.high:z.3f} (95%) at this test size.")
        say(f"Cross-validation gave {expected.mcc:z.3f}, in {expected.source}.")
    else:
        say("Run harness evaluate with the same settings to see what MCC to expect.")
