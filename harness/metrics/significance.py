"""Whether models that were tested on the same folds differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .estimates import LOWEST
from .jackknife import Jackknife
from .predictions import Predictions
from .uncertainty import Evidence, Uncertainty

SIGNIFICANCE = 0.05
_SMALLEST_P = 1e-12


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
    """Each model's difference from the reference, whose own is 0. Their rows must correspond.

    `fixed` says that the reference was named in advance, not picked for its score. Otherwise any
    pair could have come to be tested, and Bonferroni's correction counts them all.
    """
    jackknife = Jackknife(models[reference])
    unit_sizes = np.bincount(jackknife.unit)
    baseline = Evidence.of(models[reference], metric, jackknife)
    tests = max(1, len(models) - 1 if fixed else len(models) * (len(models) - 1) // 2)
    widest, found = 1 - LOWEST[metric], []
    for model in models:
        own = baseline if model is models[reference] else Evidence.of(model, metric, jackknife)
        evidence = own - baseline
        gap, uncertainty = float(evidence.scores.value), evidence.uncertainty(unit_sizes)
        margin = float(uncertainty.margin(SIGNIFICANCE / tests))
        low, high = np.clip([gap - margin, gap + margin], -widest, widest).tolist()
        found.append(Difference(gap, low, high, _p(gap, uncertainty, tests)))
    return found


def _p(gap: float, uncertainty: Uncertainty, tests: int) -> float:
    """The smallest risk at which the interval leaves out 0, found by halving."""

    def excludes_zero(risk: float) -> bool:
        return bool(abs(gap) > uncertainty.margin(risk / tests))

    # Starting on the right side of the threshold keeps rounding from ever crossing it.
    significant = excludes_zero(SIGNIFICANCE)
    low, high = (_SMALLEST_P, SIGNIFICANCE) if significant else (SIGNIFICANCE, 1.0)
    for _ in range(24):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if excludes_zero(middle) else (middle, high)
    return low if significant else high
