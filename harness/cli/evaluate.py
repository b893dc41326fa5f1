from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import harness

from ..errors import HarnessError
from ..report.console import tell
from . import options


def evaluate(
    plugin: options.Plugins,
    data: options.Data = None,
    task: options.Task = "multiclass",
    split: options.Split = "stratified",
    groups: options.Groups = None,
    folds: options.Folds = 10,
    repeats: options.Repeats = 1,
    seed: options.Seed = 0,
    settings: options.Set = None,
    grid: options.Grid = None,
    inner_folds: options.InnerFolds = 0,
    decision: options.Decision = "mcc",
    prune: options.Prune = "spread",
    until: options.Until = None,
    jobs: Annotated[
        int | None,
        Option(metavar="N", help="Workers. By default, as many as cores and memory allow."),
    ] = None,
    scheduler: options.Scheduler = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where results are stored.")] = Path("results"),
    as_json: options.Json = False,
) -> None:
    """Cross-validate plugins on identical folds."""
    try:
        results = harness.evaluate(
            list(dict.fromkeys(plugin)),
            data,
            task=task,
            split=split,
            groups=groups,
            folds=folds,
            repeats=repeats,
            seed=seed,
            params=options.parse_settings(settings),
            grid=options.parse_grid(grid),
            inner_folds=inner_folds,
            decision=decision,
            prune=prune,
            until=until,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=True,
        )
    except HarnessError as error:
        if error.results:
            _show(error.results, out, as_json)
        raise
    _show(results, out, as_json)


def _show(results: Sequence[Any], out: Path, as_json: bool) -> None:
    from ..report.terminal import print_results

    if as_json:
        rows = [
            result.summary()
            | result.model_dump(include={"classes", "confusion"})
            | {
                "folds": [
                    fold.model_dump(exclude={"curves"}) for r in result.repeats for fold in r.folds
                ]
            }
            for result in results
        ]
        options.print_json({"simulated": results[0].data.simulated, "results": rows})
    else:
        print_results(results)
    source = " They come from SIMULATED data, and say nothing of real cascades."
    tell(f"Results are stored in {out}.{source if results[0].data.simulated else ''}")
