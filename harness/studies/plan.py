"""From a study file to its cells: a spec per model and dataset, and per step of a sweep."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..data.source import read_file
from ..errors import InputError, require_choice, unknown_name
from ..files import require_readable_version
from ..metrics import METRICS
from ..spec import DATA, MODEL, SPLIT, Spec, names

FORMAT_VERSION = 1
SWEPT = ("until", "first", "train_size")
_OF_DATASETS = (*names(DATA, SPLIT), "decision")
_OF_MODELS = (*names(MODEL), "features")
_SHARED = names(without=["plugin", "params", "grid", "data", "groups", "parts", "test"])
_OWN = ("version", "title", "out", "metric", "against", "datasets", "models", "sweeps")

Table = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    dataset: str
    model: str
    spec: Spec
    step: str = ""
    """Its place in a sweep, such as until=1h."""

    @property
    def name(self) -> str:
        return f"{self.model} on {self.dataset}" + (f", {self.step}" if self.step else "")


@dataclass(frozen=True)
class Plan:
    title: str
    out: str
    metric: str
    against: str | None
    cells: list[Cell]


@contextmanager
def at(place: str) -> Iterator[None]:
    """Says where in the file a mistake is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_plan(path: Path) -> Plan:
    text = read_file(path)
    with at(str(path)):
        study = _parsed(text)
        if type(version := study.get("version", 1)) is not int or version < 1:
            raise InputError(f"version is that of the file format: write {FORMAT_VERSION}")
    # Before the keys, of which a later format may have more.
    require_readable_version(path, "study file", version, FORMAT_VERSION)
    with at(str(path)):
        study = _with_known_keys(study, (*_OWN, *_SHARED))
        cells = _base_cells(study)
        cells += _sweep_cells(study, cells)
        own = {"title": path.stem, "out": f"{path.stem}-results", "metric": METRICS[0]}
        own |= {key: study[key] for key in (*own, "against") if key in study}
        for key in (key for key, value in own.items() if not isinstance(value, str)):
            raise InputError(f"{key} must be text")
        require_choice("metric", own["metric"], METRICS)
        if "against" in own:
            with at("against"):
                require_choice("model", own["against"], list(study["models"]))
    return Plan(own["title"], own["out"], own["metric"], own.get("against"), cells)


def _parsed(content: bytes) -> Table:
    try:
        text = content.decode("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError("save it as UTF-8, which TOML requires") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else "at its end"
        raise InputError(f"not valid TOML: {error}: {line}") from None


def _with_known_keys(table: Any, valid: Collection[str]) -> Table:
    """Keys may be spelt like options, as in train-size."""
    if not isinstance(table, dict):
        raise InputError(f"expected a table of keys and values, not {table!r}")
    keyed = {key.replace("-", "_"): value for key, value in table.items()}
    for key in (key for key in keyed if key not in valid):
        hint = f". A plugin's own go in params = {{ {key} = ... }}" if "params" in valid else ""
        raise InputError(f"{unknown_name('key', key, valid)}{hint}")
    return keyed


def _section(study: Table, section: str, valid: Collection[str]) -> dict[str, Table]:
    if not isinstance(entries := study.get(section), dict) or not entries:
        raise InputError(f"list at least one of the {section}, as a table headed [{section}.NAME]")
    tables = {}
    for name, table in entries.items():
        with at(f"{section}.{name}"):
            tables[name] = _with_known_keys(table, valid)
    return tables


def _chosen(table: Table, section: str, valid: Collection[str]) -> list[str]:
    """Takes out the list that narrows a table down to some datasets or models."""
    chosen = table.pop(section, list(valid))
    if not isinstance(chosen, list) or not all(isinstance(name, str) for name in chosen):
        raise InputError(f"{section} must be a list of names")
    for name in chosen:
        require_choice(section.removesuffix("s"), name, list(valid))
    return chosen


def _base_cells(study: Table) -> list[Cell]:
    shared = {key: value for key, value in study.items() if key in _SHARED}
    datasets = _section(study, "datasets", (*_OF_DATASETS, "models"))
    models = _section(study, "models", (*_OF_MODELS, "datasets"))
    runs_on = {}
    Spec.of(shared)
    for name, model in models.items():
        with at(f"models.{name}"):
            runs_on[name] = _chosen(model, "datasets", datasets)
            model |= {key: _dotted(model[key]) for key in ("params", "grid") if key in model}
            if not isinstance(model.setdefault("plugin", name), str):
                raise InputError("plugin must be a name or a path")
            Spec.of(model)
    cells = []
    for name, dataset in datasets.items():
        with at(f"datasets.{name}"):
            for model_name in _chosen(dataset, "models", models):
                if name in runs_on[model_name]:
                    spec = Spec.of(shared | dataset | models[model_name])
                    cells.append(Cell(name, model_name, spec))
    if not cells:
        raise InputError("no model is to run on any dataset")
    return cells


def _dotted(settings: Any) -> Any:
    """TOML reads gate.epochs = 3 as a table within a table."""
    if not isinstance(settings, Mapping):
        return settings
    flat: Table = {}
    for key, value in settings.items():
        inner = _dotted(value) if isinstance(value, Mapping) and value else None
        flat |= {f"{key}.{rest}": each for rest, each in inner.items()} if inner else {key: value}
    return flat


def _sweep_cells(study: Table, base: list[Cell]) -> list[Cell]:
    """Each sweep changes one setting of the base cells, which are its last step."""
    with at("sweeps"):
        sweeps = _with_known_keys(study.get("sweeps", {}), SWEPT)
    cells: list[Cell] = []
    for setting, given in sweeps.items():
        with at(f"sweeps.{setting}"):
            table = given if isinstance(given, dict) else {"values": given}
            sweep = _with_known_keys(table, ("values", "datasets", "models"))
            datasets, models = (
                _chosen(sweep, each, study[each]) for each in ("datasets", "models")
            )
            if not isinstance(values := sweep.get("values"), list) or not values:
                raise InputError("give a list of values")
            swept = [cell for cell in base if cell.dataset in datasets and cell.model in models]
            cells += (
                replace(
                    cell, spec=replace(cell.spec, **{setting: value}), step=_step(setting, value)
                )
                for index, value in enumerate(values)
                for cell in swept
                if value != getattr(cell.spec, setting) and value not in values[:index]
            )
    return cells


def _step(setting: str, value: Any) -> str:
    is_seconds = setting == "until" and not isinstance(value, str)
    return f"{setting}={value}{'s' * is_seconds}"
