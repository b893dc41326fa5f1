"""The files of a folder or an archive, behind one interface."""

import os
import posixpath
import re
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import InputError
from .limits import MAX_UNPACKED_BYTES
from .unpacking import DAMAGE, is_tar, plain_tar

ARCHIVE_NAME = re.compile(r"\.(zip|tar|tar\.(gz|bz2|xz|zst)|tgz|tbz2?|txz)$", re.IGNORECASE)

# Hidden files, macOS's extras, and the lock that Excel keeps beside an open workbook.
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX(?:/|$)|\.(?!/|$)|~\$)")
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|!--)", re.IGNORECASE)
_LFS_POINTER = b"version https://git-lfs"
_ZIP_UTF8_FLAG = 0x800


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
            data = self._read(name)
        except DAMAGE as error:
            raise InputError(f"cannot read {name} in {self.path}: {error}") from None
        refuse_stand_in(name, data)
        return data

    def named(self, *file_names: str) -> list[str]:
        """The files with one of these names, in any folder and letter case."""
        return sorted(name for name in self.sizes if name.rpartition("/")[2].lower() in file_names)

    def only(self, *file_names: str) -> str | None:
        found = self.named(*file_names)
        if len(found) > 1:
            raise two_datasets(self.path, found[0], found[1])
        return found[0] if found else None

    def matching(self, pattern: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str]]]:
        """Files whose path matches. It includes the folders above the source, which may be the
        folder of one event, class or thread."""
        above = self.path.absolute() if self.path.is_dir() else self.path.name.partition(".")[0]
        prefix = "/" + "/".join(Path(os.path.normpath(above)).parts[-3:]) + "/"
        return ((name, hit) for name in self.sizes if (hit := pattern.search(prefix + name)))


def two_datasets(path: Path, first: str, second: str) -> InputError:
    return InputError(f"{path} holds more than one dataset ({first} and {second}); give just one")


def refuse_stand_in(name: str, data: bytes) -> None:
    """What a failed download leaves in place of a file."""
    if _WEB_PAGE.match(data):
        raise InputError(f"{name} is a web page (HTML), not the data; download the raw file")
    if data.startswith(_LFS_POINTER):
        raise InputError(f"{name} is a Git LFS pointer, not the data; run git lfs pull")


def read_file(path: Path, limit: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(limit)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    """The content decides the kind. A file that is no archive opens as a source without files."""
    if path.is_dir():
        yield _folder_source(path)
    elif is_tar(path):
        with plain_tar(path) as file:
            yield _tar_source(path, file)
    elif zipfile.is_zipfile(path):
        try:
            archive = zipfile.ZipFile(path)
        except DAMAGE as error:
            raise InputError(f"cannot open {path} as a zip archive: {error}") from None
        with archive:
            yield _zip_source(path, archive)
    elif ARCHIVE_NAME.search(path.name):
        refuse_stand_in(str(path), read_file(path, 4096))
        kind = "zip" if path.suffix.lower() == ".zip" else "tar"
        raise InputError(
            f"cannot open {path} as a {kind} archive: it is incomplete, damaged or something else"
        )
    else:
        yield Source(path, {}, [], lambda name: b"")


def _composed(name: str) -> str:
    """macOS stores é as two characters."""
    return unicodedata.normalize("NFC", name)


def _folder_source(root: Path) -> Source:
    sizes: dict[str, int] = {}
    paths: dict[str, str] = {}
    folders: list[str] = []
    waiting = [("", os.fspath(root))]
    try:
        while waiting:
            prefix, folder = waiting.pop()
            for entry in list(os.scandir(folder)):
                if _LITTER.match(entry.name):
                    continue
                name = prefix + _composed(entry.name)
                if entry.is_dir():
                    folders.append(name)
                    waiting.append((f"{name}/", entry.path))
                else:
                    sizes[name], paths[name] = entry.stat().st_size, entry.path
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None

    def read(name: str) -> bytes:
        # A Path for each of PHEME's 100,000 files would take longer than reading them.
        with open(paths[name], "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()

    return Source(root, sizes, folders, read)


def _zip_source(path: Path, archive: zipfile.ZipFile) -> Source:
    entries: dict[str, zipfile.ZipInfo] = {}
    folders = []
    for entry in archive.infolist():
        name = _zip_name(entry)
        if _LITTER.search(name):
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


def _zip_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _ZIP_UTF8_FLAG:
        # The zip command writes UTF-8 without saying so, and Python then assumes code page 437.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return _composed(name.replace("\\", "/"))


def _tar_source(path: Path, file: IO[bytes]) -> Source:
    try:
        archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
        members = {_tar_name(member.name): member for member in archive.getmembers()}
        # tarfile takes a damaged or missing header for the end, which would lose files in silence.
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it is incomplete or damaged")
    except DAMAGE as error:
        raise InputError(f"cannot open {path} as a tar archive: {error}") from None
    files, folders = {}, []
    for name, member in members.items():
        if _LITTER.search(name) or name == ".":
            continue
        if member.issym() or member.islnk():
            base = posixpath.dirname(name) if member.issym() else ""
            member = members.get(_tar_name(posixpath.join(base, member.linkname)), member)
        if member.isdir():
            folders.append(name)
        else:
            files[name] = member

    def read(name: str) -> bytes:
        member = files[name]
        if not member.isfile() or member.issparse():
            raise ValueError("it is a link or a special file; unpack the archive first")
        file.seek(member.offset_data)
        return file.read(member.size)

    return Source(path, {name: member.size for name, member in files.items()}, folders, read)


def _tar_name(name: str) -> str:
    return _composed(posixpath.normpath(name).lstrip("/"))
