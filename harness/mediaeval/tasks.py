"""The questions that can be asked of a dataset."""

from dataclasses import dataclass

import numpy as np

from ..data.cascade import Integers
from ..data.dataset import VERACITY, WICO_CLASSES, Dataset
from ..errors import InputError, require_choice, some

_FIVE_G, _OTHER, _NONE = WICO_CLASSES
MERGED_CLASSES = {
    "multiclass": {name: name for name in WICO_CLASSES},
    "binary": {_FIVE_G: _FIVE_G, _OTHER: "rest", _NONE: "rest"},
    "conspiracy": {_FIVE_G: "conspiracy", _OTHER: "conspiracy", _NONE: _NONE},
}
"""What each of WICO's classes becomes in each task."""
TASKS = (*MERGED_CLASSES, VERACITY)
_VERDICTS = ("false", "true", "unverified")
_NO_LABELS = (
    "no labels. Give them in a column called label, "
    "or in a table called labels inside the folder or archive that you pass"
)


@dataclass(frozen=True)
class Task:
    name: str
    classes: tuple[str, ...]
    labels: Integers


def is_wico(dataset: Dataset) -> bool:
    return set(dataset.classes) <= set(WICO_CLASSES)


def task_dataset(dataset: Dataset, task: str) -> Dataset:
    """The cascades that the task is about, with its labels. Only veracity changes them."""
    require_choice("task", task, TASKS)
    if task != VERACITY or not dataset.ids:
        return dataset
    # Twitter15 and Twitter16 have the verdicts among their classes.
    classes = zip(dataset.ids, (dataset.classes[label] for label in dataset.labels), strict=True)
    verdicts = dataset.annotations.get(VERACITY) or {
        key: name for key, name in classes if name.lower() in _VERDICTS
    }
    if not verdicts:
        raise InputError(
            f"the veracity task needs rumours annotated as true, false or unverified, as in "
            f"PHEME's nine-event release; {dataset.name} has no such annotations"
        )
    return dataset.subset([*verdicts, *dataset.test_ids]).relabel(cascades=verdicts)


def make_task(dataset: Dataset, name: str) -> Task:
    """Of a dataset from `task_dataset`."""
    require_choice("task", name, TASKS)
    if name == VERACITY:
        if not all(label.lower() in _VERDICTS for label in dataset.classes):
            raise InputError(f"the veracity task cannot take the classes {some(dataset.classes)}")
        merged = list(dataset.classes)
    elif is_wico(dataset):
        merged = [MERGED_CLASSES[name][label] for label in dataset.classes]
    elif name == "multiclass" or (name == "binary" and len(dataset.classes) == 2):
        merged = list(dataset.classes)
    else:
        raise InputError(
            f"the {name} task needs WICO's classes, and {dataset.name} has "
            f"{', '.join(dataset.classes)}; use the multiclass task"
        )
    classes = tuple(dict.fromkeys(merged))
    if len(classes) < 2:
        raise InputError(
            f"the {name} task needs labelled cascades of at least two classes, "
            f"and {dataset.name} has {', '.join(classes) or _NO_LABELS}"
        )
    return Task(name, classes, np.array([classes.index(label) for label in merged])[dataset.labels])
