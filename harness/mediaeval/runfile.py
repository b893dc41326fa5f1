"""Reading `id,code` files, and checking their ids."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..data import cells
from ..data.readers.wico import canonical_id
from ..data.source import read_file
from ..data.table import read_table
from ..errors import InputError, some

PROVENANCE_FORMAT = "cascade-harness-run"
PROVENANCE_VERSION = 1

_COLUMNS = {
    "id": ("cascade", "cascade_id", "tweet_id", "graph", "graph_id"),
    "code": ("label", "class", "prediction", "predicted"),
}

Answers = dict[str, tuple[int, str]]
"""By id: the line, and the code or label there."""


def read_answers(path: Path) -> Answers:
    table = read_table(str(path), read_file(path), _COLUMNS, header_optional=True)
    answers: Answers = {}
    for line, (key, code) in table.parse(id=cells.identifier, code=cells.identifier):
        first, _ = answers.setdefault(canonical_id(key), (line, code))
        if first != line:
            raise table.error(line, f"id {key} is repeated; it is also on line {first}")
    if not answers:
        raise InputError(f"{path} is empty")
    return answers


def require_ids(path: Path, answers: Answers, expected: Collection[str]) -> None:
    wanted = set(expected)
    unknown = [key for key in answers if key not in wanted]
    missing = [key for key in expected if key not in answers]
    if not unknown and not missing:
        return
    if all(key.isdecimal() and len(key) < 30 for key in (*answers, *wanted)):
        numbers, right = sorted(map(int, answers)), sorted(map(int, wanted))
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
        problems.append(
            f"unknown ids (the first on line {answers[unknown[0]][0]}): {some(unknown)}"
        )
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
