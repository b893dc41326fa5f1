"""The options that several commands share, so that they mean the same everywhere."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError

_PLUGIN_HELP = "A plugin's name, or the path of its file or package."

Plugin = Annotated[list[str], Option("--plugin", metavar="P", help=_PLUGIN_HELP)]
Plugins = Annotated[list[str], Option("--plugin", metavar="P", help=f"{_PLUGIN_HELP} Repeatable.")]
Data = Annotated[
    Path | None,
    Option(metavar="PATH", help="A dataset's folder or zip. Without it, simulated data."),
]
Task = Annotated[
    str, Option(metavar="NAME", help="multiclass, binary (5G or not) or conspiracy (any or none).")
]
Split = Annotated[
    str,
    Option(metavar="NAME", help="stratified, author (none on both sides) or group (see --groups)."),
]
Groups = Annotated[
    Path | None, Option(metavar="FILE", help="cascade,group rows, for --split group.")
]
Folds = Annotated[int, Option(metavar="N", help="Number of folds.")]
Repeats = Annotated[int, Option(metavar="N", help="Cross-validations, each with new folds.")]
Seed = Annotated[int, Option(metavar="N", help="Fixes everything that is random.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="A parameter: epochs=20, or gcn.epochs=20 for one plugin. Repeatable.",
    ),
]
Grid = Annotated[
    list[str] | None,
    Option(metavar="KEY=A,B", help="Values to choose among inside each fold. Repeatable."),
]
InnerFolds = Annotated[
    int, Option(metavar="N", help="Choose by N inner folds; 0 uses the validation part.")
]
Decision = Annotated[
    str, Option(metavar="RULE", help="From probabilities to labels: mcc or argmax.")
]
Prune = Annotated[str, Option(metavar="RULE", help="Edges to keep: spread, literal or none.")]
Until = Annotated[
    str | None,
    Option(metavar="TIME", help="Cut each cascade this long after its tweet: 30m, 1h, 2d."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
ResultsFolder = Annotated[Path, Argument(metavar="[DIR]", help="A folder of stored results.")]


def only_plugin(plugins: list[str]) -> str:
    if len(plugins) > 1:
        raise InputError("this command takes one --plugin; run it once for each")
    return plugins[0]


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for assignment in assignments or ():
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(f"expected KEY=VALUE, not {assignment!r}")
        if settings.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice, as {settings[key]} and as {value}")
    return settings


def parse_grid(assignments: list[str] | None) -> dict[str, list[str]]:
    return {
        key: [value.strip() for value in values.split(",")]
        for key, values in parse_settings(assignments).items()
    }


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
