"""Bytes that this machine's workers map, so that all of them together hold one copy."""

import mmap
import os
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any


class Shared:
    """Arrives in a worker as a map of a file in memory, which has no name and so is never left
    behind. The map is copy-on-write: what one job changes, no other job sees."""

    def __init__(self, data: bytes) -> None:
        descriptor = os.memfd_create("harness")
        weakref.finalize(self, os.close, descriptor)
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            self._size = file.write(data)
        self._path = f"/proc/{os.getpid()}/fd/{descriptor}"

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        return _mapped, (self._path,)


def _mapped(path: str) -> mmap.mmap:
    with Path(path).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def share(data: bytes) -> Shared | bytes:
    """Where the system does not allow it, each job is sent the bytes themselves."""
    with suppress(OSError):
        # The files of a process that has changed its user are closed to that user's others.
        if hasattr(os, "memfd_create") and Path("/proc/self/fd").stat().st_uid == os.geteuid():
            return Shared(data)
    return data
