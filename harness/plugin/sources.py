"""The source files behind a plugin, which its cache key covers."""

import ast
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..running.cache import package_sources

Sources = Mapping[str, bytes]
"""Contents by path from the folder that they are imported from."""


def locate(file: Path) -> tuple[Path, str]:
    """The folder to import a file from, and its dotted name there."""
    parts = [] if file.stem == "__init__" else [file.stem]
    root = file.parent
    while (root / "__init__.py").is_file():
        parts.insert(0, root.name)
        root = root.parent
    return root, ".".join(parts)


def top_names(sources: Sources) -> set[str]:
    return {name.partition("/")[0].removesuffix(".py") for name in sources}


def installed_sources(module: str) -> Sources:
    top = module.partition(".")[0]
    return {name: data for place in _places(top) for name, data in _read(top, place).items()}


def local_sources(root: Path, module: str) -> Sources:
    """A module, its package, and whatever they import from the same folder."""

    def beside(top: str) -> Sources:
        is_module = (root / f"{top}.py").is_file() and not (root / top / "__init__.py").is_file()
        return _read(top, root / (f"{top}.py" if is_module else top))

    own = beside(module if (root / f"{module}.py").is_file() else module.partition(".")[0])
    return {**own, **_imported_by(own, beside)}


def outside_sources(sources: Sources) -> Sources:
    """What these import from anywhere that has no version number: PYTHONPATH, editable installs."""
    versioned = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]

    def editable(top: str) -> Sources:
        places = [p for p in _places(top) if not any(map(p.is_relative_to, versioned))]
        return {name: data for place in places for name, data in _read(top, place).items()}

    return _imported_by(sources, editable)


def _places(top: str) -> list[Path]:
    """The folders or the file that a top-level name is imported from."""
    with suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(top):
            origin = [spec.origin] if spec.origin and spec.has_location else []
            return list(map(Path, spec.submodule_search_locations or origin))
    return []


def _read(top: str, place: Path) -> Sources:
    if place.is_file():
        return {f"{top}.py": place.read_bytes()}
    return {f"{top}/{name}": data for name, data in package_sources(place).items()}


def _imported_by(sources: Sources, find: Callable[[str], Sources]) -> Sources:
    """Follows import statements, lazy ones too, as far as `find` knows their files."""
    found: dict[str, bytes] = {}
    visited = {"harness", *sys.stdlib_module_names, *top_names(sources)}
    waiting = list(sources.items())
    while waiting:
        name, data = waiting.pop()
        for top in set(_imports(data) if name.endswith(".py") else ()) - visited:
            visited.add(top)
            found |= (files := find(top))
            waiting += files.items()
    return found


def _imports(source: bytes) -> Iterator[str]:
    # Importing the file reports a syntax error better than we could.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
