"""The versions that results record, and that cluster workers must share."""

import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from .. import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "tensorflow", "keras", "pydantic")


def versions() -> dict[str, str]:
    found = {"cascade-harness": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
