"""A finished evaluation, which can be compared and reported without the data or the plugin."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from ..data.pruning import format_duration
from ..data.simulator import DEFAULT_NAME

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "cascade-harness-result"
FORMAT_VERSION = 1


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class DataRecord(Record):
    name: str
    fingerprint: str
    simulated: bool
    prune: str
    until: float | None


class ModelRecord(Record):
    name: str
    spec: str
    """What follows `--plugin`."""
    digest: str | None
    """Of the plugin's code; None for an object."""
    params: dict[str, Any]
    """Every parameter, as resolved."""
    given: dict[str, str]
    grid: dict[str, str]
    """What followed `--set` and `--grid`."""
    inner_folds: int
    decision: str


class ProtocolRecord(Record):
    task: str
    split: str
    groups_file: str | None
    folds: int
    repeats: int
    seed: int


class FoldRecord(Record):
    seed: int
    mcc: float
    auc: float | None
    accuracy: float
    chosen: dict[str, str]
    weights: list[float]
    offsets: list[float]
    """The decision rule: reweight the probabilities, subtract these, and take the largest."""
    curves: dict[str, list[float | None]]
    seconds: float


class Repeat(Record):
    """Lists run parallel to the result's `ids`, except `folds`."""

    fold_of: list[int]
    probabilities: list[list[float]]
    predicted: list[int]
    known_accounts: list[int]
    """How many of the cascade's accounts appear outside its fold."""
    folds: list[FoldRecord]


class Result(Record):
    """Scores are pooled over the folds of a repeat, then averaged over repeats."""

    format: Literal["cascade-harness-result"] = "cascade-harness-result"
    version: int = FORMAT_VERSION
    created: str
    model: ModelRecord
    data: DataRecord
    protocol: ProtocolRecord
    versions: dict[str, str]
    mcc: float
    mcc_interval: tuple[float, float]
    auc: float
    auc_interval: tuple[float, float]
    accuracy: float
    classes: list[str]
    confusion: list[list[int]]
    """A row per true class, summed over repeats."""
    audit: dict[str, Any]
    ids: list[str]
    labels: list[int]
    sizes: list[int]
    groups: list[int]
    repeats: list[Repeat]

    @model_validator(mode="after")
    def _lists_line_up(self) -> Self:
        lists: list[Sequence[object]] = [self.labels, self.sizes, self.groups]
        for repeat in self.repeats:
            lists += repeat.fold_of, repeat.probabilities, repeat.predicted, repeat.known_accounts
            if set(repeat.fold_of) != set(range(self.protocol.folds)):
                raise ValueError("a fold is missing")
        if len(self.repeats) != self.protocol.repeats or {*map(len, lists)} != {len(self.ids)}:
            raise ValueError("its lists differ in length")
        if len(self.classes) != len(self.confusion):
            raise ValueError("a class is missing")
        return self

    def __repr__(self) -> str:
        return f"Result({self.plugin!r}, mcc={self.mcc:.3f}, auc={self.auc:.3f})"

    __str__ = __repr__

    @property
    def plugin(self) -> str:
        return self.model.name

    @property
    def collapsed(self) -> bool:
        """Whether every fold predicted just one class."""
        return all(
            len(set(zip(repeat.fold_of, repeat.predicted, strict=True))) == len(repeat.folds)
            for repeat in self.repeats
        )

    @property
    def command(self) -> str:
        """The command that reproduces this result."""
        model, data, protocol = self.model, self.data, self.protocol
        options: list[tuple[str, object, object]] = [
            ("--plugin", model.spec, None),
            ("--data", data.name, DEFAULT_NAME),
            ("--prune", data.prune, "spread"),
            ("--until", None if data.until is None else format_duration(data.until), None),
            ("--task", protocol.task, "multiclass"),
            ("--split", protocol.split, "stratified"),
            ("--groups", protocol.groups_file, None),
            ("--folds", protocol.folds, 10),
            ("--repeats", protocol.repeats, 1),
            ("--seed", protocol.seed, 0),
            *(("--set", f"{key}={value}", None) for key, value in model.given.items()),
            *(("--grid", f"{key}={values}", None) for key, values in model.grid.items()),
            ("--inner-folds", model.inner_folds, 0),
            ("--decision", model.decision, "mcc"),
        ]
        words = [(flag, str(value)) for flag, value, default in options if value != default]
        return shlex.join(["harness", "evaluate", *(word for pair in words for word in pair)])

    def summary(self) -> dict[str, Any]:
        """One flat row for a leaderboard."""
        return {
            "plugin": self.plugin,
            "mcc": self.mcc,
            "mcc_low": self.mcc_interval[0],
            "mcc_high": self.mcc_interval[1],
            "auc": self.auc,
            "auc_low": self.auc_interval[0],
            "auc_high": self.auc_interval[1],
            "accuracy": self.accuracy,
            "collapsed": self.collapsed,
            "simulated": self.data.simulated,
            "command": self.command,
        }

    def to_frame(self) -> pd.DataFrame:
        """The out-of-fold predictions, a row per cascade and repeat."""
        import pandas as pd

        frames = [
            pd.DataFrame(
                {
                    "cascade": self.ids,
                    "repeat": number,
                    "fold": [fold + 1 for fold in repeat.fold_of],
                    "size": self.sizes,
                    "known_accounts": repeat.known_accounts,
                    "label": [self.classes[label] for label in self.labels],
                    "predicted": [self.classes[label] for label in repeat.predicted],
                }
            ).join(pd.DataFrame(repeat.probabilities, columns=self.classes).add_prefix("p_"))
            for number, repeat in enumerate(self.repeats, 1)
        ]
        return pd.concat(frames, ignore_index=True)


class Results(list[Result]):
    def to_frame(self) -> pd.DataFrame:
        """A row of scores per result."""
        import pandas as pd

        return pd.DataFrame([result.summary() for result in self])
