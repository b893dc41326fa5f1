"""What a command may know of a plugin without importing it. These functions run in a worker."""

import sys
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from ..errors import InputError
from ..running import cache, code
from .contract import Plugin, blaming
from .finding import Origin, find
from .importing import load_plugin
from .params import Params, describe_params, names_plugins

Origins = dict[str, Origin | tuple[Origin, ...]]


@dataclass(frozen=True)
class Description:
    origin: Origin
    summary: str
    table: list[tuple[str, str, str, str]]
    """Each parameter's name, type, default and meaning."""
    feature_params: tuple[str, ...]
    """The parameters that `featurize` gets to see."""
    child_params: tuple[str, ...]
    grid: dict[str, list[Any]]
    stateless: bool
    self_contained: bool
    gpu: bool
    saves: bool
    modules: dict[str, str]
    """Digests of the code that it imported as it loaded, libraries aside."""
    search_path: list[str]

    @property
    def name(self) -> str:
        return self.origin.name

    @property
    def params(self) -> list[str]:
        return [row[0] for row in self.table]

    @property
    def digest(self) -> str:
        origin = self.origin
        return cache.digest(origin.name, origin.module, origin.pickled, self.modules)


def describe(origin: Origin) -> Description:
    plugin = load_plugin(origin)
    children = _child_params(plugin)
    with blaming(plugin.name, "declaring its parameters"):
        grid = {
            name: [
                _origins(v, origin) if name in children else to_jsonable_python(v) for v in values
            ]
            for name, values in plugin.grid.items()
        }
        table = describe_params(plugin.params, plugin.grid)
    feature_params = (
        plugin.feature_params.model_fields if plugin.takes("featurize", "params") else ()
    )
    return Description(
        origin,
        plugin.summary,
        table,
        tuple(feature_params),
        children,
        grid,
        plugin.declarations["STATELESS"],
        plugin.declarations["SELF_CONTAINED"],
        plugin.declarations["GPU"],
        plugin.saves,
        code.digests(code.used.get(origin.home, {})),
        list(sys.path),
    )


def settle(origin: Origin, values: dict[str, Any]) -> tuple[dict[str, Any], Origins]:
    """Every parameter as JSON, and apart from them the plugins that it names."""
    plugin = load_plugin(origin)
    params, children = validate(plugin, values), _child_params(plugin)
    try:
        plain = params.model_dump(mode="json", exclude=set(children))
    except PydanticSerializationError as error:
        raise InputError(
            f"plugin {plugin.name}: parameters must be plain values: {error}"
        ) from None
    return plain, {name: _origins(getattr(params, name), origin) for name in children}


def validate(plugin: Plugin, values: dict[str, Any]) -> Params:
    with blaming(plugin.name, "checking its parameters"):
        try:
            return plugin.params(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]) if problem["loc"] else "parameters"
            given = f"={values[name]}" if name in values else ""
            raise InputError(f"{name}{given}: {problem['msg']}") from None


def _child_params(plugin: Plugin) -> tuple[str, ...]:
    return tuple(name for name, each in plugin.params.model_fields.items() if names_plugins(each))


def _origins(named: Any, within: Origin) -> Any:
    if isinstance(named, list | tuple):
        return tuple(find(each, within) for each in named)
    return find(named, within)
