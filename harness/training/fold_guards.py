"""Two ways in which one fold could learn from another's test labels: by a process, or a file."""

from collections.abc import Iterable

import numpy as np

from ..errors import PluginError
from ..files import shareable
from ..mediaeval.tasks import Task
from ..splits.folds import Fold
from .featurizing import Features
from .file_leaks import FitFiles
from .fitting import plan_fit, start_fit
from .jobs import Outcome
from .runner import ModelRunner

_SAME_PROBABILITY = 1e-4


def claims_to_be_stateless(run: ModelRunner) -> bool:
    """Whether its fits would share a process on the plugin's word alone."""
    plugin = run.model.plugin
    return plugin.stateless and not plugin.origin.is_bundled and not run.runner.debug


class FreshFit:
    """A fold trained in a new process too, to put a claim of `STATELESS` to the test."""

    def __init__(self, run: ModelRunner, task: Task, fold: Fold, features: Features) -> None:
        self._run, self.fold = run, fold
        fit = plan_fit(task, fold, [fold.test])
        self._started = start_fit(run, fit, *features.packed, fresh=True)

    def agrees_with(self, shared: Outcome) -> bool:
        fresh = self._run.finish(self._started).probabilities
        return bool(np.allclose(shared.probabilities, fresh, atol=_SAME_PROBABILITY))


class Checkpoints:
    """One after another, fits may reuse a file's name. Side by side, they would swap files."""

    def __init__(self, run: ModelRunner, finished: Iterable[Outcome]) -> None:
        self._side_by_side = run.runner.trainers.capacity > 1
        self._finished = [outcome.files for outcome in finished]
        self.were_shared = False

    def require_own(self, outcome: Outcome) -> None:
        if self._side_by_side:
            for other in self._finished:
                self._require_apart(outcome.files, other)
                self._require_apart(other, outcome.files)
        self._finished.append(outcome.files)

    def _require_apart(self, reader: FitFiles, writer: FitFiles) -> None:
        # A file that it restored may be one that it wrote unseen.
        if shared := reader.restored.keys() & writer.written.union(writer.restored):
            self.were_shared = True
            path = min(shared)
            raise PluginError(
                f"fits that run side by side write and read the same {shareable(path)}, so one "
                f"could learn from another's test cascades. {reader.restored[path]}. If each fit "
                "replaces the file before reading it, --jobs 1 without --scheduler also works."
            )
