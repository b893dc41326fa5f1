"""From plugins and `--set` and `--grid` values to the models that they describe.

A key is a parameter's name, after any number of plugin or role names that narrow it down:
`epochs`, `gcn.epochs`, `two_stage.gate.epochs`. The most specific key wins.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any

import numpy as np
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from ..errors import InputError, PluginError, unknown_name
from ..plugin.contract import Plugin
from ..plugin.finding import load_plugin
from ..plugin.params import Params, names_plugins
from .model import Learner, Model
from .search import Search

MAX_CANDIDATES = 1_000

Address = tuple[tuple[Plugin, str], ...]
"""From the outermost plugin inwards: each plugin, and the parameter that named it."""


@dataclass(frozen=True)
class Configured:
    learner: Learner
    params: dict[str, Any]
    grid: dict[str, list[Any]]
    """The user's settings that reach this model."""


def configure(
    specs: Sequence[Any],
    params: Mapping[str, Any] | None = None,
    grid: Mapping[str, Sequence[Any]] | None = None,
    inner_folds: int = 0,
    cached: bool = True,
    on_crash: Callable[[PluginError], None] | None = None,
) -> list[Configured]:
    """Given `on_crash`, a plugin that crashes on import is reported to it and left out."""
    if not specs:
        raise InputError("name at least one plugin; harness plugins lists them")
    params, grid = dict(params or {}), dict(grid or {})
    if inner_folds < 0 or inner_folds == 1:
        raise InputError("inner folds must be at least 2, or 0 to select on the validation part")
    for key, values in grid.items():
        if key in params:
            raise InputError(f"{key} has both a fixed value and a grid; give one")
        if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
            raise InputError(f"the grid for {key} must be a list of values")
    if prod(map(len, grid.values())) > MAX_CANDIDATES:
        raise InputError(f"the grid has more than {MAX_CANDIDATES:,} combinations")

    builders = [_Builder(inner_folds, cached) for _ in specs]
    configured = []
    for builder, spec in zip(builders, specs, strict=True):
        try:
            configured.append(builder.top_level(spec, params, grid))
        except PluginError as error:
            if on_crash is None:
                raise
            on_crash(error)
    # A plugin that did not load may be the one that a key was meant for.
    for key in (*params, *grid) if len(configured) == len(specs) else ():
        if not any(key in builder.matched for builder in builders):
            names = set().union(*(b.qualified if "." in key else b.bare for b in builders))
            raise unknown_name("parameter", key, names)
        if key in grid and not any(key in builder.applied for builder in builders):
            raise InputError(f"the grid for {key} has no effect: a more specific key overrides it")
    return configured


@dataclass
class _Builder:
    inner_folds: int
    cached: bool
    matched: set[str] = field(default_factory=set)
    applied: set[str] = field(default_factory=set)
    bare: set[str] = field(default_factory=set)
    qualified: set[str] = field(default_factory=set)
    plugins: dict[object, Plugin] = field(default_factory=dict)

    def top_level(
        self, spec: Any, params: dict[str, Any], grid: dict[str, Sequence[Any]]
    ) -> Configured:
        # A grid over a child's name can bring new parameters, so every combination is looked at.
        for choice in _combinations(grid):
            self.build(spec, "", (), params | choice)
        own = {key: list(values) for key, values in grid.items() if key in self.applied}
        choices = _combinations(own)
        candidates = [self.build(spec, "", (), params | choice) for choice in choices]
        return Configured(
            self.search(candidates, choices),
            {key: value for key, value in params.items() if key in self.applied},
            own,
        )

    def search(self, candidates: list[Learner], choices: list[dict[str, Any]]) -> Learner:
        if len(candidates) == 1:
            return candidates[0]
        return Search(tuple(candidates), tuple(choices), self.inner_folds)

    def build(self, spec: Any, role: str, outer: Address, settings: dict[str, Any]) -> Learner:
        identity = spec if isinstance(spec, str) else id(spec)
        plugin = self.plugins.get(identity) or self.plugins.setdefault(identity, load_plugin(spec))
        if any(plugin is ancestor for ancestor, _ in outer):
            cycle = " -> ".join([*(ancestor.name for ancestor, _ in outer), plugin.name])
            raise InputError(f"plugins cannot contain themselves: {cycle}")
        address = (*outer, (plugin, role))
        values = self.values_for(address, settings)
        choices = _combinations({k: v for k, v in plugin.grid.items() if k not in values})
        models = [self.model(address, values | choice, settings) for choice in choices]
        return self.search(models, choices)

    def values_for(self, address: Address, settings: dict[str, Any]) -> dict[str, Any]:
        plugin, role = address[-1]
        names = plugin.params.model_fields
        self.bare |= names.keys()
        self.qualified |= {f"{at}.{name}" for name in names for at in (plugin.name, role) if at}
        winners = {}
        for key in sorted(settings, key=lambda key: _specificity(key, address)):
            *path, name = key.split(".")
            steps = iter(address)
            if name in names and all(
                any(part in (step.name, step_role) for step, step_role in steps) for part in path
            ):
                winners[name] = key
                self.matched.add(key)
        self.applied.update(winners.values())
        return {name: _plain(settings[key]) for name, key in winners.items()}

    def model(self, address: Address, values: dict[str, Any], settings: dict[str, Any]) -> Learner:
        plugin = address[-1][0]
        params = _validate(plugin, values)
        children: dict[str, Any] = {}
        for name, declared in plugin.params.model_fields.items():
            if names_plugins(declared):
                specs = getattr(params, name)
                if isinstance(specs, tuple):
                    children[name] = tuple(self.build(s, name, address, settings) for s in specs)
                else:
                    children[name] = self.build(specs, name, address, settings)
        return Model(plugin, params.model_copy(update=children), self.cached)


def _specificity(key: str, address: Address) -> tuple[int, bool, bool]:
    """Longer keys win; then one that names this very plugin, and best its role."""
    plugin, role = address[-1]
    path = key.split(".")[:-1]
    return len(path), role in path[-1:], plugin.name in path[-1:]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _combinations(grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _validate(plugin: Plugin, values: dict[str, Any]) -> Params:
    try:
        params = plugin.params(**values)
        fields = plugin.params.model_fields
        params.model_dump_json(exclude={name for name in fields if names_plugins(fields[name])})
        return params
    except PydanticSerializationError as error:
        raise InputError(
            f"plugin {plugin.name}: parameters must be plain values: {error}"
        ) from None
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]) if problem["loc"] else "parameters"
        given = f"={values[name]}" if name in values else ""
        raise InputError(f"plugin {plugin.name}: {name}{given}: {problem['msg']}") from None
