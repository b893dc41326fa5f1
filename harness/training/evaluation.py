"""One model on one experiment's folds, picking up whatever it may from earlier commands."""

import secrets
import time
from collections.abc import Callable
from concurrent.futures import as_completed
from pathlib import Path

from ..errors import HarnessError
from ..notices import tell
from ..results.schema import Result
from ..results.storage import SUFFIX, read_result, result_prefix, write_result
from ..running import cache
from ..splits.experiment import Experiment
from ..splits.folds import Fold
from .configure import Configured
from .featurizing import Features, guarded_features
from .fitting import plan_fit, start_fit
from .fold_guards import Checkpoints, FreshFit, claims_to_be_stateless
from .jobs import Outcome
from .recording import record, whole_spec
from .runner import ModelRunner, Runner


class Evaluation:
    def __init__(
        self,
        runner: Runner,
        experiment: Experiment,
        configured: Configured,
        folder: Path | None,
        title: str = "",
        labels: dict[str, str] | None = None,
    ) -> None:
        _ = experiment.folds  # A mistake in the split shows before any work starts.
        self.experiment, self.spec = experiment, whole_spec(experiment, configured.spec)
        self.run = ModelRunner(runner, configured.model)
        self.title, self._labels = title or self.run.name, labels or {}
        self._folder = None if runner.debug else folder
        self._key = cache.digest(experiment.key, configured.model.key())
        identity = cache.digest(
            self._key, self.spec.repeats, self.spec.decision, runner.environment
        )
        self._prefix = f"{result_prefix(self.run.name, self.spec.task)}{identity[:12]}-"
        # Folds are filed under their attempt, so that resuming never mixes in an older one's.
        self._attempt: str | None = self.run.recall("attempts", self._key)
        self.outcomes: dict[str, Outcome] = {}
        self.reused_folds = 0

    def stored(self) -> Result | None:
        """An earlier command's result, if it may stand for this evaluation."""
        # A result may be older than the attempt that is to be resumed.
        is_trusted = self.run.may_reuse and (self.run.self_contained or not self._attempt)
        if not self._folder or not is_trusted or not self._folder.is_dir():
            return None
        paths = (path for path in self._folder.iterdir() if path.name.startswith(self._prefix))
        found = {path: read_result(path) for path in paths if path.name.endswith(SUFFIX)}
        current = [path for path, each in found.items() if self.run.is_current(each.model.code)]
        if not current:
            return None
        path = max(current, key=lambda path: found[path].created)
        tell(f"{self.title}: reused its result of {found[path].created}.")
        result = found[path].model_copy(update={"spec": self.spec, "labels": self._labels})
        if self._labels not in ({}, found[path].labels):
            write_result(path, result)  # A study has renamed it.
        return result

    def finish(self, on_fold: Callable[[], None] | None = None) -> Result:
        """Calls `on_fold` for each that it trains, or else shows a bar of its own."""
        experiment = self.experiment
        if self._attempt:
            self._recall_folds()
        else:
            self._start_over()
        # Now, since it sorts all accounts in memory that warm workers would hold after their fits.
        _ = experiment.audit
        if unfinished := [fold for fold in experiment.folds if fold.name not in self.outcomes]:
            features = guarded_features(self.run, experiment.ids, experiment.cascades)
            done, total = len(self.outcomes), len(experiment.folds)
            advance = on_fold or self.run.runner.bars.add(self.title, done, total)
            self._train(unfinished, features, advance)
        outcomes = [self.outcomes[fold.name] for fold in experiment.folds]
        result = record(experiment, self.spec, self.run, outcomes)
        result = result.model_copy(update={"labels": self._labels})
        if self._folder:
            # Other predictions under the same settings are another result, not a replacement.
            content = cache.digest(*(outcome.probabilities.tobytes() for outcome in outcomes))
            write_result(self._folder / f"{self._prefix}{content[:6]}{SUFFIX}", result)
        return result

    def _fold_key(self, fold: Fold) -> str:
        return cache.digest(self._attempt, fold.seed, fold.test.tobytes())

    def _recall_folds(self) -> None:
        for fold in self.experiment.folds:
            if outcome := self.run.recall("folds", self._fold_key(fold)):
                self.outcomes[fold.name] = outcome
        self.reused_folds = len(self.outcomes)
        if self.outcomes:
            tell(
                f"{self.title}: reused {len(self.outcomes)} of {len(self.experiment.folds)} folds."
            )

    def _train(self, folds: list[Fold], features: Features, advance: Callable[[], None]) -> None:
        if not claims_to_be_stateless(self.run):
            return self._train_each(folds, features, advance, fresh=False)
        if len(folds) <= 2:
            return self._train_each(folds, features, advance, fresh=True)
        proof = FreshFit(self.run, self.experiment.task, folds[-1], features)
        self._train_each(folds, features, advance, fresh=False)
        if not proof.agrees_with(self.outcomes[proof.fold.name]):
            tell(
                f"{self.title} declares STATELESS, but predicts differently in a fresh process. "
                "Every fold is trained again in one."
            )
            self._start_over()
            self._train_each(self.experiment.folds, features, lambda: None, fresh=True)

    def _start_over(self) -> None:
        """Leaves no earlier fold to be reused."""
        self.outcomes.clear()
        self._attempt, self.reused_folds = secrets.token_hex(), 0
        self.run.store("attempts", self._key, self._attempt)

    def _train_each(
        self, folds: list[Fold], features: Features, advance: Callable[[], None], fresh: bool
    ) -> None:
        """Keeps every fold that finishes, and then raises the first failure, if any."""
        task, began = self.experiment.task, time.time()
        failures: dict[int, HarnessError] = {}
        checkpoints, started = Checkpoints(self.run, self.outcomes.values()), {}
        for number, fold in enumerate(folds):
            is_first = fold is self.experiment.folds[0]
            fit = plan_fit(task, fold, [fold.test], probe=is_first, first_fit_began=began)
            started[start_fit(self.run, fit, *features.packed, fresh=fresh)] = number
        for future in as_completed(started):
            fold = folds[started[future]]
            if failures and future.cancelled():
                continue
            try:
                outcome = self.run.finish(future)
                checkpoints.require_own(outcome)
                self.outcomes[fold.name] = outcome
            except HarnessError as error:
                failures[started[future]] = type(error)(f"{self.title}, {fold.name}: {error}")
                for other in started:
                    other.cancel()
            else:
                self.run.store("folds", self._fold_key(fold), outcome)
                advance()
        if checkpoints.were_shared:
            # Any of the finished folds may have read another's.
            self._start_over()
        if failures:
            raise failures[min(failures)]
