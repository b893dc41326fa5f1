"""What every score, interval and test is computed from."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from ..data.cascade import Floats, Integers


@dataclass(frozen=True, eq=False)
class Predictions:
    """Parallel arrays with a row per prediction. A repeat tests a cascade once at most."""

    labels: Integers
    predicted: Integers
    """The number after the last class's is an abstention, which is never right."""
    probabilities: Floats
    """A column per class."""
    cascade: Integers
    group: Integers
    """Cascades of one group are related, so they do not count as independent evidence."""
    fold: Integers
    """Which trained predictor made the row. The numbers run on across repeats."""
    repeat: Integers

    @property
    def classes(self) -> int:
        return int(self.probabilities.shape[1])

    def take(self, rows: np.ndarray) -> Predictions:
        """The rows with these numbers, or those where a mask is true."""
        return Predictions(*(getattr(self, field.name)[rows] for field in fields(self)))

    def repeats(self) -> list[np.ndarray]:
        """The row numbers of each repeat."""
        return [np.flatnonzero(self.repeat == number) for number in np.unique(self.repeat)]
