"""What the checks work with: a model, a small dataset, and the jobs that `evaluate` runs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..data.cascade import Cascade, Floats, Integers
from ..data.simulator import simulate
from ..errors import PluginError
from ..mediaeval.tasks import Task
from ..running.local import Pool
from ..spec import Spec
from ..splits.assignment import subsample
from ..splits.experiment import Experiment
from ..splits.folds import Fold
from ..splits.labelling import load_like
from . import jobs
from .featurizing import Features, guarded_features
from .fitting import plan_fit, start_fit
from .runner import ModelRunner

_SIMULATED = 180
_MOST_CASCADES = 240
SINGLES = 8


def small_experiment(spec: Spec) -> Experiment:
    dataset = load_like(simulate(_SIMULATED, seed=1) if spec.data is None else spec.data, spec)
    if len(dataset.ids) > _MOST_CASCADES:
        rows = subsample(dataset.labels, _MOST_CASCADES / len(dataset.ids), seed=0)
        dataset = dataset.subset(dataset.ids[row] for row in rows)
    folds = int(np.clip(np.bincount(dataset.labels, minlength=1).min(), 2, 3))
    return Experiment(replace(spec, split="stratified", folds=folds), dataset)


class Bench:
    def __init__(self, run: ModelRunner, experiment: Experiment) -> None:
        self.run, self.experiment = run, experiment
        self.task, self.cascades = experiment.task, experiment.cascades
        self.fold = experiment.folds[0]
        self.refusal: PluginError | None = None
        """Why `evaluate` would refuse these features."""

    @cached_property
    def features(self) -> Features:
        try:
            return guarded_features(self.run, self.experiment.ids, self.cascades)
        except PluginError as error:
            # The other checks may still have something to say.
            self.refusal = error
            return Features([self.featurize(self.cascades, alone=False)], alone=False)

    def featurize(self, cascades: Sequence[Cascade], alone: bool) -> bytes:
        return bytes(self.run.finish(self.run.start(jobs.featurize, cascades, alone, ()))[0])

    def fit(
        self,
        *features: bytes,
        task: Task | None = None,
        fold: Fold | None = None,
        batches: Sequence[Integers] = (),
        save: bool = False,
    ) -> jobs.Outcome:
        """The first fold, with whatever is given here in place of the usual."""
        fold = fold or self.fold
        fit = plan_fit(task or self.task, fold, batches or [fold.test], save=save)
        started = start_fit(self.run, fit, *features or self.features.packed)
        outcome: jobs.Outcome = self.run.finish(started)
        return outcome

    @cached_property
    def debut(self) -> tuple[Floats, list[str]]:
        """See `jobs.debut`. A stateless plugin's later fits share this process and its imports."""
        fit, features = plan_fit(self.task, self.fold, [self.fold.test]), self.features.packed
        pool = self.run.runner.local
        assert isinstance(pool, Pool)
        pool.close_idle()
        started = self.run.start(jobs.debut, self.cascades, fit, bulk=features)
        probabilities, reads = self.run.finish(started)
        return probabilities, reads

    @cached_property
    def _first(self) -> list[Floats]:
        test = self.fold.test
        outcome = self.fit(batches=[test, test[::-1], *test[:SINGLES, None]])
        return np.split(outcome.probabilities, [len(test), 2 * len(test)])

    @property
    def expected(self) -> Floats:
        """The probabilities of the first fit, which later ones are compared with."""
        return self._first[0]

    @property
    def backwards(self) -> Floats:
        return self._first[1][::-1]

    @property
    def one_at_a_time(self) -> Floats:
        return self._first[2]
