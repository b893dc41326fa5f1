"""How far a score, or a gap between two, may lie from its mean over datasets and training seeds.

docs/statistics.md explains the method, and `benchmarks.significance` measures its errors.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..data.cascade import Floats
from .counts import ratio
from .jackknife import Jackknife, LeftOut, variance_of_mean, variance_of_one
from .predictions import Predictions

# A model whose cascades * MCC² is this large is taken to be halfway up its learning curve.
_HALF_LEARNT = 100
# Rounding probabilities to labels adds noise that the jackknife sees in full. The AUC has none of
# it, so more of its variance is of the kinds that are only estimated.
_AUC_WIDENING = 1.2
_ROUNDING_ERROR = 1e-20


@dataclass(frozen=True)
class Uncertainty:
    """Two variances, each with the degrees of freedom of its estimate."""

    of_data: Floats
    data_freedom: Floats
    of_fits: Floats
    fit_freedom: int

    def margin(self, risk: float = 0.05) -> Floats:
        """Half the width of an interval that misses with this probability."""
        from scipy.special import stdtrit

        # Each part keeps its own t quantile. A pooled one trusts three folds too much.
        data = stdtrit(self.data_freedom, risk / 2) ** 2 * self.of_data
        return np.sqrt(data + stdtrit(self.fit_freedom, risk / 2) ** 2 * self.of_fits)


@dataclass(frozen=True)
class Evidence:
    """What one model's predictions, or the difference of two models', say about a score."""

    metric: str
    scores: LeftOut
    recalls: tuple[LeftOut, LeftOut]
    """Per class, the share of right labels, and the mean probability of the right label."""
    unlearnt: float
    """From 1 for a model at chance level, to 0 for one that other training data would not move."""

    @classmethod
    def of(
        cls, predictions: Predictions, metric: str, jackknife: Jackknife, as_trained: bool = False
    ) -> Evidence:
        scores = jackknife.leave_out(predictions, metric)
        mcc = scores if metric == "mcc" else jackknife.leave_out(predictions, "mcc")
        cascades = effective_count(np.bincount(predictions.cascade, jackknife.weights))
        strength = float(cascades * max(float(mcc.value), 0) ** 2)
        hard, soft = (jackknife.leave_out(predictions, kind) for kind in ("recall", "soft recall"))
        return cls(
            metric, scores, (hard, soft), 0 if as_trained else 1 / (1 + strength / _HALF_LEARNT)
        )

    def __sub__(self, other: Evidence) -> Evidence:
        # A model counts as much as its score varies, so a constant baseline counts for nothing.
        weights = [variance_of_one(each.scores.by_unit) + _ROUNDING_ERROR for each in (self, other)]
        return Evidence(
            self.metric,
            self.scores - other.scores,
            (self.recalls[0] - other.recalls[0], self.recalls[1] - other.recalls[1]),
            float(np.average([self.unlearnt, other.unlearnt], weights=weights)),
        )

    def uncertainty(self, unit_sizes: np.ndarray) -> Uncertainty:
        by_unit, by_fit = self.scores.by_unit, self.scores.by_fit
        repeats, fits = len(by_fit), by_fit.shape[1] - 1
        of_mean, of_one = variance_of_mean(by_unit), variance_of_one(by_unit)
        # Each cascade also trains the other folds' predictors, which the jackknife cannot see.
        # For a model that fits mostly noise, that doubles the variance.
        of_data = of_mean + self.unlearnt * of_one
        freedom = max(fit_freedom(fits, repeats), 1)
        if fits > 1:
            of_fits = self._share_due_to_fits() * variance_of_one(by_fit) / repeats
        else:
            # On a single split only the repeats show how fits differ.
            between = np.nansum((by_unit[:, -1] - self.scores.value) ** 2, axis=0) / repeats
            already_counted = of_one - of_mean
            of_fits = np.maximum(between - already_counted, 0) / freedom
        widening = _AUC_WIDENING if self.metric == "auc" else 1
        data_freedom = np.fmax(effective_count(unit_sizes) - 1, 1)
        return Uncertainty(widening * of_data, data_freedom, widening * of_fits, freedom)

    def _share_due_to_fits(self) -> float:
        """How much of the spread between folds is more than their test cascades explain.

        A few folds' scores cannot settle that, so it is judged on two figures per class.
        """
        between = np.concatenate([variance_of_one(each.by_fit) for each in self.recalls])
        expected = np.concatenate([variance_of_one(each.by_unit) for each in self.recalls])
        varies = expected > _ROUNDING_ERROR
        excess = np.mean(between[varies] / expected[varies]) if varies.any() else 1
        return float(1 - 1 / max(excess, 1))


def fit_freedom(folds: int, repeats: int) -> int:
    """The degrees of freedom of the variance between fits."""
    return repeats * (folds - 1) if folds > 1 else repeats - 1


def effective_count(sizes: np.ndarray) -> Floats:
    """How many equal parts would be worth as much as parts of these sizes (Kish)."""
    return ratio(sizes.sum(axis=0) ** 2, (sizes**2).sum(axis=0))
