"""Validating any run file, and scoring it against the truth."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..data.loading import Data, load
from ..errors import InputError, require_choice, some
from ..files import StrPath
from ..metrics import ClassScores, Estimate, Predictions, estimate, flatten, per_class
from .codes import CODES, codes_of, require_fitting_codes, task_of
from .runfile import Answers, read_answers, read_provenance, require_ids
from .tasks import MERGED_CLASSES
from .truth import Truth, read_truth

_METRICS = ("mcc", "f1", "accuracy")


@dataclass(frozen=True)
class Score:
    task: str
    cascades: int
    undetermined: int
    """Answers of "cannot determine", which are never right."""
    ids_checked: bool
    simulated: bool
    overall: Mapping[str, Estimate | None] = field(default_factory=lambda: dict.fromkeys(_METRICS))
    """With 95% intervals; None without the truth."""
    per_class: Mapping[str, ClassScores] = field(default_factory=dict)
    """By the class's code."""

    @property
    def mcc(self) -> float | None:
        return flatten(self.overall)["mcc"]

    @property
    def f1(self) -> float | None:
        return flatten(self.overall)["f1"]

    @property
    def accuracy(self) -> float | None:
        return flatten(self.overall)["accuracy"]

    def summary(self) -> dict[str, Any]:
        facts = {name: value for name, value in vars(self).items() if name != "overall"}
        by_class = {code: flatten(vars(scores)) for code, scores in self.per_class.items()}
        return facts | flatten(self.overall) | {"per_class": by_class}


def score(
    run_file: StrPath, truth: Data = None, *, task: str | None = None, data: Data = None
) -> Score:
    """Validate a run, and score it if `truth` (an `id,code` file or labelled data) is given.

    The ids to expect come from `truth`, `data`'s test part, or the provenance beside the run.
    """
    if not isinstance(run_file, str | os.PathLike):
        raise InputError(f"score takes the path of a run file, not a {type(run_file).__name__}")
    path = Path(run_file)
    answers, provenance = read_answers(path), read_provenance(path) or {}
    stated = task or provenance.get("task")
    task = stated or task_of(path.name) or "multiclass"
    require_choice("task", task, tuple(MERGED_CLASSES))
    size, given = len(answers.codes), set(answers.codes.values())
    ids, simulated = provenance.get("ids"), provenance.get("simulated", False)
    codes = provenance.get("codes") if task == provenance.get("task") else None
    if codes is None and path.name.upper().startswith("ME20FND"):
        codes = list(CODES[task].values())
    if data is not None:
        dataset = load(data)
        ids, simulated = dataset.test_ids, dataset.simulated
        codes = codes_of(dataset, task) if dataset.classes else codes
    known = None if truth is None else read_truth(truth, task, answers, codes)
    if known:
        ids, codes, simulated = list(known.answers), known.codes, simulated or known.simulated
    if ids is not None:
        require_ids(path, answers, ids)
    elif set(answers.codes) == set(map(str, range(size))):
        require_ids(path, answers, [str(row + 1) for row in range(size)])
    if codes is None:
        coded = any(code.isdecimal() for code in given)
        codes = list(CODES[task].values()) if coded else sorted(given)
    if not stated and list(codes) == list(CODES[task].values()):
        require_fitting_codes(path, task, given)

    predicted = _class_numbers(answers, codes, task)
    undetermined = list(predicted.values()).count(len(codes))
    if not known:
        return Score(task, size, undetermined, ids is not None, simulated)
    rows = _predictions(known, predicted)
    overall = {metric: estimate(rows, metric, as_trained=True) for metric in _METRICS}
    by_class = dict(zip(codes, per_class(rows, as_trained=True), strict=True))
    return Score(task, size, undetermined, True, simulated, overall, by_class)


def _predictions(truth: Truth, predicted: Mapping[str, int]) -> Predictions:
    size, classes = len(truth.answers), len(truth.codes)
    cascade = group = np.arange(size)
    if truth.events is not None:
        events = np.array(truth.events)
        group = np.where(events == "", cascade, size + np.unique(events, return_inverse=True)[1])
    return Predictions(
        labels=np.array([truth.codes.index(code) for code in truth.answers.values()]),
        predicted=np.array([predicted[key] for key in truth.answers]),
        # A run file holds none.
        probabilities=np.broadcast_to(1 / classes, (size, classes)),
        cascade=cascade,
        group=group,
        fold=np.zeros_like(cascade),
        repeat=np.zeros_like(cascade),
    )


def _class_numbers(answers: Answers, codes: Sequence[str], task: str) -> dict[str, int]:
    """An answer of "cannot determine" gets the number after the last class."""
    coded = list(codes) == list(CODES[task].values())
    abstentions = ("-1", "0") if coded else ("-1",)
    number = dict.fromkeys(abstentions, len(codes)) | {code: n for n, code in enumerate(codes)}
    for key, code in answers.codes.items():
        if code not in number:
            raise InputError(
                f"{answers.where(key)}: bad code {code!r}; the {task} task has {some(codes, 20)}"
            )
    return {key: number[code] for key, code in answers.codes.items()}
