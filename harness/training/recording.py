"""Scoring the finished folds of a model, and recording how they came about."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from ..data.dataset import Dataset
from ..metrics import scores
from ..metrics.confusion import confusions
from ..metrics.intervals import auc_interval, mcc_interval
from ..plugin.params import typed
from ..results.schema import DataRecord, FoldRecord, ModelRecord, ProtocolRecord, Repeat, Result
from ..running.versions import versions
from ..splits.experiment import Experiment
from ..splits.folds import Fold
from .configure import Configured
from .jobs import Outcome


def data_record(dataset: Dataset) -> DataRecord:
    return DataRecord.model_validate(dataset, from_attributes=True)


def model_record(model: Configured, inner_folds: int, decision: str) -> ModelRecord:
    plugin = model.learner.plugin
    return ModelRecord(
        name=plugin.name,
        spec=plugin.spec,
        digest=plugin.digest,
        params=model.learner.describe(),
        given=typed(model.params),
        grid=typed(model.grid),
        inner_folds=inner_folds,
        decision=decision,
    )


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def record(experiment: Experiment, model: ModelRecord, outcomes: Mapping[str, Outcome]) -> Result:
    task, dataset, groups = experiment.task, experiment.dataset, experiment.groups
    repeats = [
        _repeat(experiment, folds, known.tolist(), outcomes, model.decision)
        for folds, known in zip(experiment.repeats, experiment.known_accounts, strict=True)
    ]
    labels = task.labels
    predicted = [np.array(repeat.predicted) for repeat in repeats]
    probabilities = [np.array(repeat.probabilities) for repeat in repeats]
    matrices = [confusions(labels, each, groups * 0, len(task.classes))[0] for each in predicted]
    return Result(
        created=now(),
        model=model,
        data=data_record(dataset),
        protocol=ProtocolRecord(**vars(experiment.protocol)),
        versions=versions(),
        mcc=float(np.mean([scores.mcc(labels, each) for each in predicted])),
        mcc_interval=mcc_interval(labels, predicted, groups),
        auc=float(np.array([scores.auc(labels, each) for each in probabilities]).mean()),
        auc_interval=auc_interval(labels, probabilities, groups),
        accuracy=float(np.mean([scores.accuracy(labels, each) for each in predicted])),
        classes=list(task.classes),
        confusion=np.sum(matrices, axis=0).tolist(),
        audit=experiment.audit,
        ids=list(dataset.ids),
        labels=labels.tolist(),
        sizes=[cascade.size for cascade in dataset.cascades],
        groups=groups.tolist(),
        repeats=repeats,
    )


def _repeat(
    experiment: Experiment,
    folds: Sequence[Fold],
    known_accounts: list[int],
    outcomes: Mapping[str, Outcome],
    decision: str,
) -> Repeat:
    task = experiment.task
    fold_of, predicted = np.empty((2, len(task.labels)), np.int64)
    probabilities = np.empty((len(task.labels), len(task.classes)))
    records = []
    for number, fold in enumerate(folds):
        outcome, truth = outcomes[fold.name], task.labels[fold.test]
        rule = outcome.rule(decision, task, fold)
        decided = rule.decide(outcome.probabilities)
        fold_of[fold.test], predicted[fold.test] = number, decided
        probabilities[fold.test] = outcome.probabilities
        records.append(
            FoldRecord(
                seed=fold.seed,
                mcc=scores.mcc(truth, decided),
                auc=scores.auc(truth, outcome.probabilities),
                accuracy=scores.accuracy(truth, decided),
                chosen=typed(outcome.chosen),
                weights=rule.weights.tolist(),
                offsets=rule.offsets.tolist(),
                curves={name: list(points) for name, points in outcome.curves.items()},
                seconds=outcome.seconds,
            )
        )
    return Repeat(
        fold_of=fold_of.tolist(),
        probabilities=probabilities.tolist(),
        predicted=predicted.tolist(),
        known_accounts=known_accounts,
        folds=records,
    )
