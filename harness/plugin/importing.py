"""Importing a plugin so that the code that runs is the code that its cache key covers.

A notebook or a worker outlives edits, and two plugins may each have a `utils.py`.
"""

import importlib
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ..running.cache import sources_digest
from .sources import Sources, outside_sources, top_names

_imported_from: dict[str, str] = {}
"""The digest of each top-level module's sources, when this process last imported it."""
_running: list["LocalCode"] = []
_helpers: set[str] = set()
"""The modules beside the plugin that ran last."""


def _forget(tops: Iterable[str]) -> None:
    for top in tops:
        for name in [name for name in sys.modules if name.partition(".")[0] == top]:
            del sys.modules[name]
    importlib.invalidate_caches()


def forget_if_changed(sources: Sources, trust_earlier_imports: bool = True) -> bool:
    digest, tops = sources_digest(sources), top_names(sources)
    default = digest if trust_earlier_imports else None
    if stale := [top for top in tops if _imported_from.get(top, default) != digest]:
        _forget(stale)
    _imported_from.update(dict.fromkeys(tops, digest))
    return bool(stale)


def import_current(load: Callable[[], Any], own: Sources, names: set[str]) -> tuple[Any, str]:
    """What `load` imports, and a digest of the code that it takes from elsewhere."""
    # Bytecode is matched to its source by whole seconds and size, so a quick edit could be missed.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        loaded = load()
        # Only now can its imports be found, since a plugin may extend sys.path.
        if forget_if_changed(outside := outside_sources(own)):
            _forget(names)
            loaded = load()
    finally:
        sys.dont_write_bytecode = setting
    return loaded, sources_digest(outside)


@dataclass(frozen=True)
class LocalCode:
    """A plugin given by path."""

    root: Path
    module: str
    sources: Sources

    @property
    def _file(self) -> str:
        return f"{self.module}.py"

    @property
    def _alias(self) -> str:
        """A single file gets a name of its own, since many are called model.py."""
        return f"_plugin_{sources_digest(self.sources)[:16]}"

    def load(self) -> tuple[Any, str]:
        with self.active():
            names = top_names(self._importable()) | {self._alias}
            return import_current(self._import, self.sources, names)

    @contextmanager
    def active(self) -> Iterator[None]:
        """While this lasts, imports find this plugin's helpers and no other's."""
        self._come_first()
        _running.append(self)
        try:
            yield
        finally:
            _running.pop()
            if _running:
                _running[-1]._come_first()

    def _importable(self) -> Sources:
        return {name: data for name, data in self.sources.items() if name != self._file}

    def _come_first(self) -> None:
        sys.path[:] = [str(self.root), *(entry for entry in sys.path if entry != str(self.root))]
        _forget(_helpers - (own := top_names(self._importable())))
        _helpers.clear()
        _helpers.update(own)
        forget_if_changed(self._importable(), trust_earlier_imports=False)

    def _import(self) -> ModuleType:
        if self._file not in self.sources:
            return importlib.import_module(self.module)
        if (alias := self._alias) not in sys.modules:
            module = sys.modules[alias] = ModuleType(alias)
            module.__file__ = str(self.root / self._file)
            try:
                exec(compile(self.sources[self._file], module.__file__, "exec"), vars(module))
            except BaseException:
                del sys.modules[alias]
                raise
        return sys.modules[alias]
