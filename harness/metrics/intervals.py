"""95% intervals from a bootstrap over groups of cascades.

Every repeat is scored on the same resample, so repeats do not count as new data.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..data.cascade import Floats, Integers
from .confusion import mcc_of

RESAMPLES = 1_000
_CELLS_PER_CHUNK = 500_000

Interval = tuple[float, float]


def resample_weights(groups: Integers, cascades: int | None = None) -> Iterator[Floats]:
    """Chunks with a row per resample, saying how often each cascade was drawn.

    Given `cascades`, a new set of about that size is drawn from each resample in turn, which adds
    that set's sampling error to our own.
    """
    random = np.random.default_rng(0)
    count = int(groups.max()) + 1
    chunk = max(1, _CELLS_PER_CHUNK // len(groups))
    for start in range(0, RESAMPLES, chunk):
        rows = min(chunk, RESAMPLES - start)
        drawn = random.integers(count, size=(rows, count))
        if cascades is not None:
            again = random.integers(count, size=(rows, max(1, cascades * count // len(groups))))
            drawn = np.take_along_axis(drawn, again, axis=1)
        cells = (drawn + count * np.arange(rows)[:, None]).ravel()
        yield (
            np.bincount(cells, minlength=rows * count)
            .reshape(rows, count)[:, groups]
            .astype(np.float64)
        )


def mcc_interval(
    labels: Integers, predicted: Sequence[Integers], groups: Integers, cascades: int | None = None
) -> Interval:
    from scipy.sparse import csr_array

    classes = int(max(labels.max(), *(repeat.max() for repeat in predicted))) + 1
    rows, ones, shape = np.arange(len(labels)), np.ones(len(labels)), (len(labels), classes**2)
    cell_of = [csr_array((ones, (rows, labels * classes + each)), shape) for each in predicted]
    scores = [
        np.mean([mcc_of((weights @ c).reshape(-1, classes, classes)) for c in cell_of], axis=0)
        for weights in resample_weights(groups, cascades)
    ]
    return _middle(np.concatenate(scores))


def auc_interval(labels: Integers, probabilities: Sequence[Floats], groups: Integers) -> Interval:
    rankings = [
        Ranking(labels == label, repeat[:, label])
        for repeat in probabilities
        for label in range(repeat.shape[1])
    ]
    scores = [
        np.mean([ranking.auc(weights) for ranking in rankings], axis=0)
        for weights in resample_weights(groups)
    ]
    return _middle(np.concatenate(scores))


class Ranking:
    """One class's scores, sorted once, to give the AUC under any weights."""

    def __init__(self, positive: np.ndarray, scores: Floats) -> None:
        negatives = np.flatnonzero(~positive)
        self._negatives = negatives[scores[negatives].argsort()]
        self._positives = np.flatnonzero(positive)
        ordered, own = scores[self._negatives], scores[self._positives]
        self._below, self._up_to = ordered.searchsorted(own), ordered.searchsorted(own, "right")

    def auc(self, weights: Floats) -> Floats:
        """NaN for a resample that lacks the class."""
        running = np.zeros((len(weights), len(self._negatives) + 1))
        np.cumsum(weights[:, self._negatives], axis=1, out=running[:, 1:])
        beaten = (running[:, self._below] + running[:, self._up_to]) / 2
        own = weights[:, self._positives]
        with np.errstate(invalid="ignore"):
            return (own * beaten).sum(axis=1) / (own.sum(axis=1) * running[:, -1])


def _middle(scores: Floats) -> Interval:
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    return float(low), float(high)
