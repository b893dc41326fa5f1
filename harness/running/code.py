"""The code that a worker imports and that no version number identifies: plugins and their helpers.

Every fit imports afresh, so an edit in mid-run would mix two models. Workers therefore report the
text of each such module, and later workers are handed that text in place of the file's.
"""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import CodeType
from typing import Any

from . import libraries
from .cache import digest

_STANDARD_LIBRARY = Path(os.__file__).parent
_MOVED = "HARNESS_MOVED_FOLDERS"


@dataclass(frozen=True)
class Module:
    path: str
    text: bytes

    @property
    def digest(self) -> str:
        return digest(self.text)[:16]


Modules = dict[str, Module]
Code = dict[str, Modules]
"""By home: the package or folder that a plugin lives in. A process serves one home."""

pinned: Code = {}
used: Code = {}


def merge(code: Code, more: Code) -> None:
    for home, modules in more.items():
        code[home] = modules | code.get(home, {})


class _Loader(SourceFileLoader):
    """Reads no bytecode, which is matched to its source only by whole seconds and size."""

    def __init__(self, name: str, path: str, home: str) -> None:
        super().__init__(name, path)
        self._home = home

    def get_code(self, fullname: str) -> CodeType:
        pin = pinned.get(self._home, {}).get(fullname)
        # A pin may have another machine's path, and the plugin's frames are known by this one's.
        module = Module(self.path, pin.text if pin else Path(self.path).read_bytes())
        used.setdefault(self._home, {})[fullname] = module
        return self.source_to_code(module.text, self.path)


class _Finder:
    def __init__(self) -> None:
        self.home = ""
        self.own_distributions: set[str] = set()
        # No distribution lists distutils, which setuptools serves from a folder of its own.
        self._library_tops = {"harness", "distutils"}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in self._library_tops:
            return None
        others = (finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :])
        spec = next(filter(None, (other.find_spec(name, path, target) for other in others)), None)
        known = pinned.get(self.home, {})
        if spec is None and name in known:
            return source_spec(name, known[name].path)
        if spec is None and any(each.startswith(f"{name}.") for each in known):
            return ModuleSpec(name, None, is_package=True)
        if spec and name not in known and self._is_library(name, spec):
            self._library_tops.add(top)
        elif spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = _Loader(name, spec.origin, self.home)
        return spec

    def _is_library(self, name: str, spec: ModuleSpec) -> bool:
        top = name.partition(".")[0]
        places = [*(spec.submodule_search_locations or ()), *filter(None, [spec.origin])]
        if not places or not (spec.has_location or spec.submodule_search_locations):
            return True
        folder = Path(places[0]).parents[min(name.count("."), len(Path(places[0]).parents) - 1)]
        if folder == _STANDARD_LIBRARY:
            return True
        owner = libraries.owners(str(folder)).get(top)
        return bool(owner) and libraries.name_and_version(owner)[0] not in self.own_distributions


_finder = _Finder()


def watch(home: str, distribution: str | None) -> None:
    """From now on, record what is imported. A plugin's own distribution counts as no library."""
    _finder.home = home
    _finder.own_distributions |= {distribution} if distribution else set()
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)


def source_spec(name: str, path: str) -> ModuleSpec:
    spec = spec_from_file_location(name, path, loader=_Loader(name, path, _finder.home))
    assert spec
    return spec


def current_digest(name: str, search_path: Sequence[str]) -> str | None:
    """Of the module that this name would import now, found without running anything."""
    top, *rest = name.split(".")
    with suppress(ImportError, ValueError, OSError):
        # Editable installs are found by hooks of their own.
        spec = PathFinder.find_spec(top, list(search_path)) or find_spec(top)
        if spec and (rest or not spec.origin):
            bases = [Path(place, *rest) for place in spec.submodule_search_locations or ()]
            files = [f for base in bases for f in (base / "__init__.py", base.with_suffix(".py"))]
        else:
            files = [Path(spec.origin)] if spec and spec.origin else []
        for file in filter(Path.is_file, files):
            return Module(str(file), file.read_bytes()).digest
    return None


def package_modules(package: Path) -> Modules:
    """Its own modules and those of its packages, but of no other folder in it."""
    modules = {}
    for file in package.glob("*.py"):
        name = package.name if file.stem == "__init__" else f"{package.name}.{file.stem}"
        modules[name] = Module(str(file), file.read_bytes())
    for init in package.glob("*/__init__.py"):
        modules |= {f"{package.name}.{k}": v for k, v in package_modules(init.parent).items()}
    return modules


def digests(modules: Mapping[str, Module]) -> dict[str, str]:
    return {name: modules[name].digest for name in sorted(modules)}


def moved(folder: str) -> str:
    """Where a folder of the client's is on this machine."""
    return str(json.loads(os.environ.get(_MOVED, "{}")).get(folder, folder))


def call_with_moved(folders: Mapping[str, str], function: Callable[..., Any], *rest: Any) -> Any:
    # In the environment, so that this worker's own workers learn of it too.
    os.environ[_MOVED] = json.dumps(folders)
    return function(*rest)
