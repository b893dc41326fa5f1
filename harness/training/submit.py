"""Training on all labelled data and writing a run file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.bundle import Bundle
from ..data.cascade import twin_digest
from ..data.dataset import Dataset
from ..data.loading import Data
from ..errors import InputError, some
from ..files import StrPath, require_writable
from ..mediaeval.codes import CODES, Naming, codes_of
from ..mediaeval.runfile import PROVENANCE_FORMAT, PROVENANCE_VERSION
from ..mediaeval.tasks import is_wico
from ..mediaeval.writing import free_path, write_run
from ..running.libraries import versions
from ..spec import TAKEN_BY, Spec, takes
from ..splits.groups import count_twins
from ..splits.labelling import load_like
from ..splits.unseen import Unseen
from . import jobs
from .decision import Rule
from .featurizing import naming_cascades
from .final import FinalFit
from .fitting import batches_of
from .prediction import Prediction
from .recording import data_record, model_record, now
from .runner import Runner

SETTINGS = TAKEN_BY["submit"]


@dataclass(frozen=True, eq=False, repr=False)
class Submission(Prediction):
    path: Path
    duplicates: int
    """Test cascades with the same accounts at the same times as a labelled one."""


@takes(SETTINGS)
def submit(
    plugin: Any,
    data: Data = None,
    *,
    team: str = "team",
    run: int | None = None,
    overwrite: bool = False,
    scheduler: str | None = None,
    resume: bool = False,
    debug: bool = False,
    out: StrPath = "submissions",
    results: StrPath = "results",
    progress: bool = False,
    **settings: Any,
) -> Submission:
    """Predict the test part of `data`, or of `test`, and write it under a free run number."""
    spec, folder = Spec.of(settings, SETTINGS, data=data), Path(out)
    if overwrite and run is None:
        raise InputError("--overwrite needs --run, to say which run to replace")
    with Runner(None, scheduler, resume, debug, progress) as runner:
        final = FinalFit(runner, plugin, replace(spec, test=None))
        dataset = final.experiment.dataset
        unseen, simulated = _test_part(dataset, spec)
        naming = Naming(team, spec.task, is_wico(dataset) and not spec.classes)
        require_writable(folder)
        free_path(folder, naming, run, overwrite)
        prediction, rule, chosen = _predict(final, unseen, Path(results), simulated)
    answers = prediction.predictions
    if naming.coded:
        answers = {key: CODES[spec.task][name] for key, name in answers.items()}
    provenance = {
        "format": PROVENANCE_FORMAT,
        "version": PROVENANCE_VERSION,
        "created": now(),
        "spec": replace(final.spec, test=spec.test).shared().values(),
        "model": model_record(final.run).model_dump(),
        "data": data_record(dataset).model_dump() | {"simulated": simulated},
        "versions": versions(final.run.usage.libraries.items()),
        "task": spec.task,
        "chosen": chosen,
        "weights": rule.weights.tolist(),
        "offsets": rule.offsets.tolist(),
        "classes": prediction.classes,
        "codes": codes_of(dataset, spec.task) if naming.coded else prediction.classes,
        "ids": unseen.ids,
        "probabilities": prediction.probabilities.tolist(),
    }
    path = write_run(folder, naming, run, overwrite, answers, provenance)
    return Submission(**vars(prediction), path=path, duplicates=count_twins(dataset, unseen.whole))


def _predict(
    final: FinalFit, unseen: Unseen, results: Path, simulated: bool
) -> tuple[Prediction, Rule, dict[str, str]]:
    run, batches, alone = final.run, batches_of(unseen.cascades), final.features.alone
    with naming_cascades(run.name, unseen.ids, unseen.cascades):
        parts = (Bundle(unseen.cascades[row] for row in rows) for rows in batches)
        started = [run.start(jobs.featurize, part, alone, ()) for part in parts]
        features = [run.runner.for_trainers(run.finish(each)[0]) for each in started]
        del started  # These hold a second copy.
    # The new cascades' rows follow the labelled ones, batch after batch.
    rows = len(final.cascades) + np.arange(len(unseen.ids))
    ends = np.cumsum([len(batch) for batch in batches])
    outcome, labeller = final.fit(results, np.split(rows, ends[:-1]), features)
    prediction = labeller.label(unseen, batches, outcome.probabilities, simulated)
    return prediction, labeller.rule, outcome.chosen


def _test_part(dataset: Dataset, spec: Spec) -> tuple[Unseen, bool]:
    """The cascades to predict, and whether any data is simulated."""
    if spec.test is None:
        if not dataset.test_ids:
            raise InputError(f"{dataset.name} has no unlabelled cascades; name some with --test")
        return Unseen.unlabelled(dataset), dataset.simulated
    holder = load_like(spec.test, spec)
    unseen = Unseen.of(holder)
    if not holder.test_ids:
        trained_on = set(zip(dataset.ids, map(twin_digest, dataset.cascades), strict=True))
        if both := trained_on & set(
            zip(unseen.ids, map(twin_digest, unseen.cascades), strict=True)
        ):
            raise InputError(
                f"{holder.name} holds training cascades, so its score would mean nothing: "
                + some(sorted(key for key, _ in both))
            )
    return unseen, dataset.simulated or holder.simulated
