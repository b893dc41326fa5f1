"""The private, disposable cache of features and finished folds."""

import hashlib
import os
import shutil
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ..files import write_atomically


def folder() -> Path:
    # A folder of our own, since clearing must spare whatever else HARNESS_CACHE_DIR holds.
    return Path(os.environ.get("HARNESS_CACHE_DIR") or user_cache_path()) / "cascade-harness"


def digest(*parts: object) -> str:
    """A hash of bytes, or of values whose repr is complete and stable."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(len(data).to_bytes(8))
        total.update(data)
    return total.hexdigest()


def sources_digest(sources: Mapping[str, bytes]) -> str:
    return digest(*(part for name in sorted(sources) for part in (name, sources[name])))


def package_sources(package: Path) -> dict[str, bytes]:
    """Every file of a package. Of a working folder or a loose one, which hold outputs and data
    too, only the Python files."""
    whole = (package / "__init__.py").is_file() and not Path.cwd().is_relative_to(package)
    names = (path.relative_to(package) for path in package.rglob("*" if whole else "*.py"))
    return {
        name.as_posix(): (package / name).read_bytes()
        for name in names
        if (package / name).is_file()
        and not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }


@cache
def harness_digest() -> str:
    return sources_digest(package_sources(Path(__file__).parent.parent))


def environment_digest() -> str:
    """The harness's code and every installed version, since a plugin may use any library."""
    installed = {path.name for entry in sys.path for path in Path(entry).glob("*.dist-info")}
    return digest(harness_digest(), sys.version, sorted(installed))


def read(section: str, key: str) -> bytes | None:
    """The entry, or None if it is absent or damaged."""
    with suppress(OSError), (folder() / section / key).open("rb") as file:
        checksum, data = file.read(4), file.read()
        if checksum == zlib.crc32(data).to_bytes(4):
            return data
    return None


def write(section: str, key: str, data: bytes) -> None:
    write_atomically(folder() / section / key, zlib.crc32(data).to_bytes(4), data)


def size() -> int:
    return sum(path.stat().st_size for path in folder().rglob("*") if path.is_file())


def clear() -> None:
    for section in ("features", "folds", "plugins"):
        shutil.rmtree(folder() / section, ignore_errors=True)
