"""The folds as a table, for use in other tools."""

from pathlib import Path
from typing import Any

from ..data.dataset import natural_order
from ..data.loading import Data
from ..files import StrPath, csv_text, require_replaceable, write_atomically
from ..spec import TAKEN_BY, Spec, takes
from .experiment import Experiment

SETTINGS = TAKEN_BY["folds"]
_HEADER = ("repeat", "fold", "part", "cascade", "label")


@takes(SETTINGS)
def export_folds(data: Data = None, *, out: StrPath = "folds.csv", **settings: Any) -> Path:
    """Write a CSV row for each cascade in each fold: its part there, and its class."""
    write_folds(Experiment(Spec.of(settings, SETTINGS, data=data)), Path(out))
    return Path(out)


def write_folds(experiment: Experiment, path: Path) -> None:
    require_replaceable(path, ",".join(_HEADER).encode() + b"\n", "an export of folds")
    ids, labels, classes = experiment.ids, experiment.task.labels, experiment.task.classes
    order = sorted(range(len(ids)), key=lambda row: natural_order(ids[row]))
    rows: list[tuple[object, ...]] = [_HEADER]
    for repeat, planned in enumerate(experiment.repeats, 1):
        for number, fold in enumerate(planned, 1):
            parts = {"train": fold.train, "validation": fold.validation, "test": fold.test}
            part_of = {row: part for part, held in parts.items() for row in held.tolist()}
            rows += (
                (repeat, number, part_of[row], ids[row], classes[labels[row]])
                for row in order
                if row in part_of
            )
    write_atomically(path, csv_text(rows).encode())
