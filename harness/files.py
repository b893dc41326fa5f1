"""Writing files whole or not at all."""

import csv
import io
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from .errors import InputError

StrPath = str | os.PathLike[str]

_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?!\d+$))")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def diverted(descriptor: int, target: int) -> Iterator[None]:
    """Like `redirect_stdout`, but for what compiled code prints."""
    original = os.dup(descriptor)
    try:
        os.dup2(target, descriptor)
        yield
    finally:
        os.dup2(original, descriptor)
        os.close(original)


def write_atomically(path: Path, *parts: bytes | memoryview) -> None:
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    draft = path.parent / f".{secrets.token_hex(8)}.partial"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            with suppress(FileNotFoundError):
                draft.unlink()


def require_writable(folder: Path) -> None:
    """Fail before the training whose output would have nowhere to go."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write to {folder}: {existing} is not a writable folder")


def require_replaceable(path: Path, ours: bytes, what: str) -> None:
    """An existing file is replaced only if it begins as a file of this kind does."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(4096)
        if start and not re.match(ours, start, re.DOTALL):
            raise InputError(f"{path} exists and is not {what}; choose another --out, or delete it")


def require_readable_version(path: Path, kind: str, version: int, newest: int) -> None:
    if version > newest:
        raise InputError(
            f"{path} has {kind} format {version}, and this release reads up to {newest}; "
            "upgrade cascade-harness"
        )


def shareable(text: str) -> str:
    """An absolute path as seen from the working folder or, if that would still spell out where the
    user lives, as a bare name. Other text is left alone."""
    if len(listed := re.split(r",(?=/|[A-Za-z]:\\)", text)) > 1:
        return ",".join(map(shareable, listed))
    path, here = Path(text), Path.cwd()
    if not path.is_absolute() or not path.name:
        # A result may have been stored on Windows.
        return PureWindowsPath(text).name if re.match(r"[A-Za-z]:[\\/].", text) else text
    common = next((each for each in (here, *here.parents) if path.is_relative_to(each)), None)
    if common is None or common == common.parent or common in Path.home().parents:
        return path.name
    return Path(os.path.relpath(path)).as_posix()


def file_safe(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text)[:60]


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def without_formula_guard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
