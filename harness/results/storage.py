"""Results on disk: one versioned JSON file each."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..data.source import read_file
from ..errors import InputError
from ..files import StrPath, file_safe, require_readable_version, write_atomically
from ..running import cache
from .migrations import from_format_1
from .schema import FORMAT, FORMAT_VERSION, Result, Results

SUFFIX = ".result.json"


def _checksum(stored: dict[str, Any]) -> str:
    """Covers the numbers, where damage would go unseen. Names may be edited."""
    if stored["version"] == 1:
        names = ["mcc", "mcc_interval", "auc", "auc_interval", "accuracy", "confusion", "labels"]
        numbers = [stored[name] for name in (*names, "sizes", "groups", "repeats", "audit")]
    else:
        numbers = [stored[name] for name in ("scores", "folds", "rows", "audit")]
        numbers += [stored["cascades"][name] for name in ("labels", "sizes", "groups")]
    return cache.digest(json.dumps(numbers, sort_keys=True).encode())[:16]


def write_result(path: Path, result: Result) -> None:
    stored = json.loads(result.model_dump_json())
    write_atomically(path, json.dumps(stored | {"checksum": _checksum(stored)}).encode(), b"\n")


def read_result(path: Path) -> Result:
    try:
        stored = json.loads(read_file(path))
        if stored["format"] == FORMAT:
            require_readable_version(path, "result", stored["version"], FORMAT_VERSION)
        result = Result.model_validate(from_format_1(stored) if stored["version"] == 1 else stored)
        if stored["checksum"] == _checksum(stored):
            return result
        cause = "its numbers do not match their checksum"
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{'.'.join(map(str, problem['loc']))} {problem['msg']}".strip()
    except (ValueError, KeyError, TypeError, RecursionError):
        cause = "not a whole result in JSON"
    raise InputError(f"{path} is damaged ({cause}); restore it or move it away")


def result_prefix(plugin: str, task: str) -> str:
    return f"{file_safe(plugin)}-{task}-"


def result_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob(f"*{SUFFIX}") if not path.name.startswith("."))


def read_results(source: StrPath | Iterable[Result] = "results") -> Results:
    """The results in a file, or in a folder and its subfolders, best MCC first."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        files = [path] if path.is_file() else result_files(path)
        if not files:
            raise InputError(f"no results in {path}; run harness evaluate first")
        source = map(read_result, files)
    results = list(source)
    if strays := [each for each in results if not isinstance(each, Result)]:
        raise InputError(
            f"expected a folder or a list of results, not a list with a {type(strays[0]).__name__} "
            "in it; join several lists as [*first, *second]"
        )
    return Results(sorted(results, key=lambda result: -result.mcc))
