"""The right answers to a run, from an `id,code` file or a labelled dataset."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.dataset import Dataset
from ..data.loading import Data, load
from ..data.readers import post_table
from ..data.source import open_source
from ..errors import InputError
from .codes import CLASS_OF_CODE, CODES, codes_of
from .runfile import Answers, read_answers
from .tasks import MERGED_CLASSES, is_wico


@dataclass(frozen=True)
class Truth:
    answers: dict[str, str]
    codes: Sequence[str]
    simulated: bool = False
    events: Sequence[str] | None = None
    """In the order of `answers`."""


def read_truth(truth: Data, task: str, run: Answers, codes: Sequence[str] | None) -> Truth:
    if not isinstance(truth, str | os.PathLike) or not _holds_answers(Path(truth)):
        return _dataset_truth(load(truth), task, run, codes)
    rows = read_answers(Path(truth))
    official = list(CODES[task].values())
    # A multiclass truth file serves the other tasks too.
    spelling = {code: code for code in official} | CODES[task]
    for code, name in CLASS_OF_CODE.items():
        spelling[code] = spelling[name] = CODES[task][MERGED_CLASSES[task][name]]
    given = set(rows.codes.values())
    if codes is None:
        codes = official if given <= spelling.keys() else sorted(given)
    if list(codes) != official:
        spelling = {code: code for code in codes}
    for key, code in rows.codes.items():
        if code not in spelling:
            raise InputError(f"{rows.where(key)}: {code!r} is not a class of the {task} task")
    return Truth({key: spelling[code] for key, code in rows.codes.items()}, codes)


def _holds_answers(path: Path) -> bool:
    """Whether it is a table of answers, and not a dataset."""
    with open_source(path) as source:
        return post_table.is_table(source) and not post_table.holds_posts(path)


def _dataset_truth(dataset: Dataset, task: str, run: Answers, codes: Sequence[str] | None) -> Truth:
    if not dataset.ids:
        raise InputError(f"{dataset.name} has no labelled cascades to score against")
    names = [dataset.classes[label] for label in dataset.labels]
    if is_wico(dataset):
        names = [CODES[task][MERGED_CLASSES[task][name]] for name in names]
    answers: Mapping[str, str] = dict(zip(dataset.ids, names, strict=True))
    if dataset.test_ids and run.codes.keys() == set(dataset.test_ids):
        raise InputError(
            f"the run answers the test part of {dataset.name}, which has no labels there"
        )
    if not any("/" in key for key in run.codes):
        # A run names a cascade by its folder alone.
        answers = {key.rpartition("/")[2]: code for key, code in answers.items()}
        if len(answers) < len(dataset.ids):
            raise InputError(
                f"{dataset.name} repeats folder names across classes, so the run's ids are "
                "ambiguous; give an id,code file as the truth"
            )
    # A small test set may lack a class that the run knows.
    codes = list(dict.fromkeys([*codes, *names])) if codes else codes_of(dataset, task)
    return Truth(dict(answers), codes, dataset.simulated, dataset.events)
