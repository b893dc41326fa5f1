"""Values as people type them after `--set KEY=` and `--grid KEY=`, and back."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

_SPECIAL = re.compile(r"""[,"\[\](){}]|^\s|\s$""")


def as_typed(value: object) -> str:
    if isinstance(value, list | tuple):
        spelt = [as_typed(each) for each in value]
        nested = any(isinstance(each, list | tuple) for each in value)
        if len(spelt) > 1 and not nested and not any(map(_SPECIAL.search, spelt)):
            return ",".join(spelt)
    if isinstance(value, list | tuple | dict):
        return _as_json(value)
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def as_typed_choices(values: Iterable[object]) -> str:
    """Commas part the choices, so one that holds a comma gets brackets or quotes."""
    spelt = ((value, as_typed(value)) for value in values)
    return ",".join(_as_json(value) if _SPECIAL.search(text) else text for value, text in spelt)


def _as_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)


def typed(settings: Mapping[str, Any]) -> dict[str, str]:
    return {key: as_typed(value) for key, value in settings.items()}


def feature_names(features: str | Iterable[object] | None) -> tuple[str, ...]:
    """From a list of names, or from one text with commas between them."""
    names = features.split(",") if isinstance(features, str) else features
    return tuple(sorted({str(name).strip() for name in (() if names is None else names)} - {""}))


def split_at_commas(text: str) -> list[str]:
    """But not at those inside brackets or double quotes."""
    parts, depth = [""], 0
    for token in re.findall(r'"(?:[^"\\]|\\.)*"|.', text, re.DOTALL):
        depth += (token in ("[", "(", "{")) - (token in ("]", ")", "}"))
        if token == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += token
    return [_unquoted(part.strip()) for part in parts]


def _unquoted(text: str) -> str:
    with suppress(ValueError):
        if text.startswith('"'):
            return str(json.loads(text))
    return text


def readings(value: object) -> Iterator[object]:
    """What else typed text could stand for: a number, none, true or a list."""
    if not isinstance(value, str):
        return
    if value.lower() in ("none", "null", "true", "false"):
        yield {"true": True, "false": False}.get(value.lower())
    for parse in json.loads, ast.literal_eval:
        with suppress(ValueError, SyntaxError, TypeError):
            yield parse(value)
    yield split_at_commas(value)
