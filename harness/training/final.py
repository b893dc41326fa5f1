"""The one fit of `submit` and `train`, by the code that fits each fold of `evaluate`."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..data.cascade import Integers
from ..errors import HarnessError, InputError
from ..running.backend import Bulk
from ..spec import Spec
from ..splits.experiment import Experiment
from ..splits.folds import Fold
from ..splits.known import Accounts
from ..splits.splitters import Division
from .featurizing import Features, guarded_features
from .fitting import plan_fit, rule_of, start_fit
from .forecast import find_evidence
from .jobs import Outcome
from .prediction import Labeller, inputs_of, marks_of
from .recording import whole_spec
from .runner import ModelRunner, Runner


class FinalFit:
    """On all labelled cascades, or on the training part of fold `number`, counted from 1."""

    def __init__(self, runner: Runner, plugin: Any, spec: Spec, number: int | None = None) -> None:
        self.experiment = experiment = Experiment(spec)
        (configured,) = runner.configure([plugin], spec)
        self.spec, self.run = (
            whole_spec(experiment, configured.spec),
            ModelRunner(runner, configured.model),
        )
        if number is None and experiment.spec.split == "given":
            # A published test part must not be trained on unasked.
            if len(experiment.folds) > 1:
                raise InputError("the given split has several folds; harness train takes --fold N")
            number = 1
        if number is not None and not 1 <= number <= len(experiment.folds):
            raise InputError(f"--fold must be from 1 to {len(experiment.folds)}, not {number}")
        self.fold: Fold = self._whole() if number is None else experiment.folds[number - 1]
        self.cascades = experiment.dataset.cascades if number is None else experiment.cascades

    def _whole(self) -> Fold:
        rows = np.arange(len(self.experiment.ids))
        return self.experiment.plan("the final fit", Division(rows, rows[:0]))

    @cached_property
    def features(self) -> Features:
        return guarded_features(self.run, self.experiment.ids, self.cascades)

    def fit(
        self,
        results: Path,
        batches: Sequence[Integers],
        more: Sequence[Bulk] = (),
        save: bool = False,
    ) -> tuple[Outcome, Labeller]:
        """Predicts `batches` of rows, which go on into `more` features."""
        run, experiment = self.run, self.experiment
        # A cluster's other cores may be busy with other people's work.
        is_spare = run.runner.trainers is run.runner.local and run.runner.local.capacity > 1
        fit = plan_fit(
            experiment.task, self.fold, batches, save=save, probe=True, has_spare_core=is_spare
        )
        advance = run.runner.bars.add(run.name, 0, 1)
        started = start_fit(run, fit, *self.features.packed, *more)
        # What does not need the outcome is done meanwhile.
        trained_on = [self.cascades[row] for row in self.fold.labelled]
        accounts = Accounts(self.cascades).of(self.fold.labelled)
        marks = np.unique(marks_of(trained_on))
        _ = experiment.dataset.fingerprint
        try:
            outcome = run.finish(started)
        except HarnessError as error:
            raise type(error)(f"{run.name}, {self.fold.name}: {error}") from None
        features = self.features if experiment.cutoff is None else None
        evidence = find_evidence(results, run, experiment, self.spec, features)
        advance()
        return outcome, Labeller(
            experiment.task.classes,
            rule_of(outcome, self.spec.decision, experiment.task, self.fold),
            accounts,
            marks,
            inputs_of(trained_on[0]),
            evidence,
        )
