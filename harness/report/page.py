"""One self-contained HTML page of stored results."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .. import __version__
from ..data.dataset import Dataset
from ..data.loading import Data, load
from ..data.pruning import prune
from ..data.simulator import DEFAULT_NAME
from ..errors import InputError
from ..files import StrPath, require_replaceable, write_atomically
from ..mediaeval.tasks import task_dataset
from ..results.comparison import Board, Entry, compare
from ..results.naming import deadline
from ..results.schema import DataRecord, Result
from ..results.storage import read_results
from . import breakdowns, charts, wording

_MODELS_PER_CHART = 5
_EARLIER_REPORT = rb"\s*<!doctype html>.*<title>Cascade"


def write_report(
    results: StrPath | Iterable[Result] = "results",
    *,
    data: Data = None,
    out: StrPath = "report.html",
) -> Path:
    """Cascades are drawn only from `data` or the built-in simulation, so that a page passes on
    nobody's data unasked."""
    path, stored = Path(out), read_results(results)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, unlike {path}")
    require_replaceable(path, _EARLIER_REPORT, "a report")
    dataset = None
    if data is not None or any(result.data.name == DEFAULT_NAME for result in stored):
        dataset = load(data)
        if data is not None and not any(_measured_on(result, dataset) for result in stored):
            raise InputError(f"none of these results was measured on {dataset.name}")
    deadlines = [
        (
            title,
            charts.lines("MCC by deadline", ("Deadline", "MCC"), curves, ticks=names, marked=True),
        )
        for title, names, curves in breakdowns.deadline_series(stored)
    ]
    templates = Environment(
        loader=PackageLoader("harness.report"), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html.jinja").render(
        boards=[_board(board, dataset) for board in compare(stored).boards],
        deadlines=deadlines,
        version=__version__,
    )
    write_atomically(path, page.encode())
    return path


def _measured_on(result: Result, dataset: Dataset) -> bool:
    records = filter(None, (result.data, result.test_data))
    return any(_as_recorded(dataset, record, result) is not None for record in records)


def _as_recorded(dataset: Dataset, record: DataRecord, result: Result) -> Dataset | None:
    """The dataset, less what the result's task and classes left out; None if it is another."""
    with suppress(InputError):
        dataset = task_dataset(dataset.with_features(()), result.spec.task)
        kept = set(result.cascades.ids).intersection(dataset.ids)
        if kept and dataset.fingerprint != record.bare_fingerprint:
            dataset = dataset.subset([*kept, *dataset.test_ids])
    return dataset if dataset.fingerprint == record.bare_fingerprint else None


def _board(board: Board, dataset: Dataset | None) -> dict[str, Any]:
    entries, best = board.entries, board.entries[0]
    scores = {e.label: (e.result.mcc, *e.result.mcc_interval) for e in entries}
    caption = "MCC, with 95% intervals"
    drawn = [(caption, charts.intervals(caption, "MCC", scores))]
    if gaps := {e.label: (d.estimate, d.low, d.high) for e in entries if (d := e.difference)}:
        caption = f"Paired difference from {best.label}"
        drawn.append((caption, charts.intervals(caption, wording.gap_name(board), gaps)))
    folds = {e.label: [fold.mcc for fold in e.result.folds] for e in entries}
    if len(best.result.folds) > 1:
        drawn.append(("MCC of each fold", charts.spread("MCC of each fold", "MCC", folds)))
    by_size = {e.label: breakdowns.mcc_by_size(e.result) for e in entries[:_MODELS_PER_CHART]}
    if ticks := [each.name for each in by_size[best.label]]:
        curves = {
            name: (range(len(ticks)), [each.mcc for each in bins]) for name, bins in by_size.items()
        }
        caption = "MCC by cascade size" + (
            ", for the leading models" if len(by_size) < len(entries) else ""
        )
        drawn.append(
            (caption, charts.lines(caption, ("Nodes", "MCC"), curves, ticks=ticks, marked=True))
        )
    return {
        "title": board.title,
        "scores": wording.board_scores(board),
        "gaps": wording.board_gaps(board),
        "notes": wording.board_notes(board),
        "figures": drawn,
        "audit": wording.audit_findings(best.result.audit),
        "duplicates": best.result.audit["duplicates"],
        "models": list(map(_model, entries)),
        "examples": _examples(best.result, dataset) if dataset else [],
    }


def _model(entry: Entry) -> dict[str, Any]:
    result = entry.result
    rates = "False positive rate", "True positive rate"
    shares = "Predicted probability", "Observed share"
    roc, calibration = breakdowns.roc_curves(result), breakdowns.calibration_curves(result)
    figures = [
        ("ROC, each class against the rest", charts.lines("ROC", rates, roc, diagonal=True)),
        (
            "Calibration",
            charts.lines("Calibration", shares, calibration, diagonal=True, marked=True),
        ),
    ]
    if curves := breakdowns.training_curves(result):
        figures.append(("Training, a line per fold", charts.training("Training curves", curves)))
    return {
        "label": entry.label,
        "result": result,
        "choices": wording.choices(result),
        "classes": [wording.CLASS_HEADER, *wording.class_rows(result.per_class)],
        "known": breakdowns.mcc_by_known_accounts(result),
        "figures": figures,
    }


def _examples(result: Result, dataset: Dataset) -> list[dict[str, Any]]:
    tested = _as_recorded(dataset, result.test_data or result.data, result)
    if tested is None:
        return []
    rows, spec, examples = result.predictions, result.spec, []
    # Equal fingerprints mean equal rows, whatever the ids are called. A test dataset's come last.
    first_row = len(result.cascades.ids) - len(tested.ids)
    for kind, row in breakdowns.example_rows(result):
        name = result.cascades.ids[rows.cascade[row]]
        whole = tested.whole.cascades[rows.cascade[row] - first_row]
        cascade = prune(whole, spec.prune, deadline(result), spec.first)
        examples.append(
            {
                "kind": kind,
                "id": name,
                "label": result.classes[rows.labels[row]],
                "predicted": result.classes[rows.predicted[row]],
                "probability": rows.probabilities[row, rows.predicted[row]],
                "picture": charts.cascade(f"Cascade {name}", cascade),
            }
        )
    return examples
