"""Testing plugins on identical folds."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..data.loading import Data
from ..errors import HarnessError, InputError, PluginError
from ..files import StrPath, require_writable
from ..notices import tell
from ..plugin.finding import find
from ..results.schema import Result, Results
from ..results.storage import read_results
from ..running import cache
from ..spec import TAKEN_BY, Spec, takes
from ..splits.experiment import Experiment
from .evaluation import Evaluation
from .runner import Runner

SETTINGS = TAKEN_BY["evaluate"]


@takes(SETTINGS)
def evaluate(
    plugins: Any,
    data: Data = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    debug: bool = False,
    out: StrPath | None = "results",
    progress: bool = False,
    **settings: Any,
) -> Results:
    """Evaluate a plugin (a name, a path or an object) or a list of them; best MCC first.

    If one fails the others still finish, and the error's `results` holds them.
    """
    spec, folder = Spec.of(settings, SETTINGS, data=data), None if out is None else Path(out)
    named = plugins if isinstance(plugins, list | tuple) else [plugins]
    for name in (each for each in named if isinstance(each, str)):
        find(name)  # A misspelt name should not wait for the data to load.
    ends: list[Result | HarnessError] = []
    with Runner(jobs, scheduler, resume, debug, progress) as runner:
        experiment = Experiment(spec)
        models = runner.configure(named, spec, on_crash=ends.append)
        evaluations = [Evaluation(runner, experiment, model, folder) for model in models]
        stored = [evaluation.stored() for evaluation in evaluations]
        ends += filter(None, stored)
        if left := [each for each, result in zip(evaluations, stored, strict=True) if not result]:
            if folder and not debug:
                require_writable(folder)
            ends += finish_all(runner, left)
    results = read_results(end for end in ends if isinstance(end, Result))
    if failures := [end for end in ends if isinstance(end, HarnessError)]:
        kind = PluginError if PluginError in map(type, failures) else InputError
        error = kind("\n\n".join(dict.fromkeys(map(str, failures))))
        error.results = results
        raise error
    return results


def finish_all(
    runner: Runner,
    evaluations: Sequence[Evaluation],
    finish_one: Callable[[Evaluation], Result] = Evaluation.finish,
) -> list[Result | HarnessError]:
    """Each evaluation's result or failure. The next starts early, so that no worker waits."""
    if runner.debug or not evaluations:
        return list(map(finish_one, evaluations))

    def finish(evaluation: Evaluation) -> Result | HarnessError:
        try:
            return finish_one(evaluation)
        except HarnessError as error:
            if saved := len(evaluation.outcomes):
                tell(f"{evaluation.title}: --resume goes on from its {saved} finished folds.")
            return error

    fewest_folds = min(len(each.experiment.folds) for each in evaluations)
    threads = ThreadPoolExecutor(2 + runner.trainers.capacity // fewest_folds)
    try:
        running = [threads.submit(finish, evaluation) for evaluation in evaluations]
        return [future.result() for future in running]
    except BaseException as error:
        threads.shutdown(wait=False, cancel_futures=True)
        runner.close()
        if isinstance(error, KeyboardInterrupt):
            tell("Interrupted. Run the same command with --resume to keep the finished folds.")
        raise
    finally:
        threads.shutdown()
        cache.trim()
