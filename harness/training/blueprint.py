"""A model as a model file keeps it: its plugins by name, and every parameter spelt out."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..plugin.finding import Origin, find_installed
from .catalogue import Catalogue
from .model import AnyModel, Model, Search

Blueprint = dict[str, Any]


def blueprint_of(model: AnyModel) -> Blueprint:
    if isinstance(model, Search):
        return {
            "candidates": [blueprint_of(each) for each in model.candidates],
            "choices": list(model.choices),
            "inner_folds": model.inner_folds,
        }
    origin = model.plugin.origin
    return {
        "plugin": origin.name if origin.is_installed else asdict(origin),
        "params": model.params,
        "children": {
            name: tuple(map(blueprint_of, each)) if isinstance(each, tuple) else blueprint_of(each)
            for name, each in model.children.items()
        },
    }


def plugins_in(blueprint: Blueprint) -> Iterator[str | dict[str, Any]]:
    """The names of installed plugins, and the origins of all others."""
    if "candidates" in blueprint:
        parts = blueprint["candidates"]
    else:
        yield blueprint["plugin"]
        children = blueprint["children"].values()
        parts = [
            part for each in children for part in (each if isinstance(each, tuple) else [each])
        ]
    for part in parts:
        yield from plugins_in(part)


def model_from(blueprint: Blueprint, catalogue: Catalogue) -> AnyModel:
    if "candidates" in blueprint:
        candidates = tuple(model_from(each, catalogue) for each in blueprint["candidates"])
        return Search(candidates, tuple(blueprint["choices"]), blueprint["inner_folds"])
    named = blueprint["plugin"]
    plugin = catalogue.describe(
        find_installed(named) if isinstance(named, str) else Origin(**named)
    )
    given = dict(blueprint["params"])
    children: dict[str, Any] = {}
    for name, child in blueprint["children"].items():
        is_several = isinstance(child, tuple)
        members = tuple(model_from(each, catalogue) for each in (child if is_several else [child]))
        origins = tuple(member.plugin.origin for member in members)
        children[name], given[name] = (members, origins) if is_several else (members[0], origins[0])
    return Model(plugin, given, blueprint["params"], children)
