"""Simulated cascades written in the MediaEval layout."""

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import writing
from .dataset import WICO_CLASSES
from .readers.wico import NODES_HEADER, SIMULATED_MARKER, TEST_FOLDER
from .simulator import stories

TRUTH_FILE = "test_truth.csv"


def write_simulation(out: Path, cascades: int, seed: int) -> None:
    """Write a zip if `out` ends in .zip, and a folder otherwise."""
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise InputError(f"{out} already exists; choose a new path")
    with writing(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as scratch:
            draft = Path(scratch) / "draft"
            if out.suffix.lower() == ".zip":
                with zipfile.ZipFile(draft, "w") as archive:
                    for name, text in _files(cascades, seed):
                        archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 1)
            else:
                for name, text in _files(cascades, seed):
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(text.encode())
            draft.replace(out)


def _files(cascades: int, seed: int) -> Iterator[tuple[str, str]]:
    truth = []
    for story in stories(cascades, seed):
        folder = f"{TEST_FOLDER}/{story.key}" if story.is_test else story.key
        columns = story.accounts, story.times, np.log2(story.friends), np.log2(story.followers)
        nodes = np.column_stack(columns).astype(np.int64).tolist()
        edges = story.accounts[story.follows].tolist()
        rows = "".join(f"{a},{b},{c},{d}\n" for a, b, c, d in nodes)
        yield f"{folder}/nodes.csv", f"{NODES_HEADER}\n{rows}"
        yield f"{folder}/edges.txt", "".join(f"{a} {b}\n" for a, b in edges)
        if story.is_test:
            truth.append(f"{story.key},{WICO_CLASSES.index(story.label) + 1}\n")
    yield TRUTH_FILE, "".join(truth)
    yield (
        SIMULATED_MARKER,
        f"Simulated data: harness simulate --cascades {cascades} --seed {seed}\n",
    )
