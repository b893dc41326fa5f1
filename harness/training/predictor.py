"""A trained model with all that it needs. It predicts cascades, and is saved and loaded."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.bundle import Bundle
from ..data.cascade import Cascade, Floats
from ..data.dataset import Dataset
from ..data.loading import Data
from ..errors import InputError
from ..files import StrPath
from ..metrics import Predictions
from ..running.code import Code, Module
from ..spec import Spec
from ..splits.labelling import load_like
from ..splits.unseen import Unseen
from . import canaries, jobs, model_file
from .blueprint import Blueprint, model_from, plugins_in
from .decision import Rule
from .featurizing import naming_cascades
from .fitting import batches_of
from .forecast import Evidence
from .prediction import Labeller, Prediction
from .runner import ModelRunner, Runner
from .state import Saved


@dataclass(frozen=True, eq=False)
class Predictor:
    spec: Spec
    """What it was trained with. New cascades are pruned and cut in the same way."""
    created: str
    versions: dict[str, str]
    simulated: bool
    blueprint: Blueprint
    code: Code
    """The source of plugins that are not installed."""
    state: Saved
    alone: bool
    """Whether each cascade is featurized in a call of its own."""
    labeller: Labeller
    canaries: list[Cascade]
    canary_probabilities: Floats

    def __repr__(self) -> str:
        return f"Predictor({self.spec.plugin!r}, classes={self.classes})"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labeller.classes

    @property
    def needs_trust(self) -> bool:
        """Whether its file holds code or a pickle."""
        installed = (isinstance(plugin, str) for plugin in plugins_in(self.blueprint))
        return bool(self.code) or not all(installed) or _holds_pickle(self.state)

    def predict(
        self,
        data: Data = None,
        *,
        columns: Mapping[str, str] | None = None,
        dates: str | None = None,
        labelled: bool = False,
        jobs: int | None = None,
        debug: bool = False,
        progress: bool = False,
    ) -> Prediction:
        """The unlabelled cascades of `data`; the labelled ones too if asked, or if that is all."""
        with Runner(jobs, debug=debug, progress=progress) as runner, ThreadPoolExecutor(1) as aside:
            # A worker loads the plugin and its libraries while this process reads the data.
            waking = None if debug else aside.submit(self._wake, runner)
            dataset = self._load(data, columns, dates)
            unseen = Unseen.everything(dataset) if labelled else Unseen.of(dataset)
            batches = batches_of(unseen.cascades)
            run = waking.result() if waking else self._wake(runner)
            parts = [Bundle(unseen.cascades[row] for row in rows) for rows in batches]
            with naming_cascades(run.name, unseen.ids, unseen.cascades):
                probabilities = self._probabilities(run, parts)
        simulated = self.simulated or dataset.simulated
        return self.labeller.label(unseen, batches, probabilities, simulated)

    def _load(self, data: Data, columns: Mapping[str, str] | None, dates: str | None) -> Dataset:
        """A table is read as the training table was, unless it has other columns."""
        spec = replace(self.spec, columns=columns or {}, dates=dates or self.spec.dates)
        learnt = {k: v for k, v in self.spec.columns.items() if k not in ("label", "group", "part")}
        if columns or not learnt:
            return load_like(data, spec)
        try:
            return load_like(data, replace(spec, columns=learnt))
        except InputError as error:
            with suppress(InputError):
                return load_like(data, spec)
            raise error

    def _wake(self, runner: Runner) -> ModelRunner:
        """Loads the plugins, and makes sure that they still predict as they did."""
        runner.catalogue.stored = self.code
        run = ModelRunner(runner, model_from(self.blueprint, runner.catalogue))
        (found,) = run.finish(run.start(jobs.predict, self.state, [self.canaries], self.alone))
        if (gap := np.abs(found - self.canary_probabilities).max()) > canaries.TOLERANCE:
            raise InputError(
                f"plugin {run.name} no longer predicts as it did when this model was trained "
                f"(probabilities differ by up to {gap:.2g}). Its code, a library, or a file or "
                "variable that it reads has changed; restore that, or train again"
            )
        return run

    def _probabilities(self, run: ModelRunner, parts: list[Bundle]) -> Floats:
        started = [run.start(jobs.predict, self.state, [part], self.alone) for part in parts]
        advance = run.runner.bars.add(run.name, 0, len(parts)) if parts[1:] else lambda: None
        finished = []
        for future in started:
            finished += run.finish(future)
            advance()
        return np.concatenate(finished)

    def save(self, path: StrPath) -> Path:
        evidence = self.labeller.evidence
        tree: dict[str, Any] = vars(self) | {
            "spec": self.spec.shared().values(),
            "code": {h: {k: asdict(m) for k, m in each.items()} for h, each in self.code.items()},
            "labeller": asdict(self.labeller),
            "canaries": [canaries.cascade_tree(each) for each in self.canaries],
        }
        if evidence:
            tree["labeller"]["evidence"]["source"] = Path(evidence.source).name
        model_file.write_model_file(Path(path), tree)
        return Path(path)


def load_predictor(path: StrPath, *, trust: bool = False) -> Predictor:
    """Without `trust`, only a file that runs no code of its own will open."""
    file = Path(path).expanduser()
    tree = model_file.read_model_file(file, trust)
    try:
        predictor = Predictor(**tree | _rebuilt(tree))
        if predictor.needs_trust:
            model_file.require_trust(file, trust)
    except model_file.DAMAGE:
        raise model_file.damaged(file) from None
    return predictor


def _rebuilt(tree: dict[str, Any]) -> dict[str, Any]:
    labeller = tree["labeller"] | {"rule": Rule(**tree["labeller"]["rule"])}
    if evidence := labeller["evidence"]:
        predictions = Predictions(**evidence["predictions"])
        labeller["evidence"] = Evidence(**evidence | {"predictions": predictions})
    return {
        "spec": Spec(**tree["spec"]),
        "code": {h: {k: Module(**m) for k, m in each.items()} for h, each in tree["code"].items()},
        "labeller": Labeller(**labeller),
        "canaries": [canaries.cascade_from(each) for each in tree["canaries"]],
    }


def _holds_pickle(value: Any) -> bool:
    if isinstance(value, Saved):
        return _holds_pickle(value.data)
    if isinstance(value, dict | list | tuple):
        return any(map(_holds_pickle, value.values() if isinstance(value, dict) else value))
    return isinstance(value, bytes)
