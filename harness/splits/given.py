"""Splits that come from outside: a dataset's published parts, or a user's file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..data.dataset import PARTS, Dataset
from ..data.readers.labels import read_parts
from ..errors import InputError, require_choice, some
from .splitters import Division


def given_divisions(dataset: Dataset, parts: Any) -> tuple[list[list[Division]], list[str]]:
    """The folds of each repeat, and notes on them."""
    if parts is None:
        if dataset.parts is None:
            raise InputError(
                f"{dataset.name} has no published split; give one with --parts FILE, "
                "of cascade,part or cascade,fold rows"
            )
        published = zip(dataset.ids, dataset.parts, strict=True)
        name, repeats = dataset.name, [[{key: part for key, part in published if part}]]
    elif isinstance(parts, str | os.PathLike):
        name, repeats = os.fspath(parts), read_parts(Path(parts).expanduser())
    else:
        name, repeats = "parts", [[{str(key): part for key, part in parts.items()}]]
    row_of = {key: row for row, key in enumerate(dataset.ids)}
    absent = {key for folds in repeats for fold in folds for key in fold} - row_of.keys()
    divisions = [[_division(name, fold, row_of) for fold in folds] for folds in repeats]
    for folds in divisions:
        _require_tested_once(name, folds, dataset.ids)
    note = f"{len(absent):,} cascades of the given split are not among the labelled ones"
    return divisions, [f"{note}: {some(sorted(absent), 3)}."] if absent else []


def _division(name: str, fold: Mapping[str, str], row_of: Mapping[str, int]) -> Division:
    rows: dict[str, list[int]] = {part: [] for part in PARTS}
    for key, part in fold.items():
        require_choice("part", part, PARTS)
        if key in row_of:
            rows[part].append(row_of[key])
    if not rows["test"]:
        named = [key for key, part in fold.items() if part == "test"]
        cause = f"its ids ({some(named, 3)}) are not the data's ({some(row_of, 3)})"
        raise InputError(
            f"{name} tests no labelled cascade: {cause if named else 'it has no test part'}"
        )
    train, validation, test = (np.array(sorted(rows[part]), np.int64) for part in PARTS)
    if "train" not in fold.values():
        train = np.setdiff1d(np.arange(len(row_of)), np.r_[validation, test])
    return Division(train, test, validation)


def _require_tested_once(name: str, folds: Sequence[Division], ids: Sequence[str]) -> None:
    twice = np.flatnonzero(np.bincount(np.concatenate([fold.test for fold in folds])) > 1)
    if len(twice):
        raise InputError(
            f"{name} tests cascade {some(ids[row] for row in twice.tolist())} in several folds; "
            "put splits that overlap in different repeats, with a repeat column"
        )
