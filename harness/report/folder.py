"""Writing a set of files into a folder where the user may keep, and edit, files too."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..files import require_readable_version, write_atomically, writing
from ..notices import tell

LEDGER = ".written.json"
FORMAT, FORMAT_VERSION = "cascade-harness-written", 1
_OUR_NAMES = re.compile(r"report\.html|(tables|figures)/[\w-]+\.\w+")

Ledger = dict[str, list[str]]
"""For each file, the digests of what we may have left there."""


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Only a file that is exactly as an earlier call wrote it is replaced or deleted."""
    recorded = _read_ledger(folder)
    # Writing only tables and figures into a study's folder leaves its page alone.
    earlier = {name: ours for name, ours in recorded.items() if "/" in name or name in files}
    others = {name: ours for name, ours in recorded.items() if name not in earlier}
    current = {name: [_digest(content)] for name, content in files.items()}
    # Written first, so that after an interruption both old and new files are known as ours.
    both = {name: earlier.get(name, []) + current.get(name, []) for name in earlier | current}
    _write_ledger(folder, others | both)
    for name, ours in both.items():
        with writing(path := folder / name):
            is_ours = path.is_file() and _digest(path.read_bytes()) in ours
            if name not in files and is_ours:
                path.unlink()
            elif path.exists() and not is_ours:
                _set_aside(path)
        if name in files:
            write_atomically(path, files[name])
    _write_ledger(folder, others | current)


def _set_aside(path: Path) -> None:
    names = (f"{path.stem}.yours{number if number > 1 else ''}{path.suffix}" for number in count(1))
    kept = next(each for each in map(path.with_name, names) if not each.exists())
    path.rename(kept)
    tell(f"{path} is not as the harness wrote it, so it is kept as {kept.name}.")


def _digest(content: bytes) -> str:
    # Git may change the line endings.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _read_ledger(folder: Path) -> Ledger:
    """Without a readable one, no file counts as ours."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads((folder / LEDGER).read_bytes())
        require_readable_version(folder / LEDGER, "ledger", stored["version"], FORMAT_VERSION)
        return {k: list(v) for k, v in stored["files"].items() if _OUR_NAMES.fullmatch(k)}
    return {}


def _write_ledger(folder: Path, files: Ledger) -> None:
    stored = {"format": FORMAT, "version": FORMAT_VERSION, "files": files}
    write_atomically(folder / LEDGER, json.dumps(stored, indent=1).encode(), b"\n")
