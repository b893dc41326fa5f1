"""A tar archive without its compression, so that its files can be read in any order."""

import bz2
import gzip
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from .limits import MAX_UNPACKED_BYTES

DAMAGE = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)


def _open_zstd(path: Path) -> Any:
    import pyarrow as pa

    return pa.input_stream(path, compression="zstd")


_OPENER_BY_SIGNATURE: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
}


def _decompressed(path: Path) -> Any:
    """An open file, or None if it is not compressed."""
    with path.open("rb") as file:
        head = file.read(8)
    for signature, opener in _OPENER_BY_SIGNATURE.items():
        if head.startswith(signature):
            return opener(path)
    return None


def is_tar(path: Path) -> bool:
    try:
        with _decompressed(path) or path.open("rb") as file:
            tarfile.TarInfo.frombuf(file.read(tarfile.BLOCKSIZE), "utf-8", "surrogateescape")
    except PermissionError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except DAMAGE:
        return False
    return True


@contextmanager
def plain_tar(path: Path) -> Iterator[IO[bytes]]:
    """Going back in a compressed file starts it again, so it is copied out in one pass."""
    packed = _decompressed(path)
    if packed is None:
        with path.open("rb") as file:
            yield file
        return
    with packed, tempfile.TemporaryFile() as copy:
        try:
            while block := packed.read(2**20):
                copy.write(block)
                if copy.tell() > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
            copy.seek(0)
        except DAMAGE as error:
            raise InputError(f"cannot unpack {path} to a temporary file: {error}") from None
        yield copy
