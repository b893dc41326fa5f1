"""From plugins and `--set` and `--grid` values to the models that they describe.

A key is a parameter's name, after any number of plugin or role names that narrow it down:
`epochs`, `gcn.epochs`, `two_stage.gate.epochs`. The most specific key wins.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from ..errors import InputError, PluginError, unknown_name
from ..plugin.description import Description
from ..plugin.finding import Origin, find
from ..spec import Spec
from .catalogue import Catalogue
from .model import AnyModel, Model, Search

Address = tuple[tuple[Description, str], ...]
"""From the outermost plugin inwards: each plugin, and the parameter that named it."""


@dataclass(frozen=True)
class Configured:
    model: AnyModel
    spec: Spec
    """With this one plugin, and only the settings that reach it."""


def configure(
    catalogue: Catalogue,
    plugins: Sequence[Any],
    spec: Spec,
    on_crash: Callable[[PluginError], None] | None = None,
) -> list[Configured]:
    """Given `on_crash`, a plugin that crashes on import is reported to it and left out."""
    if not plugins:
        raise InputError("name at least one plugin; harness plugins lists them")
    builders = [_Builder(catalogue, spec) for _ in plugins]
    configured = []
    for builder, plugin in zip(builders, plugins, strict=True):
        try:
            configured.append(builder.top_level(find(plugin)))
        except PluginError as error:
            if on_crash is None:
                raise
            on_crash(error)
    # A plugin that did not load may be the one that a key was meant for.
    for key in (*spec.params, *spec.grid) if len(configured) == len(plugins) else ():
        if not any(key in builder.matched for builder in builders):
            names = set().union(*(b.qualified if "." in key else b.bare for b in builders))
            raise unknown_name("parameter", key, names)
        if key in spec.grid and not any(key in builder.applied for builder in builders):
            raise InputError(f"the grid for {key} has no effect: a more specific key overrides it")
    return configured


@dataclass
class _Builder:
    catalogue: Catalogue
    spec: Spec
    matched: set[str] = field(default_factory=set)
    applied: set[str] = field(default_factory=set)
    bare: set[str] = field(default_factory=set)
    qualified: set[str] = field(default_factory=set)

    def top_level(self, origin: Origin) -> Configured:
        params, grid = dict(self.spec.params), self.spec.grid
        # A grid over a child's name can bring new parameters, so every combination is looked at.
        for choice in _combinations(grid):
            self.build(origin, "", (), params | choice)
        own = {key: list(values) for key, values in grid.items() if key in self.applied}
        choices = _combinations(own)
        candidates = [self.build(origin, "", (), params | choice) for choice in choices]
        applied = {key: value for key, value in params.items() if key in self.applied}
        spec = replace(self.spec, plugin=origin.given, params=applied, grid=own)
        return Configured(self.search(candidates, choices, races=False), spec)

    def search(
        self, candidates: list[AnyModel], choices: list[dict[str, Any]], races: bool
    ) -> AnyModel:
        if len(candidates) == 1:
            return candidates[0]
        named = tuple(dict(Spec(params=choice).plain().params) for choice in choices)
        return Search(tuple(candidates), named, self.spec.inner_folds, races)

    def build(
        self, origin: Origin, role: str, outer: Address, settings: dict[str, Any]
    ) -> AnyModel:
        plugin = self.catalogue.describe(origin)
        if any(plugin.digest == ancestor.digest for ancestor, _ in outer):
            cycle = " -> ".join([*(ancestor.name for ancestor, _ in outer), plugin.name])
            raise InputError(f"plugins cannot contain themselves: {cycle}")
        address = (*outer, (plugin, role))
        values = self.values_for(address, settings)
        choices = _combinations({k: v for k, v in plugin.grid.items() if k not in values})
        models = [self.model(address, values | choice, settings) for choice in choices]
        return self.search(models, choices, races=not self.spec.inner_folds)

    def values_for(self, address: Address, settings: dict[str, Any]) -> dict[str, Any]:
        plugin, role = address[-1]
        names = plugin.params
        self.bare.update(names)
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

    def model(self, address: Address, values: dict[str, Any], settings: dict[str, Any]) -> AnyModel:
        plugin = address[-1][0]
        given = {k: _found(v) if k in plugin.child_params else v for k, v in values.items()}
        params, origins = self.catalogue.settle(plugin.origin, given)
        children = {
            name: tuple(self.build(each, name, address, settings) for each in named)
            if isinstance(named, tuple)
            else self.build(named, name, address, settings)
            for name, named in origins.items()
        }
        return Model(plugin, given, params, children)


def _found(children: Any) -> Any:
    """Objects as origins, so that their parent's process need not unpickle them."""
    if isinstance(children, list | tuple):
        return [_found(child) for child in children]
    return children if isinstance(children, str) else find(children)


def _specificity(key: str, address: Address) -> tuple[int, bool, bool]:
    """Longer keys win; then one that names this very plugin, and best its role."""
    plugin, role = address[-1]
    path = key.split(".")[:-1]
    return len(path), role in path[-1:], plugin.name in path[-1:]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _combinations(grid: Mapping[str, Collection[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
