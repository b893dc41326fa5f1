"""Reading every dataset, loading every plugin and planning every split, before any training."""

from dataclasses import replace
from pathlib import Path

from ..data.dataset import Dataset
from ..errors import PluginError
from ..spec import DATA, SPLIT
from ..splits.experiment import Experiment
from ..splits.labelling import load_like
from ..training.configure import Configured
from ..training.evaluation import Evaluation
from ..training.runner import Runner
from .plan import Cell, at


class Preparer:
    """Does each of these once, however many cells share it."""

    def __init__(self, runner: Runner, folder: Path) -> None:
        self._runner, self._folder = runner, folder
        self._models: dict[str, Configured | PluginError] = {}
        self._datasets: dict[str, Dataset] = {}
        self._experiments: dict[str, Experiment] = {}

    def evaluation(self, cell: Cell) -> Evaluation | PluginError:
        """A plugin that crashes as it loads fails its cells. Any mistake in the file is raised."""
        model, experiment = self.model(cell), self._experiment(cell)
        if isinstance(model, PluginError):
            return model
        configured = replace(model, spec=replace(model.spec, decision=cell.spec.decision))
        labels = {"model": cell.model, "dataset": cell.dataset}
        return Evaluation(self._runner, experiment, configured, self._folder, cell.name, labels)

    def model(self, cell: Cell) -> Configured | PluginError:
        if cell.model not in self._models:
            with at(f"models.{cell.model}"):
                try:
                    (self._models[cell.model],) = self._runner.configure(
                        [cell.spec.plugin], cell.spec
                    )
                except PluginError as error:
                    self._models[cell.model] = error
        return self._models[cell.model]

    def _experiment(self, cell: Cell) -> Experiment:
        spec = cell.spec
        if (key := repr(spec.values(DATA, SPLIT))) not in self._experiments:
            place = f"datasets.{cell.dataset}"
            place += f" with models.{cell.model}" if spec.features else ""
            with at(place + (f" at {cell.step}" if cell.step else "")):
                uncut = replace(spec, until=None, first=None)
                if (reading := repr(uncut.values(DATA))) not in self._datasets:
                    self._datasets[reading] = load_like(spec.data, uncut)
                experiment = Experiment(spec, load_like(self._datasets[reading], spec))
                _ = experiment.folds
            self._experiments[key] = experiment
        return self._experiments[key]
