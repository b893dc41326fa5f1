"""A finished evaluation, which can be compared and reported without the data or the plugin."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, model_validator

from ..errors import InputError
from ..metrics import METRICS, ClassScores, Estimate, Predictions, estimate, flatten, per_class
from ..spec import Spec

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "cascade-harness-result"
FORMAT_VERSION = 2


def _as_spec(value: Any) -> Spec:
    try:
        return value if isinstance(value, Spec) else Spec(**value)
    except (InputError, TypeError) as error:
        raise ValueError(str(error)) from None


StoredSpec = Annotated[
    Spec, PlainValidator(_as_spec), PlainSerializer(lambda spec: spec.shared().values())
]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class DataRecord(Record):
    name: str
    fingerprint: str
    bare_fingerprint: str
    """Without the features that were taken, so that models with and without them compare."""
    simulated: bool


class ModelRecord(Record):
    name: str
    params: dict[str, Any]
    """Every parameter, as resolved."""
    from_object: bool
    """Whether the plugin was a Python object, which no command can name."""
    digest: str | None
    """Of the parameters, and of the code that the plugins loaded at once."""
    code: dict[str, dict[str, str]] = {}
    """Digests of the modules that they imported later, by where they live and then by name."""
    environment: str | None = None
    """A digest of the harness's code and of every installed version."""


class SplitRecord(Record):
    description: str
    notes: list[str] = []
    given: str | None = None
    """A digest of the parts, if they came from outside."""
    protocol: str | None = None
    """Equal for evaluations that differ only in model, seed and number of folds."""


class FoldRecord(Record):
    repeat: int
    seed: int
    train: int | None = None
    validation: int | None = None
    """Numbers of cascades."""
    mcc: float
    auc: float | None
    accuracy: float
    chosen: dict[str, str]
    weights: list[float]
    offsets: list[float]
    """The decision rule: reweight the probabilities, subtract these, and take the largest."""
    curves: dict[str, list[float | None]]
    seconds: float


class Cascades(Record):
    """Parallel lists over all labelled cascades, tested or not."""

    ids: list[str]
    labels: list[int]
    sizes: list[int]
    groups: list[int]


class Rows(Record):
    """Parallel lists with an entry per prediction, ordered by repeat and then by cascade."""

    cascade: list[int]
    fold: list[int]
    """Positions in the result's `cascades` and `folds`."""
    predicted: list[int]
    probabilities: list[list[float]]
    known_accounts: list[int]
    """How many of the cascade's accounts its fold was trained on."""


def predictions_of(cascades: Cascades, rows: Rows, repeat_of_fold: list[int]) -> Predictions:
    cascade, fold = np.array(rows.cascade, np.int64), np.array(rows.fold, np.int64)
    return Predictions(
        labels=np.array(cascades.labels, np.int64)[cascade],
        predicted=np.array(rows.predicted, np.int64),
        probabilities=np.array(rows.probabilities),
        cascade=cascade,
        group=np.array(cascades.groups, np.int64)[cascade],
        fold=fold,
        repeat=np.array(repeat_of_fold, np.int64)[fold],
    )


