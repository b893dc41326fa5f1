"""What was read from an archive, kept in the cache, since unpacking and parsing take seconds."""

import hashlib
from contextlib import suppress
from pathlib import Path

from ..running import cache
from .dataset import Dataset
from .reading import Reading
from .source import ARCHIVE_NAME

_SMALLEST_ARCHIVE = 2**19
"""In bytes. A smaller one is read in no time."""


def archive_key(path: Path, reading: Reading) -> str | None:
    """Covers all that reading depends on. None for what is not worth keeping."""
    with suppress(OSError):
        is_archive = ARCHIVE_NAME.search(path.name) and path.is_file()
        if is_archive and path.stat().st_size >= _SMALLEST_ARCHIVE:
            from ..running.libraries import environment_digest

            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").digest()
            # The dataset is named after the path, and its name can say what it holds.
            return cache.digest(content, str(path), reading, environment_digest())
    return None


def recall(key: str) -> Dataset | None:
    from ..running.packing import unpack

    packed = cache.read("datasets", key)
    return unpack(packed)[0] if packed else None


def remember(key: str, dataset: Dataset) -> None:
    from ..running.packing import packed_pieces

    cache.write("datasets", key, *packed_pieces([dataset]), quietly=True)
