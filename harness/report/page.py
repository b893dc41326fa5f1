"""One self-contained HTML page of stored results."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .. import __version__
from ..data.dataset import Dataset
from ..data.loading import Data, load
from ..data.pruning import parse_duration, prune
from ..data.simulator import DEFAULT_NAME
from ..errors import InputError
from ..files import StrPath, require_replaceable, write_atomically
from ..results.comparison import Board, Entry, compare, title
from ..results.schema import Result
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
        if data is not None and all(r.data.bare_fingerprint != dataset.fingerprint for r in stored):
            raise InputError(f"none of these results was measured on {dataset.name}")
    deadlines = [
        (
            title(result),
            charts.lines("MCC by deadline", ("Deadline", "MCC"), curves, ticks=names, marked=True),
        )
        for result, names, curves in breakdowns.deadline_series(stored)
    ]
    templates = Environment(
        loader=PackageLoader("harness.report"), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html.jinja").render(
        boards=[_board(board, dataset) for board in compare(stored).boards],
        deadlines=deadlines,
        header=wording.LEADERBOARD_HEADER,
        version=__version__,
    )
    write_atomically(path, page.encode())
    return path


def _board(board: Board, dataset: Dataset | None) -> dict[str, Any]:
    entries, best = board.entries, board.entries[0]
    scores = {e.label: (e.result.mcc, *e.result.mcc_interval) for e in entries}
    caption = "MCC, with 95% intervals"
    drawn = [(caption, charts.intervals(caption, "MCC", scores))]
    if gaps := {e.label: (d.estimate, d.low, d.high) for e in entries if (d := e.difference)}:
        caption = f"Paired difference from {best.label}"
        drawn.append((caption, charts.intervals(caption, "MCC - best", gaps)))
    folds = {e.label: [fold.mcc for fold in e.result.folds] for e in entries}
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
        "rows": list(map(wording.leaderboard_row, entries)),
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
        "known": breakdowns.mcc_by_known_accounts(result),
        "figures": figures,
    }


def _examples(result: Result, dataset: Dataset) -> list[dict[str, Any]]:
    if dataset.fingerprint != result.data.bare_fingerprint or result.test_data:
        return []
    spec, rows, examples = result.spec, result.predictions, []
    until = None if spec.until is None else parse_duration(spec.until)
    for kind, row in breakdowns.example_rows(result):
        # Equal fingerprints mean equal rows, whatever the ids are called.
        cascade = prune(dataset.whole.cascades[rows.cascade[row]], spec.prune, until, spec.first)
        key = result.cascades.ids[rows.cascade[row]]
        examples.append(
            {
                "kind": kind,
                "id": key,
                "label": result.classes[rows.labels[row]],
                "predicted": result.classes[rows.predicted[row]],
                "probability": rows.probabilities[row, rows.predicted[row]],
                "picture": charts.cascade(f"Cascade {key}", cascade),
            }
        )
    return examples
