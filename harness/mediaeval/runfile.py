"""Reading `id,code` files, and checking their ids."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data import tables
from ..data.readers.wico import canonical_id
from ..data.source import read_file
from ..errors import InputError, some

PROVENANCE_FORMAT = "cascade-harness-run"
PROVENANCE_VERSION = 2

_LAYOUT = tables.Layout(
    {
        "id": ("cascade", "cascade_id", "tweet_id", "graph", "graph_id"),
        "code": ("label", "class", "prediction", "predicted"),
    },
    unnamed=lambda cells: ["id", "code"],
)


@dataclass(frozen=True)
class Answers:
    codes: dict[str, str]
    """The code or label by id, in the file's order."""
    locate: Callable[[int], str]

    def where(self, key: str) -> str:
        return self.locate(list(self.codes).index(key))


def read_answers(path: Path) -> Answers:
    table = tables.read_path(path, _LAYOUT)
    ids, column = tables.ids(table["id"]), table["code"]
    tables.refuse_rounded(table["id"], ids)
    keys = ids.to_pylist()
    if not keys:
        raise InputError(f"{path} is empty")
    codes = tables.labels(column).to_pylist()
    rows: dict[str, int] = {}
    for row, (key, code) in enumerate(zip(keys, codes, strict=True)):
        if not code:
            raise column.error(row, f"{column.name} is missing")
        if (first := rows.setdefault(canonical_id(key), row)) != row:
            raise column.error(row, f"id {key} is repeated; it is also in {table.locate(first)}")
    return Answers(dict(zip(rows, codes, strict=True)), table.locate)


def require_ids(path: Path, answers: Answers, expected: Collection[str]) -> None:
    wanted = set(expected)
    unknown = [key for key in answers.codes if key not in wanted]
    missing = [key for key in expected if key not in answers.codes]
    if not unknown and not missing:
        return
    if all(key.isdecimal() and len(key) < 30 for key in (*answers.codes, *wanted)):
        numbers, right = sorted(map(int, answers.codes)), sorted(map(int, wanted))
        for shift, word in (1, "low"), (-1, "high"):
            if [number + shift for number in numbers] == right:
                raise InputError(
                    f"{path}: the ids are off by one (each is one too {word}), as if they were "
                    "row numbers; write each cascade's own id"
                )
        if numbers in (list(range(len(right))), list(range(1, len(right) + 1))):
            raise InputError(f"{path}: the ids are row numbers; write each cascade's own id")
    problems = []
    if unknown:
        problems.append(f"unknown ids (the first in {answers.where(unknown[0])}): {some(unknown)}")
    if missing:
        problems.append(f"missing ids: {some(missing)}")
    raise InputError(f"{path}: {'; '.join(problems)}")


def provenance_path(run_file: Path) -> Path:
    return run_file.with_suffix(".json")


def read_provenance(run_file: Path) -> dict[str, Any] | None:
    """What `submit` stored beside a run file, if it is there."""
    path = provenance_path(run_file)
    if path == run_file or not path.is_file():
        return None
    try:
        stored: dict[str, Any] = json.loads(read_file(path))
        if not isinstance(stored, dict) or stored.get("format") != PROVENANCE_FORMAT:
            return None
        if stored["version"] > PROVENANCE_VERSION:
            raise InputError(f"{path} is from a newer release; upgrade cascade-harness")
        kept = {key: stored[key] for key in ("task", "codes", "ids")}
        return kept | {"simulated": stored["data"]["simulated"]}
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged; restore it or move it away") from None
