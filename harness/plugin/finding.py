"""From a name, a path or an object to where its code is. Nothing is imported."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from ..errors import InputError, PluginError
from ..running.cache import digest
from ..spec import object_name
from . import registry
from .objects import pickle_object


@dataclass(frozen=True)
class Origin:
    name: str
    given: str
    """What follows `--plugin`."""
    module: str = ""
    """A dotted name, or an entry point's value."""
    distribution: str | None = None
    folder: str | None = None
    """For a plugin given by path: the folder to import it from."""
    pickled: bytes | None = field(default=None, repr=False)
    """For an object."""

    @property
    def is_installed(self) -> bool:
        return self.distribution is not None and self.pickled is None

    @property
    def is_bundled(self) -> bool:
        return self.is_installed and self.distribution == "cascade-harness"

    @property
    def home(self) -> str:
        """Within one home, a module's name always means the same file."""
        return self.distribution or digest(self.folder or self.pickled)[:16]

    @property
    def company(self) -> str:
        """Equal for plugins that may share a process. Importing one can reconfigure a helper or a
        library for the next, so only the bundled ones, which do not, keep each other company."""
        return self.home if self.is_bundled else digest(self.home, self.module, self.pickled)


def find(plugin: Any, within: Origin | None = None) -> Origin:
    """`within` is the plugin whose code made this object, if one did."""
    if isinstance(plugin, Origin):
        return plugin
    if not isinstance(plugin, str | os.PathLike):
        return _of_object(plugin, within)
    text = os.fspath(plugin)
    if isinstance(plugin, os.PathLike) or text.endswith(".py") or Path(text).name != text:
        return _of_path(text)
    if Path(f"{text}.py").is_file() and all(each.name != text for each in registry.installed()):
        raise InputError(f"unknown plugin {text!r}. Did you mean the file {text}.py?")
    return find_installed(text)


def find_installed(name: str) -> Origin:
    entry = registry.find(name)
    return Origin(name, name, entry.value, entry.dist.name if entry.dist else name)


def _of_object(target: Any, within: Origin | None) -> Origin:
    name = object_name(target)
    try:
        pickled = pickle_object(target) if within is None else cloudpickle.dumps(target)
    except Exception as error:
        raise PluginError(f"plugin {name} cannot be pickled for its workers: {error}") from None
    if within is None:
        return Origin(name, name, pickled=pickled)
    return Origin(name, name, within.module, within.distribution, within.folder, pickled)


def _of_path(given: str) -> Origin:
    path = Path(given).expanduser().resolve()
    file = path / "__init__.py" if path.is_dir() else path
    packages = [init for init in path.glob("*/__init__.py") if init.parent.name != "tests"]
    if not file.exists() and len(packages) == 1:  # A project's folder, as `harness new` writes it.
        (file,) = packages
    if not file.is_file() or file.suffix != ".py":
        raise InputError(f"plugin {given}: no such Python file or package")
    parts, folder = [] if file.stem == "__init__" else [file.stem], file.parent
    while (folder / "__init__.py").is_file():
        parts.insert(0, folder.name)
        folder = folder.parent
    # A lone file keeps its suffix, which tells it from a package of that name.
    module = file.name if folder == file.parent else ".".join(parts)
    return Origin(path.stem, given, module, folder=str(folder))
