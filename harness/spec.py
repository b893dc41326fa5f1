"""Data, split, model and seed as one value.

Options, Python keywords, study entries, cache keys and provenance are all made from these fields.
"""

import inspect
import os
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from math import prod
from typing import Any, Self, TypeVar

from .errors import InputError, require_choice, unknown_name
from .files import shareable
from .typed import as_typed, as_typed_choices, feature_names

DATA, SPLIT, MODEL = "data", "split", "model"
SPLITS = ("stratified", "author", "group", "event", "week", "day", "given", "time")
DECISIONS = ("mcc", "argmax")
MAX_REPEATS = 100
MAX_CANDIDATES = 1_000

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Setting:
    """What there is to know about a field of the spec, besides its default."""

    part: str
    kind: type
    """What its text stands for. `os.PathLike` is a path, or else data from Python."""
    metavar: str
    help: str
    flag: str = ""


def _setting(default: Any, *described: Any, flag: str = "") -> Any:
    metadata = {"setting": replace(Setting(*described), flag=flag)}
    if default is dict:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Spec:
    plugin: Any = _setting(
        None, MODEL, object, "P", "A plugin's name, or the path of its file or package."
    )
    data: Any = _setting(
        None, DATA, os.PathLike, "PATH", "A folder, archive or table. Without it, simulated data."
    )
    features: tuple[str, ...] = _setting(
        (), DATA, tuple, "NAME,...", "The data's own features to hand to plugins."
    )
    columns: Mapping[str, str] = _setting(
        dict, DATA, dict, "OURS=YOURS", "Your table's name for a column: post=tid. Repeatable."
    )
    dates: str | None = _setting(
        None, DATA, str, "ORDER", "For dates like 03/04/2020: day-first or month-first."
    )
    prune: str = _setting("spread", DATA, str, "RULE", "Edges to keep: spread, literal or none.")
    until: str | float | None = _setting(
        None, DATA, str, "TIME", "Cut each cascade this long after its source: 30m, 1h, 2d."
    )
    first: int | None = _setting(None, DATA, int, "N", "Cut each cascade to its first N posts.")
    task: str = _setting(
        "multiclass",
        SPLIT,
        str,
        "NAME",
        "multiclass; on WICO binary (5G or not) or conspiracy (any or none); on PHEME veracity.",
    )
    classes: Mapping[str, str] = _setting(
        dict, SPLIT, dict, "OLD=NEW", "Rename or merge a class; OLD= leaves it out. Repeatable."
    )
    split: str | None = _setting(
        None,
        SPLIT,
        str,
        "NAME",
        f"{', '.join(SPLITS)}. By default, folds keep the data's events or weeks together.",
    )
    groups: Any = _setting(
        None, SPLIT, os.PathLike, "FILE", "cascade,group rows that say what is related."
    )
    parts: Any = _setting(
        None, SPLIT, os.PathLike, "FILE", "A given split, as cascade,part or cascade,fold rows."
    )
    test: Any = _setting(None, SPLIT, os.PathLike, "PATH", "Another dataset to test on.")
    folds: int = _setting(10, SPLIT, int, "N", "Number of folds, if there are as many groups.")
    repeats: int = _setting(1, SPLIT, int, "N", "Cross-validations, each with new folds.")
    validation: float = _setting(
        0.03, SPLIT, float, "SHARE", "Share of each training part that is kept for validation."
    )
    train_size: float = _setting(
        1.0, SPLIT, float, "SHARE", "Train on this share of each training part."
    )
    seed: int = _setting(0, SPLIT, int, "N", "Fixes everything that is random.")
    params: Mapping[str, Any] = _setting(
        dict,
        MODEL,
        dict,
        "KEY=VALUE",
        "A parameter: epochs=20, or gcn.epochs=20 for one plugin. Repeatable.",
        flag="--set",
    )
    grid: Mapping[str, Collection[Any]] = _setting(
        dict, MODEL, dict, "KEY=A,B", "Values to choose among inside each fold. Repeatable."
    )
    inner_folds: int = _setting(
        0, MODEL, int, "N", "Choose by N inner folds; 0 uses the validation part."
    )
    decision: str = _setting(
        "mcc", MODEL, str, "RULE", "From probabilities to labels: mcc or argmax."
    )

    @classmethod
    def of(cls, settings: Mapping[str, Any], allowed: Iterable[str] = (), **more: Any) -> Self:
        """From a caller's keywords. None is the default, or what a given `Dataset` already has."""
        for name in settings.keys() - set(allowed or SETTINGS):
            raise unknown_name("setting", name, allowed or SETTINGS)
        given = {name: value for name, value in {**settings, **more}.items() if value is not None}
        if hasattr(type(given.get("data")), "pruned"):
            held = "features", "prune", "until", "first"
            given = {name: getattr(given["data"], name) for name in held} | given
        return cls(**given)

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, _as_kind(name, value, setting.kind))
        self._require_valid_split()
        self._require_valid_model()

    def _require_valid_split(self) -> None:
        if self.split is not None:
            require_choice("split", self.split, SPLITS)
        if self.folds < 2 or not 1 <= self.repeats <= MAX_REPEATS or self.seed < 0:
            raise InputError(
                f"use at least 2 folds, 1 to {MAX_REPEATS} repeats and a seed of at least 0 "
                f"(given: {self.folds}, {self.repeats} and {self.seed})"
            )
        if not 0 < self.validation <= 0.5:
            raise InputError(f"--validation is a share above 0 and to 0.5, not {self.validation:g}")
        if not 0 < self.train_size <= 1:
            raise InputError(f"--train-size is a share above 0 and to 1, not {self.train_size:g}")
        if self.groups is not None and self.split not in (None, "group", "given", "time"):
            raise InputError(f"--groups FILE goes with --split group, not --split {self.split}")
        if self.parts is not None and self.split not in (None, "given"):
            raise InputError(f"--parts FILE goes with --split given, not --split {self.split}")
        if self.test is not None and (self.parts is not None or self.split in ("given", "time")):
            raise InputError("--test names the test part, so it cannot go with another split")

    def _require_valid_model(self) -> None:
        require_choice("decision rule", self.decision, DECISIONS)
        if self.inner_folds < 0 or self.inner_folds == 1:
            raise InputError(
                "inner folds must be at least 2, or 0 to select on the validation part"
            )
        for key, values in self.grid.items():
            if key in self.params:
                raise InputError(f"{key} has both a fixed value and a grid; give one")
            if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
                raise InputError(f"the grid for {key} must be a list of values")
        if prod(map(len, self.grid.values())) > MAX_CANDIDATES:
            raise InputError(f"the grid has more than {MAX_CANDIDATES:,} combinations")

    def values(self, *parts: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names(*parts)}

    def key(self, *parts: str, without: Collection[str] = ()) -> dict[str, Any]:
        """For a cache key, which must add the contents of whatever is given as a path."""
        return {
            name: value
            for name, value in self.values(*parts).items()
            if SETTINGS[name].kind is not os.PathLike and name not in without
        }

    def plain(self) -> Self:
        """With only values that JSON can hold: objects and datasets by their names."""
        return replace(self, **self._json(str))

    def shared(self) -> Self:
        """Plain, and fit to pass on: without absolute paths."""
        return replace(self, **self._json(shareable))

    def _json(self, respell: Callable[[str], str]) -> dict[str, Any]:
        plain = {}
        for name, value in self.values().items():
            if SETTINGS[name].kind is os.PathLike and not isinstance(value, str | os.PathLike):
                value = getattr(value, "name", None) if hasattr(type(value), "pruned") else None
            plain[name] = _json_value(value, respell)
        return plain

    def command(self) -> str:
        """The command that evaluates this spec."""
        words, defaults = ["harness", "evaluate"], Spec()._json(str)
        for name, value in self._json(str).items():
            if value == defaults[name]:
                continue
            if SETTINGS[name].kind is dict:
                spell = as_typed_choices if name == "grid" else as_typed
                texts = [f"{key}={spell(each)}" for key, each in value.items()]
            else:
                texts = [",".join(value) if SETTINGS[name].kind is tuple else str(value)]
            words += (word for text in texts for word in (flag(name), text))
        return shlex.join(words)


