"""Cross-validating plugins on identical folds."""

import pickle
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..data.loading import Data, load
from ..errors import HarnessError, InputError, PluginError, require_choice
from ..files import StrPath, require_writable
from ..results.schema import ModelRecord, Result, Results
from ..results.storage import SUFFIX, read_result, read_results, result_prefix, write_result
from ..running import cache
from ..running.backend import Backend, open_backend
from ..running.progress import progress_bar
from ..splits.experiment import Experiment
from ..splits.folds import Fold
from ..splits.groups import Groups
from .configure import configure
from .decision import DECISIONS
from .jobs import Outcome, featurize, pickled, train_folds
from .model import Learner
from .recording import model_record, record


def evaluate(
    plugins: Any,
    data: Data = None,
    *,
    task: str = "multiclass",
    split: str = "stratified",
    groups: Groups = None,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    params: Mapping[str, Any] | None = None,
    grid: Mapping[str, Sequence[Any]] | None = None,
    inner_folds: int = 0,
    decision: str = "mcc",
    prune: str | None = None,
    until: str | float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: StrPath | None = "results",
    progress: bool = False,
) -> Results:
    """Evaluate a plugin (a name, a path or an object) or a list of them; best MCC first.

    If one fails the others still finish, and the error's `results` holds them.
    """
    require_choice("decision rule", decision, DECISIONS)
    specs = plugins if isinstance(plugins, list | tuple) else [plugins]
    failures: list[HarnessError] = []
    models = configure(specs, params, grid, inner_folds, on_crash=failures.append)
    dataset = load(data, prune=prune, until=until)
    experiment = Experiment(dataset, task, split, groups, folds, repeats, seed)
    folder = None if out is None else Path(out)
    runs = [
        _Run(experiment, model.learner, model_record(model, inner_folds, decision), folder)
        for model in models
    ]
    results = [read_result(run.path) for run in runs if run.path and run.stored]
    if runs := [run for run in runs if not run.stored]:
        if folder:
            require_writable(folder)
        with open_backend(jobs, scheduler) as backend:
            # Everything that could refuse the input runs before any training.
            ready = []
            for run in runs:
                with _noting(failures, PluginError):
                    run.prepare(backend)
                    ready.append(run)
            for run in ready:
                with _noting(failures, HarnessError):
                    results.append(run.finish(backend, progress))
    if failures:
        kind = PluginError if PluginError in map(type, failures) else InputError
        error = kind("\n\n".join(map(str, failures)))
        error.results = read_results(results)
        raise error
    return read_results(results)


@contextmanager
def _noting(failures: list[HarnessError], kind: type[HarnessError]) -> Iterator[None]:
    try:
        yield
    except kind as error:
        failures.append(error)


@dataclass(eq=False)
class _Run:
    """One model's evaluation, picking up whatever earlier commands finished."""

    experiment: Experiment
    learner: Learner
    model: ModelRecord
    folder: Path | None
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    items: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        experiment, dataset = self.experiment, self.experiment.dataset
        self.key = self.learner.key()
        identity = cache.digest(
            (experiment.key, experiment.protocol.repeats, self.model.decision),
            (dataset.ids, dataset.simulated, [c.size for c in dataset.test_cascades]),
            self.key or secrets.token_hex(),
        )
        name = result_prefix(self.model.name, experiment.task.name) + identity[:12] + SUFFIX
        self.path = self.folder and self.folder / name
        self.stored = bool(self.path and self.path.exists())

    def _fold_key(self, fold: Fold) -> str:
        return cache.digest(self.experiment.key, self.key, fold.seed, fold.test.tobytes())

    def _unfinished(self) -> list[Fold]:
        return [fold for fold in self.experiment.folds if fold.name not in self.outcomes]

    def prepare(self, backend: Backend) -> None:
        for fold in self.experiment.folds:
            if self.key and (stored := cache.read("folds", self._fold_key(fold))):
                self.outcomes[fold.name] = pickle.loads(stored)
        if self._unfinished():
            backend.prepare(pickled(self.learner, self.learner))
            dataset = self.experiment.dataset
            self.items = featurize(self.learner, dataset.ids, dataset.cascades)

    def finish(self, backend: Backend, progress: bool) -> Result:
        experiment = self.experiment
        if unfinished := self._unfinished():
            done, total = len(self.outcomes), len(experiment.folds)
            with progress_bar(self.model.name, done, total, progress) as advance:

                def keep(fold: Fold, outcome: Outcome) -> None:
                    self.outcomes[fold.name] = outcome
                    if self.key:
                        cache.write("folds", self._fold_key(fold), pickle.dumps(outcome))
                    advance()

                items, self.items = self.items, []
                task, groups = experiment.task, experiment.groups
                train_folds(backend, self.learner, items, task, groups, unfinished, keep)
        result = record(experiment, self.model, self.outcomes)
        if self.path:
            write_result(self.path, result)
        return result
