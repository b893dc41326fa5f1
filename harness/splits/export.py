"""The folds as a table, for use in other tools."""

from pathlib import Path

from ..data.dataset import natural_order
from ..data.loading import Data, load
from ..files import StrPath, csv_text, write_atomically
from .experiment import Experiment
from .groups import Groups


def export_folds(
    data: Data = None,
    *,
    task: str = "multiclass",
    split: str = "stratified",
    groups: Groups = None,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    out: StrPath = "folds.csv",
) -> Path:
    """Write a CSV row for each cascade in each fold: its part there, and its class."""
    experiment = Experiment(load(data), task, split, groups, folds, repeats, seed)
    ids, labels, classes = experiment.dataset.ids, experiment.task.labels, experiment.task.classes
    order = sorted(range(len(ids)), key=lambda row: natural_order(ids[row]))
    rows: list[tuple[object, ...]] = [("repeat", "fold", "part", "cascade", "label")]
    for repeat, planned in enumerate(experiment.repeats, 1):
        for number, fold in enumerate(planned, 1):
            part = dict.fromkeys(fold.validation.tolist(), "validation")
            part |= dict.fromkeys(fold.test.tolist(), "test")
            rows += (
                (repeat, number, part.get(row, "train"), ids[row], classes[labels[row]])
                for row in order
            )
    write_atomically(Path(out), csv_text(rows).encode())
    return Path(out)