SETTINGS: dict[str, Setting] = {each.name: each.metadata["setting"] for each in fields(Spec)}


def names(*parts: str, without: Collection[str] = ()) -> tuple[str, ...]:
    """The fields in these parts of the spec, or in all."""
    chosen = (name for name, setting in SETTINGS.items() if not parts or setting.part in parts)
    return tuple(name for name in chosen if name not in without)


TAKEN_BY = {
    "evaluate": names(without=["plugin"]),
    "submit": names(without=["plugin", "folds", "repeats"]),
    "train": names(without=["plugin", "test"]),
    "check": (*names(DATA), "task", "params"),
    "inspect": (*names(DATA), "split", "groups", "parts", "test", "folds", "seed"),
    "folds": names(DATA, SPLIT, without=["test"]),
}
"""The fields that each command takes as options, and its Python function as keywords."""


def flag(name: str) -> str:
    return SETTINGS[name].flag or f"--{name.replace('_', '-')}"


def default(name: str) -> Any:
    declared: Field[Any] = Spec.__dataclass_fields__[name]
    return None if declared.default is MISSING else declared.default


def takes(settings: Iterable[str]) -> Callable[[Function], Function]:
    """Shows the fields that a function's `**settings` stands for, in `help()` and in editors."""

    def declare(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default(name))
            for name in settings
            if name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        return function

    return declare


def _as_kind(name: str, value: Any, kind: type) -> Any:
    if kind is tuple:
        if isinstance(value, Iterable):
            return feature_names(value)
    elif kind is dict:
        if hasattr(value, "items"):
            return {str(key): each for key, each in value.items()}
    elif kind is int:
        if hasattr(value, "__index__") and not isinstance(value, bool):
            return int(value)
    elif kind is float:
        if hasattr(value, "__float__") and not isinstance(value, bool):
            return float(value)
    elif kind is not str or isinstance(value, str) or name == "until":
        return value
    wanted = {tuple: "a list", dict: "a table of names and values", int: "a whole number"}
    wanted |= {float: "a number", str: "text"}
    raise InputError(f"{name} must be {wanted[kind]}, not {value!r}")


def _json_value(value: Any, respell: Callable[[str], str]) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | os.PathLike):
        return respell(os.fspath(value))
    if isinstance(value, bool | int | float | None):
        return value
    if isinstance(value, Mapping):
        return {str(key): _json_value(each, respell) for key, each in value.items()}
    if isinstance(value, list | tuple | range | set | frozenset):
        return [_json_value(each, respell) for each in value]
    return object_name(value)


def object_name(value: Any) -> str:
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))
