"""The source files behind a plugin: what its cache key covers, and how it is imported afresh."""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from ..cache import package_sources, sources_digest

_imported_from: dict[str, str] = {}
"""The digest of each top-level module's sources, when this process last imported it."""


def locate(file: Path) -> tuple[Path, str]:
    """The folder to import a file from, and its dotted name there."""
    parts = [] if file.stem == "__init__" else [file.stem]
    root = file.parent
    while (root / "__init__.py").is_file():
        parts.insert(0, root.name)
        root = root.parent
    return root, ".".join(parts)


def installed_sources(module: str) -> dict[str, bytes]:
    top = module.partition(".")[0]
    spec = importlib.util.find_spec(top)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {top!r}")
    if spec.submodule_search_locations:
        return {
            f"{top}/{name.partition('/')[2]}": data
            for folder in spec.submodule_search_locations
            for name, data in package_sources(Path(folder)).items()
        }
    return {f"{top}.py": Path(str(spec.origin)).read_bytes()}


def local_sources(root: Path, module: str) -> dict[str, bytes]:
    """A module, its package, and whatever they import from the same folder."""
    sources: dict[str, bytes] = {}
    waiting = [module if (root / f"{module}.py").is_file() else module.partition(".")[0]]
    visited: set[str] = set()
    while waiting:
        top = waiting.pop()
        if top in visited or (visited and top == "harness"):
            continue
        visited.add(top)
        found = {}
        if (root / top / "__init__.py").is_file():
            found = package_sources(root / top)
        elif (root / f"{top}.py").is_file():
            found = {f"{top}.py": (root / f"{top}.py").read_bytes()}
        elif top not in sys.stdlib_module_names:
            loose = (root / top).rglob("*.py")
            found = {path.relative_to(root).as_posix(): path.read_bytes() for path in loose}
        sources |= found
        for name, data in found.items():
            waiting += _imports(data) if name.endswith(".py") else ()
    return sources


def _imports(source: bytes) -> Iterator[str]:
    # Importing the file reports a syntax error better than we could.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def forget_stale_modules(sources: Mapping[str, bytes], trust_earlier_imports: bool = False) -> None:
    """A notebook or a long-lived worker must not run old code under a new cache key."""
    digest = sources_digest(sources)
    for top in {name.partition("/")[0].removesuffix(".py") for name in sources}:
        if _imported_from.get(top, digest if trust_earlier_imports else None) != digest:
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[name]
        _imported_from[top] = digest
    importlib.invalidate_caches()


def import_local(root: Path, module: str, sources: Mapping[str, bytes]) -> ModuleType:
    if str(root) in sys.path:
        sys.path.remove(str(root))
    sys.path.insert(0, str(root))
    # Bytecode is matched to its source by whole seconds and size, so a quick edit could be missed.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        if (file := f"{module}.py") not in sources:
            forget_stale_modules(sources)
            return importlib.import_module(module)
        forget_stale_modules({name: data for name, data in sources.items() if name != file})
        # A name of its own, since many plugins are called model.py.
        name = f"_plugin_{sources_digest(sources)[:16]}"
        if name not in sys.modules:
            loaded = sys.modules[name] = ModuleType(name)
            loaded.__file__ = str(root / file)
            try:
                exec(
                    compile(sources[file], loaded.__file__, "exec", dont_inherit=True), vars(loaded)
                )
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]
    finally:
        sys.dont_write_bytecode = setting
