"""How run files spell classes, and what they are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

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
    """The task that a run file's name gives."""
    if match := re.search(r"_(\d{3})\.txt$", file_name):
        return next((task for task, runs in OFFICIAL_RUNS.items() if int(match[1]) in runs), None)
    match = re.search(rf"_({'|'.join(CODES)})_\d+\.csv$", file_name)
    return match[1] if match else None
