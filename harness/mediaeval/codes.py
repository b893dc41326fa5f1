"""How run files spell classes, and what they are called."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from ..data.dataset import WICO_CLASSES, Dataset
from ..errors import InputError
from .tasks import MERGED_CLASSES, is_wico, make_task

CODES = {
    task: dict(zip(dict.fromkeys(MERGED_CLASSES[task].values()), codes, strict=True))
    for task, codes in {"multiclass": "123", "binary": "10", "conspiracy": "10"}.items()
}
"""By task, each of its classes' code on MediaEval and WICO data."""
CLASS_OF_CODE = dict(zip("123", WICO_CLASSES, strict=True))
OFFICIAL_RUNS = {"multiclass": range(101, 106), "binary": range(111, 116)}


def codes_of(dataset: Dataset, task: str) -> list[str]:
    """How a run file spells each of the task's classes."""
    if is_wico(dataset):
        return list(CODES[task].values())
    return list(make_task(dataset, task).classes)


@dataclass(frozen=True)
class Naming:
    team: str
    task: str
    coded: bool
    """Whether the data has WICO's classes."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]{0,59}", self.team):
            raise InputError(
                f"team {self.team!r} goes into a file name: use letters, digits, _ and -"
            )

    @property
    def official(self) -> bool:
        return self.coded and self.task in OFFICIAL_RUNS

    def numbers(self, run: int | None) -> Sequence[int]:
        """The run numbers to try, in order."""
        allowed = OFFICIAL_RUNS[self.task] if self.official else range(1, 1_000_000)
        if run is not None and run not in allowed:
            raise InputError(f"{self.task} runs are {allowed[0]} to {allowed[-1]}, not {run}")
        return allowed if run is None else [run]

    def file(self, run: int) -> str:
        if self.official:
            return f"ME20FND_{self.team}_{run}.txt"
        return f"{self.team}_{self.task}_{run}.csv"


def task_of(file_name: str) -> str | None:
    """The task that a run file's name gives, even after a download has added " (1)" to it."""
    if match := re.search(rf"_({'|'.join(CODES)})_\d+(?!\w)", file_name, re.IGNORECASE):
        return match[1].lower()
    # Runs of MediaEval's text task have the same codes, and numbers that begin with 0.
    hundreds = "[01]" if file_name.upper().startswith("ME20FND") else "1"
    if numbers := re.findall(rf"_{hundreds}(\d\d)(?!\w)", file_name):
        run = 100 + int(numbers[-1])
        return next((task for task, runs in OFFICIAL_RUNS.items() if run in runs), None)
    return None


def require_fitting_codes(path: Path, task: str, given: Set[str]) -> None:
    """A task that was only guessed, from the file's name or by default, must fit the codes."""
    answers = given - {"-1"}
    if task == "multiclass" and "0" in answers and answers <= {"0", "1"}:
        raise InputError(
            f"{path} has only the codes 0 and 1, so its task is unclear; give --task binary or "
            '--task conspiracy, or --task multiclass if 0 means "cannot determine"'
        )
    if task != "multiclass" and answers & {"2", "3"}:
        raise InputError(
            f"{path} is named as a {task} run, but has the codes of a multiclass one; "
            "say which it is with --task"
        )
