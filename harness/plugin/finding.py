"""From a name, a path or an object to a `Plugin`, here or on a worker."""

import os
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import InputError
from ..files import write_atomically
from ..running import cache
from . import registry, sources
from .contract import Plugin, blaming
from .importing import LocalCode, forget_if_changed, import_current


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
        own = cache.digest(entry.value, cache.sources_digest(files))
        if expected not in (None, own):
            raise InputError("its code here differs from the code that the command started with")
        forget_if_changed(files)
        loaded, outside = import_current(entry.load, files, sources.top_names(files))
        target = _hooks_of(loaded)
    return Plugin(name, name, target, cache.digest(own, outside), (_from_entry_point, (name, own)))


def _from_path(spec: str) -> Plugin:
    path = Path(spec).expanduser().resolve()
    file = path / "__init__.py" if path.is_dir() else path
    packages = [init for init in path.glob("*/__init__.py") if init.parent.name != "tests"]
    if not file.exists() and len(packages) == 1:  # A project's folder, as `harness new` writes it.
        (file,) = packages
    if not file.is_file() or file.suffix != ".py":
        raise InputError(f"plugin {spec}: no such Python file or package")
    root, module = sources.locate(file)
    return _from_code(path.stem, spec, LocalCode(root, module, sources.local_sources(root, module)))


def _from_code(name: str, spec: str, original: LocalCode) -> Plugin:
    code, own = original, cache.digest(original.module, cache.sources_digest(original.sources))
    if sources.local_sources(code.root, code.module) != code.sources:
        # Another machine, or the user is editing while the folds run.
        code = replace(code, root=cache.folder() / "plugins" / own)
        for file, data in code.sources.items():
            write_atomically(code.root / file, data)
    with blaming(name, "loading"):
        loaded, outside = code.load()
        target = _hooks_of(loaded)
    reload = _from_code, (name, spec, original)
    return Plugin(name, spec, target, cache.digest(own, outside), reload, code.active)
