"""Training on all labelled data and writing a run file, by the code that `evaluate` uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Floats, Integers, content_digest, twin_digest
from ..data.dataset import Dataset
from ..data.loading import Data, load
from ..errors import InputError, require_choice, some
from ..files import StrPath, require_writable
from ..mediaeval.codes import CODES, Naming, codes_of
from ..mediaeval.runfile import PROVENANCE_FORMAT, PROVENANCE_VERSION
from ..mediaeval.tasks import Task, is_wico, make_task
from ..mediaeval.writing import free_path, write_run
from ..plugin.params import typed
from ..running.backend import Backend, open_backend
from ..running.progress import progress_bar
from ..running.versions import versions
from ..splits.assignment import derive_seed
from ..splits.folds import Fold, plan_fold
from ..splits.groups import Groups, count_twins, group_keys, number_groups
from .configure import configure
from .decision import DECISIONS
from .forecast import Expectation, expectation
from .jobs import Outcome, featurize, pickled, train_folds
from .model import Learner
from .recording import data_record, model_record, now


@dataclass(frozen=True)
class Submission:
    path: Path
    classes: tuple[str, ...]
    predictions: dict[str, str]
    """Each test cascade's class, by id."""
    probabilities: Floats
    """A row per entry of `predictions`."""
    duplicates: int
    """Test cascades with the same accounts at the same times as a labelled one."""
    simulated: bool
    expected: Expectation | None


def submit(
    plugin: Any,
    data: Data = None,
    *,
    test: Data = None,
    task: str = "multiclass",
    split: str = "stratified",
    groups: Groups = None,
    seed: int = 0,
    params: Mapping[str, Any] | None = None,
    grid: Mapping[str, Sequence[Any]] | None = None,
    inner_folds: int = 0,
    decision: str = "mcc",
    prune: str | None = None,
    until: str | float | None = None,
    team: str = "team",
    run: int | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
    out: StrPath = "submissions",
    results: StrPath = "results",
    progress: bool = False,
) -> Submission:
    """Predict the test part of `data`, or of `test`, and write it under a free run number."""
    require_choice("decision rule", decision, DECISIONS)
    if seed < 0:
        raise InputError(f"the seed must be at least 0, not {seed}")
    if overwrite and run is None:
        raise InputError("--overwrite needs --run, to say which run to replace")
    (model,) = configure([plugin], params, grid, inner_folds)
    learner, described = model.learner, model_record(model, inner_folds, decision)
    dataset = load(data, prune=prune, until=until)
    problem = make_task(dataset, task)
    ids, cascades, duplicates, simulated = _test_part(dataset, test)
    naming, folder = Naming(team, task, is_wico(dataset)), Path(out)
    require_writable(folder)
    free_path(folder, naming, run, overwrite)
    expected = expectation(Path(results), described, dataset, task, split, len(ids))

    group_of = number_groups(dataset, group_keys(dataset, split, groups))
    with (
        open_backend(1, scheduler) as backend,
        progress_bar(described.name, 0, 1, progress) as advance,
    ):
        fold, outcome = _final_fit(
            backend, learner, dataset, problem, group_of, ids, cascades, seed
        )
        advance()
    rule = outcome.rule(decision, problem, fold)
    names = [problem.classes[label] for label in rule.decide(outcome.probabilities)]
    answers = [CODES[task][name] for name in names] if naming.coded else names
    provenance = {
        "format": PROVENANCE_FORMAT,
        "version": PROVENANCE_VERSION,
        "created": now(),
        "model": described.model_dump(),
        "data": data_record(dataset).model_dump() | {"simulated": simulated},
        "task": task,
        "split": split,
        "seed": seed,
        "versions": versions(),
        "chosen": typed(outcome.chosen),
        "weights": rule.weights.tolist(),
        "offsets": rule.offsets.tolist(),
        "classes": problem.classes,
        "codes": codes_of(dataset, task),
        "ids": ids,
        "probabilities": outcome.probabilities.tolist(),
    }
    path = write_run(
        folder, naming, run, overwrite, dict(zip(ids, answers, strict=True)), provenance
    )
    predictions = dict(zip(ids, names, strict=True))
    return Submission(
        path,
        problem.classes,
        predictions,
        outcome.probabilities,
        duplicates,
        simulated,
        expected,
    )


def _final_fit(
    backend: Backend,
    learner: Learner,
    dataset: Dataset,
    task: Task,
    groups: Integers,
    ids: Sequence[str],
    cascades: Sequence[Cascade],
    seed: int,
) -> tuple[Fold, Outcome]:
    """One more fold, whose test rows follow the labelled ones. Predictions are in `ids` order."""
    # Test cascades reach the plugin in an order that says nothing about their ids.
    order = sorted(range(len(ids)), key=lambda row: content_digest(cascades[row]))
    labelled, test = np.split(np.arange(len(dataset.ids) + len(ids)), [len(dataset.ids)])
    fold = plan_fold("the final fit", task, groups, labelled, test, derive_seed(seed))
    backend.prepare(pickled(learner, learner))
    items = featurize(learner, dataset.ids, dataset.cascades)
    items += featurize(learner, [ids[row] for row in order], [cascades[row] for row in order])
    finished: list[Outcome] = []
    train_folds(
        backend, learner, items, task, groups, [fold], lambda _, done: finished.append(done)
    )
    by_id = np.argsort(np.array(order)[fold.test - len(labelled)])
    return fold, replace(finished[0], probabilities=finished[0].probabilities[by_id])


def _test_part(dataset: Dataset, test: Data) -> tuple[Sequence[str], Sequence[Cascade], int, bool]:
    """Ids, cascades, how many duplicate a labelled one, and whether any data is simulated."""
    holder = dataset if test is None else load(test, prune=dataset.prune, until=dataset.until)
    ids, cascades, whole = holder.test_ids, holder.test_cascades, holder.whole.test_cascades
    if not ids and test is not None:
        ids, cascades, whole = holder.ids, holder.cascades, holder.whole.cascades
        trained_on = set(zip(dataset.ids, map(twin_digest, dataset.cascades), strict=True))
        if both := trained_on & set(zip(ids, map(twin_digest, cascades), strict=True)):
            raise InputError(
                f"{holder.name} holds training cascades, so its score would mean nothing: "
                + some(sorted(key for key, _ in both))
            )
    if not ids:
        raise InputError(f"{dataset.name} has no unlabelled cascades; name some with --test")
    if (cascades[0].followers is None) != (dataset.cascades[0].followers is None):
        raise InputError(f"only one of {dataset.name} and {holder.name} has profile counts")
    return ids, cascades, count_twins(dataset, whole), dataset.simulated or holder.simulated
