"""Whether models that were tested on the same folds differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .jackknife import leave_each_out, units_of
from .predictions import Predictions

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Difference:
    """A model's score minus the reference's. The interval excludes 0 exactly when p < 0.05."""

    estimate: float
    low: float
    high: float
    p: float

    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANCE

    @property
    def could_miss(self) -> float:
        """The largest true gap, either way, that the interval leaves open."""
        return max(-self.low, self.high)


def differences(
    models: Sequence[Predictions], metric: str, reference: int, *, fixed: bool = False
) -> list[Difference]:
    """Each model's difference from the reference, whose own is 0.

    `fixed` says that the reference was named in advance, not picked for its score.
    """
    from scipy.special import stdtr, stdtrit

    unit = units_of(models[reference])
    units = int(unit.max()) + 1
    scores = [leave_each_out(model, metric, unit).mean(axis=0) for model in models]
    tests = max(1, len(models) - 1 if fixed else len(models) * (len(models) - 1) // 2)
    freedom, found = max(units - 1, 1), []
    for own in scores:
        gaps = own - scores[reference]
        gap = float(gaps[-1])
        error = max(np.sqrt(np.nansum((gaps[:-1] - gap) ** 2) * (units - 1) / units), 1e-12)
        margin = float(-stdtrit(freedom, SIGNIFICANCE / 2 / tests) * error)
        p = min(1.0, float(2 * tests * stdtr(freedom, -abs(gap) / error)))
        found.append(Difference(gap, gap - margin, gap + margin, p))
    return found
