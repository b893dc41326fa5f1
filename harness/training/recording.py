"""Scoring the finished folds of a model, and recording how they came about."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..files import shareable
from ..metrics import METRICS, Predictions, estimate, score
from ..results.schema import (
    Cascades,
    DataRecord,
    FoldRecord,
    ModelRecord,
    Result,
    Rows,
    SplitRecord,
    predictions_of,
)
from ..running.libraries import versions
from ..spec import MODEL, Spec
from ..splits.experiment import Experiment
from ..splits.folds import Fold
from .decision import Rule
from .fitting import rule_of
from .jobs import Outcome
from .runner import ModelRunner


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def whole_spec(experiment: Experiment, configured: Spec) -> Spec:
    return replace(experiment.spec, **configured.values(MODEL)).plain()


def data_record(dataset: Dataset) -> DataRecord:
    return DataRecord(
        name=shareable(dataset.name),
        fingerprint=dataset.fingerprint,
        bare_fingerprint=dataset.with_features(()).fingerprint,
        simulated=dataset.simulated,
    )


def model_record(run: ModelRunner) -> ModelRecord:
    return ModelRecord(
        name=run.name,
        params=dict(Spec(params=run.model.describe()).shared().params),
        from_object=any(each.origin.pickled for each in run.plugins),
        digest=run.model.key(),
        code=run.later_code(),
        environment=run.runner.environment,
    )


def record(
    experiment: Experiment, spec: Spec, run: ModelRunner, outcomes: Sequence[Outcome]
) -> Result:
    """`outcomes` are those of `experiment.folds`."""
    task, folds = experiment.task, experiment.folds
    pairs = list(zip(outcomes, folds, strict=True))
    rules = [rule_of(outcome, spec.decision, task, fold) for outcome, fold in pairs]
    cascades = Cascades(
        ids=list(experiment.ids),
        labels=task.labels.tolist(),
        sizes=[cascade.size for cascade in experiment.cascades],
        groups=experiment.metadata.groups.tolist(),
    )
    rows = _rows(experiment, outcomes, rules)
    predictions = predictions_of(cascades, rows, [fold.repeat for fold in folds])
    return Result(
        created=now(),
        spec=spec,
        model=model_record(run),
        data=data_record(experiment.dataset),
        test_data=data_record(experiment.test) if experiment.test else None,
        split=SplitRecord(
            description=experiment.description,
            notes=experiment.notes,
            given=experiment.given_digest,
            protocol=experiment.protocol,
        ),
        versions=versions(run.usage.libraries.items()),
        scores={name: found for name in METRICS if (found := estimate(predictions, name))},
        classes=list(task.classes),
        audit=experiment.audit,
        cascades=cascades,
        folds=[
            _fold_record(fold, outcome, rule, predictions.take(predictions.fold == number))
            for number, ((outcome, fold), rule) in enumerate(zip(pairs, rules, strict=True))
        ],
        rows=rows,
    )


def _rows(experiment: Experiment, outcomes: Sequence[Outcome], rules: Sequence[Rule]) -> Rows:
    folds = experiment.folds
    parts: dict[str, list[Any]] = {
        "cascade": [fold.test for fold in folds],
        "fold": [np.full(len(fold.test), number) for number, fold in enumerate(folds)],
        "predicted": [r.decide(o.probabilities) for r, o in zip(rules, outcomes, strict=True)],
        "probabilities": [outcome.probabilities for outcome in outcomes],
        "known_accounts": [experiment.accounts.known(fold.labelled, fold.test) for fold in folds],
    }
    columns = {name: np.concatenate(each) for name, each in parts.items()}
    repeat = np.array([fold.repeat for fold in folds])[columns["fold"]]
    order = np.lexsort((columns["cascade"], repeat))
    return Rows(**{name: column[order].tolist() for name, column in columns.items()})


def _fold_record(fold: Fold, outcome: Outcome, rule: Rule, own: Predictions) -> FoldRecord:
    has_every_class = len(np.unique(own.labels)) == own.classes
    return FoldRecord(
        repeat=fold.repeat,
        seed=fold.seed,
        train=len(fold.train),
        validation=len(fold.validation),
        mcc=score(own, "mcc") or 0,
        auc=score(own, "auc") if has_every_class else None,
        accuracy=score(own, "accuracy") or 0,
        chosen=outcome.chosen,
        weights=rule.weights.tolist(),
        offsets=rule.offsets.tolist(),
        curves={name: list(points) for name, points in outcome.curves.items()},
        seconds=outcome.seconds,
    )
