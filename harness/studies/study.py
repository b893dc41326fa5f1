"""Running a study, and writing its folder."""

import threading
import time
from contextlib import chdir
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from ..errors import HarnessError, InputError
from ..files import StrPath, require_writable, write_atomically
from ..notices import tell
from ..report.paper import Failure, write_paper
from ..results.schema import Result, Results
from ..training.evaluate import finish_all
from ..training.evaluation import Evaluation
from ..training.recording import now
from ..training.runner import Runner
from . import manifest
from .manifest import Manifest, Reproduction
from .plan import Plan, at, read_plan
from .preparing import Preparer

_RESULTS = "results"
Ends = dict[str, Result | HarnessError]


@dataclass(frozen=True)
class Study:
    folder: Path
    results: Results
    """In the order of the file, with the sweeps last."""
    failed: dict[str, str]
    """The error of each cell that has no result."""
    reused: list[str]
    reproduction: Reproduction | None
    """None unless the folder held an earlier run."""


def study(
    file: StrPath,
    *,
    out: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    rerun: bool = False,
    progress: bool = False,
) -> Study:
    """Run every cell of a study file, and write its results, report, tables and figures.

    A cell that fails is listed in `failed`, and the rest finish. `rerun` reuses nothing.
    """
    if resume and rerun:
        raise InputError("--rerun reuses nothing, so it cannot go with --resume")
    path = Path(file).expanduser()
    plan = read_plan(path)
    shown = path.parent / plan.out if out is None else Path(out)
    folder, earlier = shown.resolve(), manifest.read_manifest(shown)
    _require_own(shown, earlier)
    # Results that came with the folder from elsewhere are to be reproduced, not believed.
    is_ours = earlier is None or earlier.place == manifest.place_of(folder)
    reuses = resume or (is_ours and not rerun)
    runner = Runner(jobs, scheduler, resume, progress=progress, reuses=reuses)
    with runner, chdir(path.parent):
        with at(str(path)):
            evaluations, ends = _prepare(plan, Preparer(runner, folder / _RESULTS))
        stored = {name: each.stored() for name, each in evaluations.items() if is_ours}
        ends |= {name: result for name, result in stored.items() if result}
        left = {name: each for name, each in evaluations.items() if name not in ends}
        finished = finish_all(runner, list(left.values()), _Progress(runner, left, progress).finish)
        ends |= dict(zip(left, finished, strict=True))
        reused = [
            name for name, each in evaluations.items() if stored.get(name) or each.reused_folds
        ]
        written = _write(plan, folder, ends, earlier, is_ours, reused)
    return Study(shown, *written)


def _require_own(folder: Path, earlier: Manifest | None) -> None:
    require_writable(folder)
    others = [each.name for each in folder.glob("[!.]*") if each.name != _RESULTS]
    if others and not earlier:
        raise InputError(f"{folder} holds {others[0]} and no study; choose another --out")


def _prepare(plan: Plan, preparer: Preparer) -> tuple[dict[str, Evaluation], Ends]:
    # Models first, since a misspelt parameter should not wait for a corpus to load.
    for cell in plan.cells:
        preparer.model(cell)
    prepared = {cell.name: preparer.evaluation(cell) for cell in plan.cells}
    evaluations = {name: each for name, each in prepared.items() if isinstance(each, Evaluation)}
    return evaluations, {k: each for k, each in prepared.items() if isinstance(each, HarnessError)}


class _Progress:
    """One bar over all folds, and a line per cell, which also suits a log file."""

    def __init__(self, runner: Runner, evaluations: dict[str, Evaluation], shown: bool) -> None:
        self._cells, self._shown, self._lock = len(evaluations), shown, threading.Lock()
        self._folds_left = total = sum(len(each.experiment.folds) for each in evaluations.values())
        self._advance = runner.bars.add("Folds", 0, total) if total else lambda steps: None
        self._cells_done, self._trained, self._start = 0, 0, time.monotonic()

    def _count(self, folds: int = 1, trained: bool = True) -> None:
        with self._lock:
            self._folds_left -= folds
            self._trained += folds * trained
            self._advance(folds)

    def finish(self, evaluation: Evaluation) -> Result:
        outcome = "FAILED"
        try:
            result = evaluation.finish(self._count)
            outcome = f"MCC {result.mcc:z.3f}"
        except HarnessError:
            self._end(evaluation, outcome)
            raise
        self._end(evaluation, outcome)
        return result

    def _end(self, evaluation: Evaluation, outcome: str) -> None:
        trained = len(evaluation.outcomes) - evaluation.reused_folds
        self._count(len(evaluation.experiment.folds) - trained, trained=False)
        with self._lock:
            self._cells_done += 1
            line = f"[{self._cells_done}/{self._cells}] {evaluation.title}: {outcome}"
            if self._trained and self._folds_left:
                seconds = (time.monotonic() - self._start) / self._trained * self._folds_left
                line += f"; about {timedelta(seconds=round(seconds))} left"
        if self._shown:
            tell(line)


def _write(
    plan: Plan, folder: Path, ends: Ends, earlier: Manifest | None, is_ours: bool, reused: list[str]
) -> tuple[Results, dict[str, str], list[str], Reproduction | None]:
    in_order = {cell.name: ends[cell.name] for cell in plan.cells}
    results = {name: end for name, end in in_order.items() if isinstance(end, Result)}
    failed = {name: str(end) for name, end in in_order.items() if name not in results}
    records = {name: manifest.cell_record(result) for name, result in results.items()}
    compared = None
    if earlier:
        # This machine's earlier work is a rerun only of what came from elsewhere.
        again = {name: records.get(name) for name in in_order if not (is_ours and name in reused)}
        compared = manifest.reproduction(earlier, again)
        if compared.different:
            # These are the scores that somebody may have published.
            stamp = "".join(filter(str.isdigit, earlier.created))[:14]
            manifest.write_manifest(folder / f"study-{stamp}.json", earlier)
            verdict = "\n".join([f"A rerun on {now()}:", *compared.lines(), ""])
            write_atomically(folder / f"study-{stamp}.txt", verdict.encode())
    current = Manifest(
        created=now(),
        place=manifest.place_of(folder),
        system=manifest.this_system(),
        cells=records,
        failed=list(failed),
    )
    manifest.write_manifest(folder / manifest.NAME, current)
    failures = [
        Failure(cell.model, cell.dataset, cell.step, failed[cell.name])
        for cell in plan.cells
        if cell.name in failed
    ]
    write_paper(
        list(results.values()),
        folder,
        title=plan.title,
        metric=plan.metric,
        against=plan.against,
        failures=failures,
    )
    return Results(results.values()), failed, reused, compared
