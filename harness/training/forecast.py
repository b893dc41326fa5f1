"""The MCC to expect on new cascades, going by a stored evaluation of exactly this model."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..data.cascade import Integers
from ..metrics import Predictions, forecast_range
from ..results.schema import Result
from ..results.storage import read_result, result_files, result_prefix
from ..spec import Spec
from ..splits.experiment import Experiment
from .featurizing import Features, guarded_features
from .fitting import plan_fit, start_fit
from .recording import model_record
from .runner import ModelRunner

_KNOWN_BINS = (1, 3, 10, 30)
"""Cascades with 0, 1 or 2, 3 to 9, ... known accounts are taken to be equally hard."""
_FEWEST_IN_A_BIN = 10
MOST_UNLIKE = 0.2


@dataclass(frozen=True)
class Expectation:
    mcc: float
    """Of the evaluation, over all that it tested."""
    low: float
    high: float
    """A 95% range for these cascades, given their number and their known accounts."""
    source: Path


@dataclass(frozen=True)
class Evidence:
    """What a forecast needs of an evaluation."""

    mcc: float
    source: str
    predictions: Predictions
    known_accounts: Integers
    sizes: Integers
    """Parallel to the predictions."""

    def expect(self, known_accounts: Integers, sizes: Integers) -> Expectation | None:
        """None if too many of the new cascades are unlike any that were tested."""
        tested_bin, new_bin = (
            np.digitize(k, _KNOWN_BINS) for k in (self.known_accounts, known_accounts)
        )
        weights, covered = np.zeros(len(tested_bin)), 0
        for each in np.unique(new_bin):
            alike, new_sizes = tested_bin == each, sizes[new_bin == each]
            if len(np.unique(self.predictions.cascade[alike])) >= _FEWEST_IN_A_BIN:
                weights[alike] = len(new_sizes) / np.count_nonzero(alike)
                smallest, largest = self.sizes[alike].min(), self.sizes[alike].max()
                covered += int(np.count_nonzero((new_sizes >= smallest) & (new_sizes <= largest)))
        if covered < (1 - MOST_UNLIKE) * len(sizes):
            return None
        # Resampling needs rows that count, and MCC needs two classes among them.
        counted = self.predictions.take(weights > 0)
        if len(np.unique(counted.labels)) < 2:
            return None
        expected = forecast_range(counted, weights[weights > 0], len(sizes))
        return Expectation(self.mcc, expected.low, expected.high, Path(self.source))


def find_evidence(
    folder: Path, run: ModelRunner, experiment: Experiment, spec: Spec, features: Features | None
) -> Evidence | None:
    """`features` are those of the experiment's cascades, if the caller has them."""
    prefix = result_prefix(run.name, spec.task)
    named = (path for path in result_files(folder) if path.name.startswith(prefix))
    matching = [
        (path, result)
        for path, result in ((path, read_result(path)) for path in named)
        if _may_be_same_model(result, run)
        and result.spec.decision == spec.decision
        and result.split.protocol == experiment.protocol
        and run.is_current(result.model.code)
    ]
    if not matching:
        return None
    is_sure = run.self_contained and all(
        (result.model.digest, result.model.environment) == (run.model.key(), run.runner.environment)
        for _, result in matching
    )
    # The most thorough or the latest: never the one with the best score.
    path, result = max(matching, key=lambda m: (is_sure and len(m[1].folds), m[1].created))
    if not is_sure and not _repeats_first_fold(result, run, experiment, features):
        return None
    sizes = np.array(result.cascades.sizes)[result.predictions.cascade]
    known = np.array(result.rows.known_accounts)
    return Evidence(result.mcc, str(path), result.predictions, known, sizes)


def _may_be_same_model(result: Result, run: ModelRunner) -> bool:
    """An object need not pickle to the same bytes twice, so its first fold has to decide."""
    now, then = model_record(run), result.model
    return now.digest == then.digest or (now.from_object and now.params == then.params)


def _repeats_first_fold(
    result: Result, run: ModelRunner, experiment: Experiment, features: Features | None
) -> bool:
    """Nobody can list what arbitrary code reads, but an unchanged model repeats its predictions."""
    spec = replace(experiment.spec, folds=result.spec.folds, seed=result.spec.seed, repeats=1)
    again = Experiment(spec, experiment.loaded)
    fold, stored = again.folds[0], result.predictions.take(result.predictions.fold == 0)
    features = features or guarded_features(run, again.ids, again.cascades)
    fit = plan_fit(again.task, fold, [fold.test])
    repeated = run.finish(start_fit(run, fit, *features.packed)).probabilities
    return np.array_equal(np.sort(fold.test), stored.cascade) and np.allclose(
        repeated[fold.test.argsort()], stored.probabilities, atol=1e-4
    )
