"""The options that several commands share, so that they mean the same everywhere."""

import inspect
import json
import os
import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import spec
from ..errors import InputError
from ..typed import split_at_commas

_PLUGIN_HELP = spec.SETTINGS["plugin"].help

Plugin = Annotated[list[str], Option("--plugin", metavar="P", help=_PLUGIN_HELP)]
Plugins = Annotated[list[str], Option("--plugin", metavar="P", help=f"{_PLUGIN_HELP} Repeatable.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Workers. By default, as many as cores and memory allow.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Resume = Annotated[
    bool, Option("--resume", help="Reuse earlier work, since nothing that a plugin reads changed.")
]
Debug = Annotated[
    bool, Option("--debug", help="Run plugins in this process, for a debugger. Stores no result.")
]
Evaluations = Annotated[
    Path, Option("--results", metavar="DIR", help="Where to look for an evaluation of this model.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Metric = Annotated[
    str, Option(metavar="NAME", help="What to rank and test by: mcc, f1, auc or accuracy.")
]
Against = Annotated[
    str | None, Option(metavar="MODEL", help="Test against this model instead of the best.")
]
ResultsFolder = Annotated[Path, Argument(metavar="[DIR]", help="A folder of stored results.")]

Command = Callable[..., None]
Settings = dict[str, Any]


def with_settings(names: Sequence[str], **helps: str) -> Callable[[Command], Command]:
    """Gives a command an option for each of these fields of the spec, in place of its `settings`.

    `helps` rewords an option whose use is narrower in this command.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**given: Any) -> None:
            command(settings={name: _parsed(name, given.pop(name)) for name in names}, **given)

        parameters: list[inspect.Parameter] = []
        for each in inspect.signature(command).parameters.values():
            if each.name == "settings":
                parameters += (_option(name, helps.get(name)) for name in names)
            else:
                parameters.append(each.replace(kind=each.KEYWORD_ONLY))
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate


def _option(name: str, help: str | None) -> inspect.Parameter:
    setting = spec.SETTINGS[name]
    texts: dict[type, Any] = {os.PathLike: list[str], dict: list[str], tuple: list[str]}
    option = Option(spec.flag(name), metavar=setting.metavar, help=help or setting.help)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if setting.kind is tuple else spec.default(name),
        annotation=Annotated[texts.get(setting.kind, setting.kind) | None, option],
    )


def _parsed(name: str, value: Any) -> Any:
    kind = spec.SETTINGS[name].kind
    if kind is tuple:
        return ",".join(value) if value else None
    if kind is os.PathLike and value:
        # Taking the last, as other options do, would pass for a run on all of them.
        if len(set(value)) > 1:
            raise InputError(f"{spec.flag(name)} takes one path; run the command once for each")
        return value[0]
    if kind is not dict:
        return value
    texts = value or ()
    if spec.SETTINGS[name].part != spec.MODEL:
        # No column or class is a list, so a comma before another KEY= starts a new pair.
        texts = [pair for text in texts for pair in re.split(r",(?=[^,=]+=)", text)]
    pairs = _assignments(texts)
    return {key: split_at_commas(text) for key, text in pairs.items()} if name == "grid" else pairs


def _assignments(texts: Sequence[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise InputError(f"expected KEY=VALUE, not {text!r}")
        if pairs.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice, as {pairs[key]} and as {value}")
    return pairs


def only_plugin(plugins: list[str]) -> str:
    if len(plugins) > 1:
        raise InputError("this command takes one --plugin; run it once for each")
    return plugins[0]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
