"""The labelled cascades of a spec: its data, and any second dataset to test on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..data.cascade import twin_digest
from ..data.dataset import Dataset
from ..data.loading import Data, load
from ..errors import InputError, some, unknown_name
from ..mediaeval.tasks import MERGED_CLASSES, Task, is_wico, make_task, task_dataset
from ..spec import DATA, Spec


@dataclass(frozen=True)
class Labelled:
    dataset: Dataset
    test: Dataset | None
    task: Task
    """Its labels are those of `dataset`, followed by those of `test`."""
    in_both: int
    """How many cascades left `dataset` because `test` has them too."""


def load_like(data: Data, spec: Spec) -> Dataset:
    """Any data, read, pruned and cut as the spec says."""
    dataset = load(data, **{k: v for k, v in spec.values(DATA).items() if k != "data"})
    for name in "until", "first":
        if getattr(spec, name) is None and getattr(dataset, name) is not None:
            raise InputError(f"{dataset.name} is cut by {name}=, but the training data is not")
    return dataset


def labelled_data(spec: Spec, loaded: Dataset) -> Labelled:
    dataset = task_dataset(loaded, spec.task)
    unmapped = make_task(dataset, spec.task)
    if spec.test is None and not spec.classes:
        return Labelled(dataset, None, unmapped, 0)
    test = None if spec.test is None else task_dataset(load_like(spec.test, spec), spec.task)
    own, theirs = _class_by_id(dataset, spec.task), _class_by_id(test, spec.task) if test else {}
    for name in spec.classes.keys() - (known := {*own.values(), *theirs.values()}):
        raise unknown_name("class", name, known)
    own, theirs = _renamed(own, spec.classes), _renamed(theirs, spec.classes)
    shared = _in_both(dataset, test) & own.keys() if test else set()
    if shared and shared == own.keys():
        raise InputError(f"every training cascade is in the test data too: {some(sorted(shared))}")
    dataset = _only(dataset, own.keys() - shared)
    present = {own[key] for key in dataset.ids}
    in_order = dict.fromkeys(spec.classes.get(name, name) for name in unmapped.classes)
    classes = tuple(name for name in in_order if name in present)
    if len(classes) < 2:
        raise InputError(f"only the class {some(classes)} is left to train on; see --classes")
    names = [own[key] for key in dataset.ids]
    if test:
        _require_known_classes(test.name, theirs, classes)
        test = _only(test, set(theirs))
        names += [theirs[key] for key in test.ids]
    number = {name: position for position, name in enumerate(classes)}
    labels = np.array([number[name] for name in names], np.int64)
    return Labelled(dataset, test, replace(unmapped, classes=classes, labels=labels), len(shared))


def _class_by_id(dataset: Dataset, task: str) -> dict[str, str]:
    merged = MERGED_CLASSES.get(task, {}) if is_wico(dataset) else {}
    names = [merged.get(name, name) for name in dataset.classes]
    return {key: names[label] for key, label in zip(dataset.ids, dataset.labels, strict=True)}


def _renamed(class_by_id: Mapping[str, str], classes: Mapping[str, str]) -> dict[str, str]:
    renamed = ((key, classes.get(name, name)) for key, name in class_by_id.items())
    return {key: name for key, name in renamed if name}


def _only(dataset: Dataset, ids: set[str]) -> Dataset:
    return dataset if len(ids) == len(dataset.ids) else dataset.subset([*ids, *dataset.test_ids])


def _require_known_classes(name: str, labels: Mapping[str, str], known: tuple[str, ...]) -> None:
    if not labels:
        raise InputError(f"{name} has no labels to score against; harness submit predicts them")
    if unknown := sorted(set(labels.values()) - set(known)):
        raise InputError(
            f"{name} has classes that the training data lacks: {some(unknown)}. Map each to one of "
            f"{some(known)}, as in --classes {unknown[0]}={known[0]}, or leave it out with "
            f"--classes {unknown[0]}="
        )


def _in_both(dataset: Dataset, test: Dataset) -> set[str]:
    """Ids of duplicates, and of the same source collected again with other reactions."""
    tested = {mark for marks in _marks(test) for mark in marks}
    pairs = zip(dataset.ids, _marks(dataset), strict=True)
    return {key for key, marks in pairs if not tested.isdisjoint(marks)}


def _marks(dataset: Dataset) -> list[list[object]]:
    """An id alone proves nothing, since many datasets number their cascades from 1."""
    marks = []
    for row, (key, cascade) in enumerate(zip(dataset.ids, dataset.whole.cascades, strict=True)):
        own: list[object] = [twin_digest(cascade)]
        if dataset.has_authors:
            own.append((key, "author", int(cascade.accounts[0])))
        if dataset.starts is not None and not np.isnan(dataset.starts[row]):
            own.append((key, "start", int(dataset.starts[row])))
        if not key.isdigit() and not dataset.has_authors:
            # News items have names like politifact14940, which corpora of them share.
            own.append((key, "article"))
        marks.append(own)
    return marks
