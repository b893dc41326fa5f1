"""From a name, a path or an object to a `Plugin`, here or on a worker."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from .. import cache
from ..errors import InputError
from ..files import write_atomically
from . import registry, sources
from .plugin import Plugin, blaming


def load_plugin(spec: Any) -> Plugin:
    if not isinstance(spec, str | os.PathLike):
        return _from_object(spec() if isinstance(spec, type) else spec)
    text = os.fspath(spec)
    if isinstance(spec, os.PathLike) or text.endswith(".py") or Path(text).name != text:
        return _from_path(text)
    return _from_entry_point(text)


def _hooks_of(loaded: Any) -> Any:
    """A module holds its hooks itself, or in an object named `plugin`."""
    if isinstance(loaded, ModuleType) and not hasattr(loaded, "fit"):
        loaded = getattr(loaded, "plugin", loaded)
    return loaded() if isinstance(loaded, type) else loaded


def _from_object(target: Any) -> Plugin:
    name = str(getattr(target, "name", None) or getattr(target, "__name__", type(target).__name__))
    return Plugin(name, name, _hooks_of(target), None, (_from_object, (target,)))


def _from_entry_point(name: str, expected: str | None = None) -> Plugin:
    entry = registry.find(name)
    with blaming(name, "loading"):
        files = sources.installed_sources(entry.module)
        digest = cache.digest(entry.value, cache.sources_digest(files))
        if expected not in (None, digest):
            raise InputError("its code here differs from the code that the command started with")
        sources.forget_stale_modules(files, trust_earlier_imports=True)
        target = _hooks_of(entry.load())
    return Plugin(name, name, target, digest, (_from_entry_point, (name, digest)))


def _from_path(spec: str) -> Plugin:
    path = Path(spec).expanduser().resolve()
    file = path / "__init__.py" if path.is_dir() else path
    if not file.is_file() or file.suffix != ".py":
        raise InputError(f"plugin {spec}: no such Python file or package")
    root, module = sources.locate(file)
    return _from_sources(path.stem, spec, root, module, sources.local_sources(root, module))


def _from_sources(
    name: str, spec: str, root: Path, module: str, files: Mapping[str, bytes]
) -> Plugin:
    digest = cache.digest(module, cache.sources_digest(files))
    home = root
    if sources.local_sources(root, module) != files:
        # Another machine, or the user is editing while the folds run.
        home = cache.folder() / "plugins" / digest
        for file, data in files.items():
            write_atomically(home / file, data)
    with blaming(name, "loading"):
        target = _hooks_of(sources.import_local(home, module, files))
    return Plugin(name, spec, target, digest, (_from_sources, (name, spec, root, module, files)))
