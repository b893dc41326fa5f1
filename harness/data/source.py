"""The files of a folder or a zip archive, read without unpacking."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from ..errors import InputError
from .limits import MAX_UNPACKED_BYTES

_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Source:
    path: Path
    sizes: dict[str, int]
    """Bytes by file name, with forward slashes, from the root of the folder or archive."""
    folders: list[str]
    """Those listed in their own right, which includes any that are empty."""
    _read: Callable[[str], bytes]

    def read(self, name: str, limit: int = MAX_UNPACKED_BYTES) -> bytes:
        if self.sizes[name] > limit:
            raise InputError(f"{name}: {self.sizes[name]:,} bytes; the limit is {limit:,}")
        try:
            return self._read(name)
        except _DAMAGE as error:
            raise InputError(f"cannot read {name} in {self.path}: {error}") from None

    def named(self, *file_names: str) -> list[str]:
        """The files with one of these names, in any folder and letter case."""
        return sorted(name for name in self.sizes if name.rpartition("/")[2].lower() in file_names)

    def only(self, *file_names: str) -> str | None:
        found = self.named(*file_names)
        if len(found) > 1:
            raise two_datasets(self.path, found[0], found[1])
        return found[0] if found else None


def two_datasets(path: Path, first: str, second: str) -> InputError:
    return InputError(f"{path} holds more than one dataset ({first} and {second}); give just one")


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """A file that is no archive opens as a source without files."""
    if path.is_dir():
        yield _folder_source(path)
    elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        try:
            archive = zipfile.ZipFile(path)
        except _DAMAGE as error:
            raise InputError(f"cannot open {path} as a zip archive: {error}") from None
        with archive:
            yield _zip_source(path, archive)
    else:
        yield Source(path, {}, [], lambda name: b"")


def _is_litter(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name != ".")


def _folder_source(root: Path) -> Source:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    sizes: dict[str, int] = {}
    listed: list[str] = []
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        folders[:] = filterfalse(_is_litter, folders)
        here = Path(folder)
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        listed += (prefix + name for name in folders)
        try:
            for name in filterfalse(_is_litter, files):
                sizes[prefix + name] = (here / name).stat().st_size
        except OSError as error:
            refuse(error)
    return Source(root, sizes, listed, lambda name: (root / name).read_bytes())


def _zip_source(path: Path, archive: zipfile.ZipFile) -> Source:
    entries: dict[str, zipfile.ZipInfo] = {}
    folders = []
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if any(map(_is_litter, name.split("/"))):
            continue
        if name.endswith("/"):
            folders.append(name[:-1])
        elif entries.setdefault(name, entry) is not entry:
            raise InputError(f"{path} holds {name} twice")
    sizes = {name: entry.file_size for name, entry in entries.items()}
    if (total := sum(sizes.values())) > MAX_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to {total:,} bytes; the limit is {MAX_UNPACKED_BYTES:,}")

    def read(name: str) -> bytes:
        with archive.open(entries[name]) as file:
            # A bounded read, in case the archive understates the size.
            return file.read(sizes[name] + 1)

    return Source(path, sizes, folders, read)
