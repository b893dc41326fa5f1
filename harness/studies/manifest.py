"""What a study gave and what with, so that a rerun can say whether it gave the same."""

import json
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..data.source import read_file
from ..errors import InputError
from ..files import require_readable_version, write_atomically
from ..metrics import METRICS
from ..results.schema import Record, Result
from ..running.cache import digest

FORMAT = "cascade-harness-study"
FORMAT_VERSION = 1
NAME = "study.json"
_SAME_SCORE = 1e-6


class CellRecord(Record):
    command: str
    settings: str
    """A digest of all but the paths, which may differ elsewhere."""
    scores: dict[str, float]
    inputs: dict[str, str]
    """Fingerprints of the data, and digests of the folds and of the model."""
    versions: dict[str, str]


class Manifest(Record):
    format: str = FORMAT
    version: int = FORMAT_VERSION
    created: str
    place: str
    """A digest of the machine and the folder."""
    system: str
    cells: dict[str, CellRecord]
    failed: list[str]


def place_of(folder: Path) -> str:
    return digest(platform.node(), str(folder.resolve()))[:16]


def this_system() -> str:
    return f"{platform.system()} {platform.machine()}"


def cell_record(result: Result) -> CellRecord:
    rows = result.predictions
    inputs = {
        "data": result.data.fingerprint,
        **({"test data": result.test_data.fingerprint} if result.test_data else {}),
        "folds": digest(rows.cascade.tobytes(), rows.fold.tobytes())[:16],
        "plugin code or defaults": digest(result.model.digest)[:16],
    }
    return CellRecord(
        command=result.spec.shared().command(),
        settings=digest(sorted(result.spec.shared().key().items()))[:16],
        scores={metric: result.estimate(metric).value for metric in METRICS},
        inputs=inputs,
        versions=result.versions,
    )


def read_manifest(folder: Path) -> Manifest | None:
    if not (path := folder / NAME).exists():
        return None
    try:
        stored: dict[str, Any] = json.loads(read_file(path))
        if stored["format"] == FORMAT:
            require_readable_version(path, "study", stored["version"], FORMAT_VERSION)
            return Manifest.model_validate(stored)
    except (ValueError, LookupError, TypeError, ValidationError):
        pass
    raise InputError(f"{path} is damaged, or is not a study's; restore it or choose another --out")


def write_manifest(path: Path, manifest: Manifest) -> None:
    write_atomically(path, manifest.model_dump_json(indent=1).encode(), b"\n")


@dataclass(frozen=True)
class Reproduction:
    """How the cells that were computed again compare with the stored ones."""

    same: list[str]
    different: dict[str, str]
    """By cell, its scores then and now."""
    changes: list[str]
    """What else is not as it was."""

    def lines(self) -> list[str]:
        total = len(self.same) + len(self.different)
        if not total:
            return []
        if not self.different:
            verdict = [f"Reproduced the stored scores of all {total} cells that were run again."]
        else:
            verdict = [f"Did NOT reproduce {len(self.different)} of the {total} cells run again:"]
            verdict += [f"  {name}: {change}" for name, change in self.different.items()]
        if self.changes:
            return [
                *verdict,
                "What differs from the stored run:",
                *(f"  {c}" for c in self.changes),
            ]
        unexplained = (
            "Data, folds, code and versions are the same. Processors can round differently."
        )
        return verdict + [unexplained] * bool(self.different)


def reproduction(earlier: Manifest, again: Mapping[str, CellRecord | None]) -> Reproduction:
    """`again` has None for a cell that failed. One whose settings were edited is a new cell."""
    same, different, changes = [], {}, []
    if earlier.system != this_system():
        changes.append(f"the system: {earlier.system} then, {this_system()} now")
    for name, now in again.items():
        then = earlier.cells.get(name)
        if then and not now:
            different[name] = "it failed"
        if not then or not now or then.settings != now.settings:
            continue
        moved = [
            f"{metric} {score:z.4f} then, {now.scores[metric]:z.4f} now"
            for metric, score in then.scores.items()
            if abs(score - now.scores[metric]) > _SAME_SCORE
        ]
        if moved:
            different[name] = "; ".join(moved)
        else:
            same.append(name)
        changes += (f"the {k} of {name}" for k, v in then.inputs.items() if now.inputs.get(k) != v)
        changes += (
            f"{library}: {version} then, {now.versions[library]} now"
            for library, version in then.versions.items()
            if now.versions.get(library, version) != version
        )
    return Reproduction(same, different, list(dict.fromkeys(changes)))
