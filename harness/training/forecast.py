"""The MCC to expect from a run, going by a stored evaluation of the same model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset
from ..metrics.intervals import mcc_interval
from ..results.schema import ModelRecord
from ..results.storage import read_result, result_files, result_prefix
from .recording import data_record


@dataclass(frozen=True)
class Expectation:
    mcc: float
    low: float
    high: float
    """A 95% range for a test set of this size, drawn like the labelled data."""
    source: Path


def expectation(
    folder: Path, model: ModelRecord, dataset: Dataset, task: str, split: str, cascades: int
) -> Expectation | None:
    if model.digest is None:
        return None
    named = [p for p in result_files(folder) if p.name.startswith(result_prefix(model.name, task))]
    same_model = {"digest", "params", "inner_folds", "decision"}
    same_data = {"fingerprint", "prune", "until"}
    matching = [
        (path, result)
        for path, result in zip(named, map(read_result, named), strict=True)
        if result.model.model_dump(include=same_model) == model.model_dump(include=same_model)
        and result.data.model_dump(include=same_data)
        == data_record(dataset).model_dump(include=same_data)
        and (result.protocol.task, result.protocol.split) == (task, split)
    ]
    if not matching:
        return None
    # The most thorough one, then the latest: never the one with the best score.
    path, result = max(
        matching, key=lambda m: (m[1].protocol.repeats * m[1].protocol.folds, m[1].created)
    )
    predicted = [np.array(repeat.predicted) for repeat in result.repeats]
    low, high = mcc_interval(np.array(result.labels), predicted, np.array(result.groups), cascades)
    return Expectation(result.mcc, low, high, path)
