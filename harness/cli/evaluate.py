from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import harness

from ..errors import HarnessError
from ..notices import tell
from ..spec import TAKEN_BY
from . import options


@options.with_settings(TAKEN_BY["evaluate"])
def evaluate(
    plugin: options.Plugins,
    settings: options.Settings,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = False,
    debug: options.Debug = False,
    out: Annotated[Path, Option(metavar="DIR", help="Where results are stored.")] = Path("results"),
    as_json: options.Json = False,
) -> None:
    """Test plugins on identical folds."""
    place = f"Results are stored in {out}."
    if debug:
        place = "Nothing is stored: under --debug, a fit may see what earlier ones left behind."
    try:
        results = harness.evaluate(
            list(dict.fromkeys(plugin)),
            **settings,
            jobs=jobs,
            scheduler=scheduler,
            resume=resume,
            debug=debug,
            out=out,
            progress=True,
        )
    except HarnessError as error:
        if error.results:
            _show(error.results, place, as_json)
        raise
    _show(results, place, as_json)


def _show(results: Sequence[Any], place: str, as_json: bool) -> None:
    from ..report.terminal import print_results

    simulated = results[0].simulated
    if as_json:
        options.print_json({"simulated": simulated, "results": list(map(_row, results))})
    else:
        print_results(results)
    source = " They come from SIMULATED data, and say nothing of real cascades."
    tell(place + source * simulated)


def _row(result: Any) -> dict[str, Any]:
    return dict(result.summary()) | {
        "command": result.command,
        "notes": result.split.notes,
        "classes": result.classes,
        "per_class": result.class_summary(),
        "confusion": result.confusion,
        "folds": [fold.model_dump(exclude={"curves"}) for fold in result.folds],
    }
