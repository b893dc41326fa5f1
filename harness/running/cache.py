"""The private, disposable cache of datasets, features and folds. Its failures stop nothing."""

import hashlib
import os
import shutil
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import InputError
from ..files import write_atomically
from ..notices import tell

DEFAULT_GIGABYTES = 10
_SMALL_ENTRY = 2**20


def folder() -> Path:
    # A folder of our own, since clearing must spare whatever else HARNESS_CACHE_DIR holds.
    return Path(os.environ.get("HARNESS_CACHE_DIR") or user_cache_path()) / "cascade-harness"


def limit() -> float:
    """In bytes."""
    text = os.environ.get("HARNESS_CACHE_GB") or str(DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if (gigabytes := float(text)) >= 0:
            return gigabytes * 1e9
    raise InputError(f"HARNESS_CACHE_GB must be a number of gigabytes, not {text!r}")


def digest(*parts: object) -> str:
    """A hash of bytes, or of values whose repr is complete and stable."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(len(data).to_bytes(8))
        total.update(data)
    return total.hexdigest()


def read(section: str, key: str) -> bytes | None:
    """The entry, or None if it is absent or damaged."""
    path = folder() / section / key
    with suppress(OSError), path.open("rb") as file:
        checksum, data = file.read(4), file.read()
        if checksum == zlib.crc32(data).to_bytes(4):
            with suppress(OSError):
                os.utime(path)
            return data
    return None


def write(section: str, key: str, *pieces: bytes | memoryview, quietly: bool = False) -> None:
    """`quietly` is for an entry that resuming does not need."""
    path = folder() / section / key
    # If the new entry cannot be written, an older one must not pass for it.
    with suppress(OSError):
        path.unlink()
    length = sum(map(len, pieces))
    if length > limit():
        return
    if length > _SMALL_ENTRY:
        trim(room=length)
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    try:
        write_atomically(path, checksum.to_bytes(4), *pieces)
    except (InputError, OSError) as error:
        if not quietly:
            _warn_once(folder(), str(error).rpartition(": ")[2])


@cache
def _warn_once(place: Path, cause: str) -> None:
    tell(f"Cannot write to the cache in {place} ({cause}). The run goes on, but cannot be resumed.")


def _entries() -> list[tuple[Path, os.stat_result]]:
    found = []
    with suppress(OSError):
        for path in folder().glob("*/*"):
            # Another command may be trimming.
            with suppress(OSError):
                found.append((path, path.stat()))
    return found


def size() -> int:
    return sum(status.st_size for _, status in _entries())


def trim(room: int = 0) -> None:
    """Drop the entries that were used longest ago, until this many more bytes fit the limit."""
    entries = sorted(_entries(), key=lambda entry: entry[1].st_mtime)
    excess = sum(status.st_size for _, status in entries) + room - limit()
    for path, status in entries:
        if excess <= 0:
            return
        with suppress(OSError):
            path.unlink()
            excess -= status.st_size


def clear() -> None:
    try:
        if folder().exists():
            shutil.rmtree(folder().resolve())
    except OSError as error:
        raise InputError(f"cannot clear the cache in {folder()}: {error}") from None
