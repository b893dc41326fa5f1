"""Validating any run file, and scoring it against the truth."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset
from ..data.loading import Data, load
from ..errors import InputError, require_choice, some
from ..evaluation import scores
from ..evaluation.tasks import MERGED_CLASSES, TASKS, is_wico, make_task
from ..files import StrPath
from .codes import CLASS_OF_CODE, CODES, task_of
from .runfile import Answers, read_answers, read_provenance, require_ids


@dataclass(frozen=True)
class Score:
    task: str
    cascades: int
    undetermined: int
    """Answers of "cannot determine", which count as a class that is never right."""
    ids_checked: bool
    simulated: bool
    mcc: float | None = None
    accuracy: float | None = None


@dataclass(frozen=True)
class _Truth:
    answers: dict[str, str]
    codes: Sequence[str]
    simulated: bool = False


def score(
    run_file: StrPath, truth: Data = None, *, task: str | None = None, data: Data = None
) -> Score:
    """Validate a run, and score it if `truth` (an `id,code` file or labelled data) is given.

    The ids to expect come from `truth`, `data`'s test part, or the provenance beside the run.
    """
    path = Path(run_file)
    answers, provenance = read_answers(path), read_provenance(path) or {}
    task = task or provenance.get("task") or task_of(path.name) or "multiclass"
    require_choice("task", task, TASKS)
    ids, simulated = provenance.get("ids"), provenance.get("simulated", False)
    codes = provenance.get("codes") if task == provenance.get("task") else None
    if codes is None and path.name.startswith("ME20FND"):
        codes = list(CODES[task].values())
    if data is not None:
        dataset = load(data)
        ids, codes, simulated = dataset.test_ids, codes_of(dataset, task), dataset.simulated
    known = None if truth is None else _read_truth(truth, task, answers, codes)
    if known:
        ids, codes, simulated = list(known.answers), known.codes, simulated or known.simulated
    if ids is not None:
        require_ids(path, answers, ids)
    elif set(answers) == set(map(str, range(len(answers)))):
        require_ids(path, answers, [str(row + 1) for row in range(len(answers))])
    if codes is None:
        given = {code for _, code in answers.values()}
        coded = any(code.isdecimal() for code in given)
        codes = list(CODES[task].values()) if coded else sorted(given)

    predicted = _class_numbers(path, answers, codes, task)
    undetermined = list(predicted.values()).count(len(codes))
    if not known:
        return Score(task, len(answers), undetermined, ids is not None, simulated)
    labels = np.array([codes.index(code) for code in known.answers.values()])
    guesses = np.array([predicted[key] for key in known.answers])
    measured = scores.mcc(labels, guesses), scores.accuracy(labels, guesses)
    return Score(task, len(answers), undetermined, True, simulated, *measured)


def codes_of(dataset: Dataset, task: str) -> list[str]:
    """How a run file spells each of the task's classes."""
    if is_wico(dataset):
        return list(CODES[task].values())
    return list(make_task(dataset, task).classes)


def _class_numbers(path: Path, answers: Answers, codes: Sequence[str], task: str) -> dict[str, int]:
    """ "Cannot determine" gets the number after the last class."""
    coded = list(codes) == list(CODES[task].values())
    abstentions = ("-1", "0") if coded else ("-1",)
    number = dict.fromkeys(abstentions, len(codes)) | {code: n for n, code in enumerate(codes)}
    for line, code in answers.values():
        if code not in number:
            raise InputError(
                f"{path}, line {line}: bad code {code!r}; the {task} task has {some(codes, 20)}"
            )
    return {key: number[code] for key, (_, code) in answers.items()}


def _read_truth(
    truth: Dataset | StrPath, task: str, run: Answers, codes: Sequence[str] | None
) -> _Truth:
    if isinstance(truth, Dataset) or Path(truth).is_dir() or zipfile.is_zipfile(truth):
        return _dataset_truth(load(truth), task, run, codes)
    rows = read_answers(Path(truth))
    official = list(CODES[task].values())
    # A multiclass truth file serves the other tasks too.
    spelling = {code: code for code in official} | CODES[task]
    for code, name in CLASS_OF_CODE.items():
        spelling[code] = spelling[name] = CODES[task][MERGED_CLASSES[task][name]]
    given = {code for _, code in rows.values()}
    if codes is None:
        codes = official if given <= spelling.keys() else sorted(given)
    if list(codes) != official:
        spelling = {code: code for code in codes}
    for line, code in rows.values():
        if code not in spelling:
            raise InputError(f"{truth}, line {line}: {code!r} is not a class of the {task} task")
    return _Truth({key: spelling[code] for key, (_, code) in rows.items()}, codes)


def _dataset_truth(
    dataset: Dataset, task: str, run: Answers, codes: Sequence[str] | None
) -> _Truth:
    if not dataset.ids:
        raise InputError(f"{dataset.name} has no labelled cascades to score against")
    names = [dataset.classes[label] for label in dataset.labels]
    if is_wico(dataset):
        names = [CODES[task][MERGED_CLASSES[task][name]] for name in names]
    answers: Mapping[str, str] = dict(zip(dataset.ids, names, strict=True))
    if dataset.test_ids and run.keys() == set(dataset.test_ids):
        raise InputError(
            f"the run answers the test part of {dataset.name}, which has no labels there"
        )
    if not any("/" in key for key in run):
        # A run names a cascade by its folder alone.
        answers = {key.rpartition("/")[2]: code for key, code in answers.items()}
        if len(answers) < len(dataset.ids):
            raise InputError(
                f"{dataset.name} repeats folder names across classes, so the run's ids are "
                "ambiguous; give an id,code file as the truth"
            )
    # A small test set may lack a class that the run knows.
    codes = list(dict.fromkeys([*codes, *names])) if codes else codes_of(dataset, task)
    return _Truth(dict(answers), codes, dataset.simulated)
