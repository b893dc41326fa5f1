"""A plugin with its parameters settled. This is plain data, which names code but holds none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..plugin.description import Description
from ..running import cache
from ..typed import typed


@dataclass(frozen=True, eq=False)
class Model:
    plugin: Description
    given: dict[str, Any]
    """The values that its `Params` is made from."""
    params: dict[str, Any]
    """Every parameter but the children, as JSON."""
    children: dict[str, AnyModel | tuple[AnyModel, ...]]

    def members(self, name: str) -> tuple[AnyModel, ...]:
        value = self.children[name]
        return value if isinstance(value, tuple) else (value,)

    def plugins(self) -> Iterator[Description]:
        """Its own, and those of all that it contains."""
        yield self.plugin
        for name in self.children:
            for member in self.members(name):
                yield from member.plugins()

    def key(self, features_only: bool = False) -> str:
        """Identifies the code and the parameters, or those that `featurize` can see."""
        names = self.plugin.feature_params if features_only else self.plugin.params
        values = [
            [member.key(features_only) for member in self.members(name)]
            if name in self.children
            else self.params.get(name)
            for name in names
        ]
        return cache.digest(self.plugin.digest, values)

    def describe(self) -> dict[str, Any]:
        """The parameters, with those of children under dotted names."""
        described: dict[str, Any] = {}
        for name in self.plugin.params:
            if name not in self.children:
                described[name] = self.params.get(name)
                continue
            described[name] = ",".join(each.plugin.origin.given for each in self.members(name))
            for prefix, member in zip(self.prefixes(name), self.members(name), strict=True):
                described |= {f"{prefix}.{key}": value for key, value in member.describe().items()}
        return described

    def prefixes(self, name: str) -> list[str]:
        """What each child's parameters and curves are filed under."""
        if isinstance(members := self.children[name], tuple):
            return [member.plugin.name for member in members]
        return [name]


@dataclass(frozen=True, eq=False)
class Search:
    """Models of one plugin, of which each fold picks the best."""

    candidates: tuple[AnyModel, ...]
    choices: tuple[dict[str, Any], ...]
    inner_folds: int
    """0 to judge on the validation part."""
    races: bool = False
    """Whether a candidate that falls behind may stop early. Only a plugin's own `GRID` does: in a
    user's grid, of learning rates for instance, a slow starter may well be the best."""

    @property
    def plugin(self) -> Description:
        return self.candidates[0].plugin

    def plugins(self) -> Iterator[Description]:
        for candidate in self.candidates:
            yield from candidate.plugins()

    def key(self, features_only: bool = False) -> str:
        choices = list(map(typed, self.choices))
        rule = None if features_only else (self.inner_folds, self.races, choices)
        return cache.digest([each.key(features_only) for each in self.candidates], rule)

    def describe(self) -> dict[str, Any]:
        tried: dict[str, list[Any]] = {}
        for candidate in self.candidates:
            for key, value in candidate.describe().items():
                if value not in tried.setdefault(key, []):
                    tried[key].append(value)
        return {key: {"grid": values} if values[1:] else values[0] for key, values in tried.items()}


AnyModel = Model | Search
