"""Putting a run file and its provenance under a free run number."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError, some
from ..files import csv_text, write_atomically, writing
from .codes import Naming
from .runfile import provenance_path, read_answers


def free_path(folder: Path, naming: Naming, run: int | None, overwrite: bool) -> Path:
    for number in naming.numbers(run):
        path = folder / naming.file(number)
        if overwrite or not path.exists():
            return path
    taken = f"{path} exists" if run else f"every {naming.task} run number is taken in {folder}"
    raise InputError(f"{taken}; to replace a run, give --run N --overwrite")


def write_run(
    folder: Path,
    naming: Naming,
    run: int | None,
    overwrite: bool,
    answers: dict[str, str],
    provenance: dict[str, Any],
) -> Path:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # Both files are complete and checked before either takes its name.
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
            draft = Path(scratch) / "run.txt"
            write_atomically(draft, csv_text(answers.items()).encode())
            write_atomically(provenance_path(draft), json.dumps(provenance).encode())
            read_back = read_answers(draft).codes
            if changed := [key for key in answers if read_back.get(key) != answers[key]]:
                raise InputError(f"a run file cannot hold the id or class of {some(changed)}")
            while True:
                path = free_path(folder, naming, run, overwrite)
                with suppress(FileExistsError):
                    # Creating the file claims its number against any other command.
                    path.touch(exist_ok=overwrite)
                    break
            draft.replace(path)
            provenance_path(draft).replace(provenance_path(path))
    return path
