"""The right answers to a run, from an `id,code` file or a labelled dataset."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.dataset import Dataset
from ..data.loading import load
from ..errors import InputError
from ..files import StrPath
from .codes import CLASS_OF_CODE, CODES, codes_of
from .runfile import Answers, read_answers
from .tasks import MERGED_CLASSES, is_wico


@dataclass(frozen=True)
class Truth:
    answers: dict[str, str]
    codes: Sequence[str]
    simulated: bool = False


def read_truth(
    truth: Dataset | StrPath, task: str, run: Answers, codes: Sequence[str] | None
) -> Truth:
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
    return Truth({key: spelling[code] for key, (_, code) in rows.items()}, codes)


def _dataset_truth(dataset: Dataset, task: str, run: Answers, codes: Sequence[str] | None) -> Truth:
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
    return Truth(dict(answers), codes, dataset.simulated)