class Result(Record):
    """Scores are pooled over the folds of a repeat, then averaged over repeats."""

    format: Literal["cascade-harness-result"] = "cascade-harness-result"
    version: int = FORMAT_VERSION
    created: str
    spec: StoredSpec
    labels: dict[str, str] = {}
    """What a study calls its `model` and its `dataset`."""
    model: ModelRecord
    data: DataRecord
    test_data: DataRecord | None = None
    split: SplitRecord
    versions: dict[str, str]
    scores: dict[str, Estimate]
    """As they were reported. `estimate` computes any other from the rows."""
    classes: list[str]
    audit: dict[str, Any]
    cascades: Cascades
    folds: list[FoldRecord]
    rows: Rows

    @model_validator(mode="after")
    def _lists_line_up(self) -> Self:
        for table in self.cascades, self.rows:
            if len({len(column) for _, column in table}) != 1:
                raise ValueError("its lists differ in length")
        if set(self.rows.fold) != set(range(len(self.folds))):
            raise ValueError("a fold is missing")
        if {*map(len, self.rows.probabilities)} != {len(self.classes)}:
            raise ValueError("a class is missing")
        return self

    def __repr__(self) -> str:
        return f"Result({self.plugin!r}, mcc={self.mcc:.3f}, auc={self.auc:.3f})"

    __str__ = __repr__

    @cached_property
    def predictions(self) -> Predictions:
        return predictions_of(self.cascades, self.rows, [fold.repeat for fold in self.folds])

    @cached_property
    def _estimates(self) -> dict[str, Estimate]:
        return dict(self.scores)

    def estimate(self, metric: str) -> Estimate:
        """An overall score with its 95% interval."""
        if metric not in self._estimates:
            found = estimate(self.predictions, metric)
            assert found, "a result tests at least two classes"
            self._estimates[metric] = found
        return self._estimates[metric]

    @cached_property
    def per_class(self) -> dict[str, ClassScores]:
        """Each class's precision, recall and F1, with 95% intervals."""
        return dict(zip(self.classes, per_class(self.predictions), strict=True))

    def class_summary(self) -> dict[str, dict[str, float | None]]:
        return {name: flatten(vars(scores)) for name, scores in self.per_class.items()}

    @property
    def plugin(self) -> str:
        return self.model.name

    @property
    def mcc(self) -> float:
        return self.estimate("mcc").value

    @property
    def f1(self) -> float:
        return self.estimate("f1").value

    @property
    def auc(self) -> float:
        return self.estimate("auc").value

    @property
    def accuracy(self) -> float:
        return self.estimate("accuracy").value

    @property
    def mcc_interval(self) -> tuple[float, float]:
        return self.estimate("mcc").low, self.estimate("mcc").high

    @property
    def auc_interval(self) -> tuple[float, float]:
        return self.estimate("auc").low, self.estimate("auc").high

    @property
    def repeats(self) -> int:
        return self.folds[-1].repeat + 1

    @property
    def tested(self) -> int:
        """How many cascades were scored."""
        return len(set(self.rows.cascade))

    @property
    def simulated(self) -> bool:
        return self.data.simulated or bool(self.test_data and self.test_data.simulated)

    @cached_property
    def confusion(self) -> list[list[int]]:
        """A row per true class, summed over repeats."""
        matrix = np.zeros((len(self.classes),) * 2, np.int64)
        np.add.at(matrix, (self.predictions.labels, self.predictions.predicted), 1)
        return list(matrix.tolist())

    @property
    def collapsed(self) -> bool:
        """Whether every fold predicted just one class."""
        return len(set(zip(self.rows.fold, self.rows.predicted, strict=True))) == len(self.folds)

    @property
    def command(self) -> str:
        """The command that reproduces this result."""
        return self.spec.command()

    def summary(self) -> dict[str, Any]:
        """One flat row for a leaderboard."""
        scores = flatten({metric: self.estimate(metric) for metric in METRICS})
        return {
            "plugin": self.plugin,
            **scores,
            "tested": self.tested,
            "split": self.split.description,
            "decision": self.spec.decision,
            "collapsed": self.collapsed,
            "simulated": self.simulated,
            "command": self.spec.shared().command(),
        }

    def to_frame(self) -> pd.DataFrame:
        """The predictions, a row per tested cascade and repeat."""
        import pandas as pd

        rows, classes = self.predictions, np.array(self.classes, object)
        first_fold = np.searchsorted([fold.repeat for fold in self.folds], rows.repeat)
        columns = {
            "cascade": np.array(self.cascades.ids, object)[rows.cascade],
            "repeat": rows.repeat + 1,
            "fold": rows.fold - first_fold + 1,
            "size": np.array(self.cascades.sizes)[rows.cascade],
            "known_accounts": self.rows.known_accounts,
            "label": classes[rows.labels],
            "predicted": classes[rows.predicted],
        }
        probabilities = pd.DataFrame(rows.probabilities, columns=self.classes)
        return pd.DataFrame(columns).join(probabilities.add_prefix("p_"))


class Results(list[Result]):
    def to_frame(self) -> pd.DataFrame:
        """A row of scores per result."""
        import pandas as pd

        return pd.DataFrame([result.summary() for result in self])
