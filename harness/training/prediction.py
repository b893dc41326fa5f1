"""Labels for new cascades, with what to expect of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.cascade import Cascade, Floats, Integers, seen_digest
from ..errors import InputError
from ..files import StrPath, csv_text, require_replaceable, write_atomically
from ..splits.known import Accounts
from ..splits.unseen import Unseen
from .decision import Rule
from .forecast import MOST_UNLIKE, Evidence, Expectation

if TYPE_CHECKING:
    import pandas as pd

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".tsv", ".gz", ".zip")


@dataclass(frozen=True, eq=False)
class Prediction:
    classes: tuple[str, ...]
    predictions: dict[str, str]
    """Each cascade's class, by id."""
    probabilities: Floats
    known_accounts: Integers
    """A row for each entry of `predictions`."""
    trained_on: int
    """How many of these cascades were in the training data."""
    has_accounts: bool
    lacks: list[str]
    """What the training data had and these cascades have not, such as accounts."""
    simulated: bool
    evaluated: bool
    """Whether a stored evaluation of this model was found."""
    expected: Expectation | None
    """None without one, or if these cascades are unlike those that it tested."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.predictions):,} cascades)"

    @property
    def is_new(self) -> bool:
        """Whether few enough of these cascades were trained on for a forecast to hold."""
        return _are_new(self.trained_on, len(self.predictions))

    def _columns(self) -> dict[str, list[object]]:
        chances = zip(self.classes, self.probabilities.T.tolist(), strict=True)
        return {
            "cascade": list(self.predictions),
            "label": list(self.predictions.values()),
            **{f"p_{name}": column for name, column in chances},
            "known_accounts": self.known_accounts.tolist(),
        }

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self._columns())

    def write(self, path: StrPath) -> None:
        require_prediction_file(Path(path))
        columns = self._columns()
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        write_atomically(Path(path), csv_text(rows).encode())


def _are_new(trained_on: int, cascades: int) -> bool:
    return trained_on <= MOST_UNLIKE * cascades


def require_prediction_file(path: Path) -> None:
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path} would hold CSV; choose an --out that ends in .csv")
    require_replaceable(
        path, rb"cascade,label,\"?p_[^\n]*(,known_accounts\n|\Z)", "a file of predictions"
    )


def marks_of(cascades: Sequence[Cascade]) -> Integers:
    return np.frombuffer(b"".join(seen_digest(cascade)[:8] for cascade in cascades), "<i8")


def inputs_of(cascade: Cascade) -> list[str]:
    """What kinds of input the cascades of its dataset have."""
    kinds = {
        "times": cascade.has_times,
        "accounts": cascade.has_accounts,
        "profile counts": cascade.followers is not None,
    }
    return [name for name, present in kinds.items() if present]


@dataclass(frozen=True, eq=False)
class Labeller:
    """All that a trained model needs, beyond its plugin, to turn probabilities into answers."""

    classes: tuple[str, ...]
    rule: Rule
    accounts: Integers
    """The sorted keys of those that it was trained on."""
    cascades: Integers
    """The marks of the cascades that it was trained on."""
    inputs: list[str]
    evidence: Evidence | None

    def label(
        self, unseen: Unseen, batches: Sequence[Integers], probabilities: Floats, simulated: bool
    ) -> Prediction:
        """`probabilities` are those of the batches, end to end."""
        by_id = probabilities[np.concatenate(batches).argsort()]
        names = (self.classes[label] for label in self.rule.decide(by_id))
        known, expected = Accounts(unseen.cascades).among(self.accounts), None
        trained_on = int(np.isin(marks_of(unseen.cascades), self.cascades).sum())
        inputs = inputs_of(unseen.cascades[0])
        if self.evidence and _are_new(trained_on, len(unseen.ids)) and inputs == self.inputs:
            expected = self.evidence.expect(known, np.array([c.size for c in unseen.cascades]))
        answers = dict(zip(unseen.ids, names, strict=True))
        evaluated = self.evidence is not None
        return Prediction(
            self.classes,
            answers,
            by_id,
            known,
            trained_on,
            "accounts" in inputs,
            [name for name in self.inputs if name not in inputs],
            simulated,
            evaluated,
            expected,
        )
