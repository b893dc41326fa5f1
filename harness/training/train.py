"""Training once, and predicting later."""

from pathlib import Path
from typing import Any

import numpy as np

from ..data.loading import Data
from ..errors import PluginError
from ..files import StrPath, require_writable
from ..running.code import Code, merge, package_modules
from ..running.libraries import versions
from ..spec import TAKEN_BY, Spec, takes
from . import jobs
from .blueprint import blueprint_of
from .canaries import make_canaries
from .final import FinalFit
from .model_file import require_model_file
from .prediction import Prediction, require_prediction_file
from .predictor import Predictor, load_predictor
from .recording import now
from .runner import ModelRunner, Runner

SETTINGS = TAKEN_BY["train"]
_RELOADED_TOLERANCE = 1e-4


@takes(SETTINGS)
def train(
    plugin: Any,
    data: Data = None,
    *,
    out: StrPath | None = None,
    fold: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    results: StrPath = "results",
    progress: bool = False,
    **settings: Any,
) -> Predictor:
    """Train on all labelled cascades, as `submit` does, or as `evaluate` does for one `fold`."""
    spec = Spec.of(settings, SETTINGS, data=data)
    if out is not None:
        require_model_file(Path(out))
        require_writable(Path(out).parent)
    with Runner(None, scheduler, resume, progress=progress) as runner:
        predictor = _predictor(FinalFit(runner, plugin, spec, fold), Path(results))
    if out is not None:
        predictor.save(out)
    return predictor


def _predictor(final: FinalFit, results: Path) -> Predictor:
    run, experiment, alone = final.run, final.experiment, final.features.alone
    outcome, labeller = final.fit(results, [final.fold.validation], save=True)
    assert outcome.saved
    validation = [final.cascades[row] for row in final.fold.validation]
    canaries = make_canaries([final.cascades[row] for row in final.fold.train], labeller.accounts)
    reloading = run.start(jobs.predict, outcome.saved, [validation, canaries], alone, fresh=True)
    reloaded, of_canaries = run.finish(reloading)
    if not np.allclose(reloaded, outcome.probabilities, atol=_RELOADED_TOLERANCE):
        raise PluginError(
            f"plugin {run.name} predicts differently once its state is saved and loaded; "
            "fit must return all that predict needs, and save must keep it"
        )
    return Predictor(
        spec=final.spec,
        created=now(),
        versions=versions(run.usage.libraries.items()),
        simulated=experiment.dataset.simulated,
        blueprint=blueprint_of(run.model),
        code=_uninstalled_code(run),
        state=outcome.saved,
        alone=alone,
        labeller=labeller,
        canaries=canaries,
        canary_probabilities=of_canaries,
    )


def _uninstalled_code(run: ModelRunner) -> Code:
    """What was imported, and the rest of each package, which other cascades may need."""
    code: Code = {}
    for origin in (each.origin for each in run.plugins if not each.origin.is_installed):
        merge(code, {origin.home: run.usage.code.get(origin.home, {})})
        if origin.folder and not origin.module.endswith(".py"):
            package = Path(origin.folder, origin.module.partition(".")[0])
            merge(code, {origin.home: package_modules(package)})
    return code


def predict(
    model: Predictor | StrPath,
    data: Data = None,
    *,
    out: StrPath | None = None,
    trust: bool = False,
    **options: Any,
) -> Prediction:
    """Apply a predictor, or a model file. `options` are those of `Predictor.predict`."""
    predictor = model if isinstance(model, Predictor) else load_predictor(model, trust=trust)
    if out is not None:
        require_prediction_file(Path(out))
        require_writable(Path(out).parent)
    prediction = predictor.predict(data, **options)
    if out is not None:
        prediction.write(out)
    return prediction
