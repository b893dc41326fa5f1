"""Choosing among parameter values inside a fold, from training-side data alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Floats
from ..plugin.contract import Plugin
from ..plugin.examples import Examples
from ..plugin.params import typed
from ..running import cache
from ..splits.assignment import derive_seed
from .model import Fitted, Learner


@dataclass(frozen=True, eq=False)
class Search:
    """The candidate with the lowest log loss wins: MCC is too coarse on a few dozen cascades."""

    candidates: tuple[Learner, ...]
    choices: tuple[dict[str, Any], ...]
    inner_folds: int
    """0 to judge on the validation part."""

    @property
    def plugin(self) -> Plugin:
        return self.candidates[0].plugin

    def key(self, features_only: bool = False) -> str | None:
        keys = [candidate.key(features_only) for candidate in self.candidates]
        rule = None if features_only else (self.inner_folds, list(map(typed, self.choices)))
        return None if None in keys else cache.digest(keys, rule)

    def describe(self) -> dict[str, Any]:
        tried: dict[str, list[Any]] = {}
        for candidate in self.candidates:
            for key, value in candidate.describe().items():
                if value not in tried.setdefault(key, []):
                    tried[key].append(value)
        return {key: {"grid": values} if values[1:] else values[0] for key, values in tried.items()}

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]:
        """Each item holds one per candidate; candidates with equal features share theirs."""
        shared: dict[object, list[Any]] = {}
        columns = []
        for candidate in self.candidates:
            key = candidate.key(features_only=True) or id(candidate)
            if key not in shared:
                shared[key] = candidate.featurize(cascades)
            columns.append(shared[key])
        return list(zip(*columns, strict=True))

    def fit(
        self, train: Examples, validation: Examples, classes: Sequence[str], seed: int
    ) -> Fitted:
        from sklearn.metrics import log_loss

        def fit_one(index: int, examples: Examples) -> Fitted:
            return self.candidates[index].fit(
                examples.part(index), validation.part(index), classes, seed
            )

        trials = [(train, validation)]
        if self.inner_folds:
            inner = train.folds(self.inner_folds, derive_seed(seed, 0))
            trials = [(train.take(rest), train.take(held)) for rest, held in inner]
        truth = np.concatenate([held.labels for _, held in trials])
        best: tuple[float, int, Fitted] | None = None
        for index, candidate in enumerate(self.candidates):
            predictions = []
            for part, held in trials:
                fitted = fit_one(index, part)
                predictions.append(candidate.predict(fitted, held.part(index).items))
            loss = log_loss(truth, np.concatenate(predictions), labels=range(len(classes)))
            if best is None or loss < best[0]:
                best = loss, index, fitted
        assert best
        _, index, fitted = best
        if self.inner_folds:
            fitted = fit_one(index, train)
        return replace(fitted, state=(index, fitted), chosen=self.choices[index] | fitted.chosen)

    def predict(self, state: Fitted, items: Sequence[Any]) -> Floats:
        index, fitted = state.state
        return self.candidates[int(index)].predict(fitted, [item[index] for item in items])
