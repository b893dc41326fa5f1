"""Choosing among parameter values inside a fold, from training-side data alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Floats, Integers
from ..plugin.examples import Examples
from ..splits.assignment import derive_seed
from ..typed import typed
from .model import AnyModel, Search
from .state import Fitted, Learner, Saved, as_plain

RACED_CURVE = "validation_loss"
_FAIR_START = 8
"""Epochs that every candidate gets."""


def is_behind(losses: Sequence[float], pace: Sequence[float]) -> bool:
    """Whether a candidate has done no better than the leader had after as many epochs."""
    epochs = len(losses)
    return bool(pace) and epochs >= _FAIR_START and min(losses) >= min(pace[:epochs])


class SearchLearner:
    """The candidate with the lowest log loss wins: MCC is too coarse on a few dozen cascades."""

    def __init__(self, search: Search, make_child: Callable[[AnyModel], Learner]) -> None:
        self.name, self._search = search.plugin.name, search
        self._candidates = [make_child(candidate) for candidate in search.candidates]

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]:
        """Each item holds one per candidate; candidates with equal features share theirs."""
        keys = [model.key(features_only=True) for model in self._search.candidates]
        shared = {
            key: self._candidates[keys.index(key)].featurize(cascades)
            for key in dict.fromkeys(keys)
        }
        return list(zip(*(shared[key] for key in keys), strict=True))

    def fit(
        self,
        train: Examples,
        validation: Examples,
        classes: Sequence[str],
        seed: int,
        pace: Sequence[float] = (),
    ) -> Fitted:
        """Its candidates race only each other, so it has no use for `pace`."""
        count = self._search.inner_folds
        folds = train.folds(count, derive_seed(seed, 0), every_class=True) if count else []
        inner = [(train.take(rest), train.take(held)) for rest, held in folds]
        trials = inner or [(train, validation)]
        truth = np.concatenate([held.labels for _, held in trials])
        best: tuple[float, int, Fitted] | None = None
        to_beat: Sequence[float] = ()
        for index, candidate in enumerate(self._candidates):
            predictions = []
            for part, held in trials:
                fitted = candidate.fit(
                    part.part(index), validation.part(index), classes, seed, to_beat
                )
                predictions.append(candidate.predict(fitted, held.part(index).items))
            loss = _log_loss(truth, np.concatenate(predictions))
            if best is None or loss < best[0]:
                best = loss, index, fitted
                to_beat = fitted.curves.get(RACED_CURVE, ()) if self._search.races else ()
        assert best
        _, index, fitted = best
        if inner:
            winner = self._candidates[index]
            fitted = winner.fit(train.part(index), validation.part(index), classes, seed)
        chosen = typed(self._search.choices[index]) | fitted.chosen
        return Fitted(self, (index, fitted), fitted.classes, fitted.seed, fitted.curves, chosen)

    def predict(self, state: Fitted | Saved, items: Sequence[Any]) -> Floats:
        index, winner = state.state if isinstance(state, Fitted) else state.data
        return self._candidates[index].predict(winner, [item[index] for item in items])

    def save(self, fitted: Fitted) -> Saved:
        return Saved(as_plain(fitted.state), fitted.classes, fitted.seed)


def _log_loss(labels: Integers, probabilities: Floats) -> float:
    of_truth = probabilities[np.arange(len(labels)), labels]
    return float(-np.log(of_truth.clip(np.finfo(float).eps)).mean())
