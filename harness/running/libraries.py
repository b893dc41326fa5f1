"""Which installed distribution a module comes from, and what is installed."""

import platform
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import Distribution, distributions
from pathlib import Path

from .. import __version__
from .cache import digest


def owners(folder: str) -> dict[str, Distribution]:
    """The distribution behind each top-level name that an installer put in this folder."""
    try:
        return _owners(folder, Path(folder).stat().st_mtime_ns)
    except OSError:
        return {}


@cache
def _owners(folder: str, modified: int) -> dict[str, Distribution]:
    # An .egg-info in a project's own folder marks code that is being edited, not installed.
    places = Path(folder), Path(folder).parent
    is_project = any((p / name).exists() for p in places for name in ("pyproject.toml", "setup.py"))
    found: dict[str, Distribution] = {}
    for distribution in distributions(path=[folder]):
        if record := distribution.read_text("RECORD"):
            tops = set(re.findall(r"^\w+(?=/|\.)", record, re.MULTILINE))
        else:
            tops = set(
                () if is_project else (distribution.read_text("top_level.txt") or "").split()
            )
        found |= dict.fromkeys(tops, distribution)
    return found


@cache
def name_and_version(distribution: Distribution) -> tuple[str, str]:
    metadata = distribution.metadata
    return metadata["Name"], metadata["Version"]


def loaded() -> dict[str, str]:
    """The version of every library that this process has imported."""
    tops = {name for name in list(sys.modules) if "." not in name}
    found: dict[str, Distribution] = {}
    for folder in reversed(sys.path):
        known = owners(folder or ".")
        found |= {top: known[top] for top in tops & known.keys()}
    return dict(map(name_and_version, found.values()))


def versions(libraries: Iterable[tuple[str, str]]) -> dict[str, str]:
    """What a result records."""
    own = {"cascade-harness": __version__, "python": platform.python_version()}
    return own | dict(sorted(libraries, key=lambda pair: pair[0].lower()))


@cache
def harness_digest() -> str:
    root = Path(__file__).parent.parent
    files = sorted(root.rglob("*.py"))
    return digest(*(p for f in files for p in (f.relative_to(root).as_posix(), f.read_bytes())))


def environment_digest() -> str:
    """The harness's code and every installed version, since a plugin may use any library."""
    installed = {path.name for entry in sys.path for path in Path(entry).glob("*.dist-info")}
    return digest(harness_digest(), sys.version, sorted(installed))
