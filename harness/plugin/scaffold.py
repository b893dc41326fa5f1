"""A new plugin package, ready to install."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader

from ..errors import InputError
from ..files import write_atomically
from . import registry

_FILES = {
    "pyproject.toml.jinja": "pyproject.toml",
    "plugin.py.jinja": "{module}/__init__.py",
    "test.py.jinja": "tests/test_{name}.py",
}


def create_package(name: str, parent: Path) -> Path:
    if not re.fullmatch(r"[A-Za-z]([\w-]*[A-Za-z0-9])?", name, re.ASCII):
        raise InputError(f"cannot name a plugin {name!r}; use letters, digits, _ and -")
    if any(entry.name == name for entry in registry.installed()):
        raise InputError(f"a plugin called {name} is already installed; choose another name")
    folder = parent / name
    if folder.exists():
        raise InputError(f"{folder} already exists; choose another name")
    # The prefix keeps a plugin called `random` or `torch` from shadowing that library.
    module = f"harness_{name.replace('-', '_').lower()}"
    templates = Environment(loader=PackageLoader("harness.plugin"), keep_trailing_newline=True)
    for template, file in _FILES.items():
        text = templates.get_template(template).render(name=name, module=module)
        write_atomically(
            folder / file.format(name=name.replace("-", "_"), module=module), text.encode()
        )
    return folder
