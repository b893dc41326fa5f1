"""Results, comparisons and datasets as terminal tables."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from ..data.pruning import format_duration
from ..metrics import METRICS, ClassScores, Estimate
from ..results.comparison import Board, Comparison
from ..results.naming import model_label, title
from ..results.schema import Result
from . import tabulate, wording
from .console import print_table, say, terminal_width
from .sheet import Table

_ROWS_SHOWN = 20

_MOST_CLASS_ROWS = 60


def print_results(results: Sequence[Result]) -> None:
    labelled = [(model_label(result, results), result) for result in results]
    for label, result in labelled:
        say(label)
        _print_details(result)
    say(title(results))
    _print_in_halves(tabulate.scores(labelled, METRICS))
    for note in *results[0].split.notes, *wording.width_notes(results[0]):
        say(note)
    for label, result in labelled:
        for note in wording.prediction_notes(label, result):
            say(note)


def _print_details(result: Result) -> None:
    header = ["Fold", "MCC", "AUC", "Accuracy", *(["Chose"] if wording.choices(result) else [])]
    rows = (
        [
            f"{repeat + 1}.{number}" if result.repeats > 1 else number,
            *map(wording.figure, (fold.mcc, fold.auc, fold.accuracy)),
            wording.assignments(fold.chosen),
        ][: len(header)]
        for repeat, folds in groupby(result.folds, lambda fold: fold.repeat)
        for number, fold in enumerate(folds, 1)
    )
    print_table(header, rows)
    say()
    matrix = tabulate.confusion(result)
    columns = zip(matrix.header, *matrix.rows, strict=True)
    fits = sum(max(len(str(cell)) for cell in column) + 2 for column in columns) <= terminal_width()
    _print(matrix if fits else tabulate.confusion_in_words(result))
    say()
    _print_classes(result.per_class)
    say()


def _print(table: Table) -> None:
    print_table(table.header, table.rows, numeric=not table.is_text)


def _print_in_halves(scores: Table) -> None:
    """Two scores to a table, so that each fits 80 columns."""
    header, rows = scores.header, scores.rows
    print_table(header[:3], (row[:3] for row in rows))
    say()
    print_table([header[0], *header[3:]], ([row[0], *row[3:]] for row in rows))


def _print_classes(by_class: Mapping[str, ClassScores], corner: str = "Class") -> None:
    # Three digits would leave no room for the names.
    print_table([corner, *wording.CLASS_HEADER[1:]], wording.class_rows(by_class, digits=2))


def print_scores(
    overall: Mapping[str, Estimate | None], by_class: Mapping[str, ClassScores]
) -> None:
    for metric, found in overall.items():
        say(f"{wording.heading(metric)} {wording.estimate_cell(found)}")
    say()
    print_table(wording.CLASS_HEADER, wording.class_rows(by_class))


def print_comparison(comparison: Comparison) -> None:
    for board in comparison.boards:
        say(board.title)
        _print_in_halves(tabulate.board_scores(board))
        _print_leading_classes(board)
        if (gaps := tabulate.board_gaps(board)).rows:
            say()
            _print(gaps)
        for note in wording.board_notes(board):
            say(note)
        say()


def _print_leading_classes(board: Board) -> None:
    shown = max(1, _MOST_CLASS_ROWS // len(board.reference.result.classes))
    for entry in board.entries[:shown]:
        say()
        _print_classes(entry.result.per_class, entry.label)
    if rest := len(board.entries[shown:]):
        say(f"--format markdown gives the scores per class of the other {rest} too.")


def print_inspection(facts: dict[str, Any]) -> None:
    say(facts["data"] + (" (SIMULATED data)" if facts["simulated"] else ""))
    sizes, share, until = facts["sizes"], facts["reachable_share"], facts["until"]
    for_folds = [("Start dates", _dates(facts)), ("Events", f"{facts['groups']:,}")]
    rows = [
        ("Labelled cascades", f"{facts['cascades']:,}"),
        *((f"  {name}", f"{count:,}") for name, count in facts["classes"].items()),
        ("Unlabelled cascades", f"{facts['test_cascades']:,}"),
        *([] if until is None else [("Cut after", format_duration(until))]),
        *([] if facts["first"] is None else [("Cut to", f"{facts['first']:,} posts")]),
        ("Nodes", f"{facts['nodes']:,}"),
        ("  smallest / median / largest", " / ".join(f"{size:,.10g}" for size in sizes.values())),
        ("Accounts", f"{facts['accounts']:,}" if facts["accounts"] else "not named"),
        ("Authors", f"{facts['authors']:,}" if facts["authors"] else "not named"),
        ("Edges", f"{facts['edges']:,}"),
        ("  between equal times", f"{facts['simultaneous_edges']:,}"),
        (f"  kept by pruning ({facts['prune']})", f"{facts['edges_kept']:,}"),
        ("Cascades without edges", f"{facts['edgeless_cascades']:,}"),
        ("Retweeters reachable from the author", "none" if share is None else f"{share:.0%}"),
        ("Friend and follower counts", "yes" if facts["profile_counts"] else "no"),
        ("Times", "yes" if facts["times"] else "no"),
        *(for_folds if facts["cascades"] else []),
        *((f"Published {part} part", f"{count:,}") for part, count in facts["parts"].items()),
        *(
            (f"{task.capitalize()}: {name}", f"{count:,}")
            for task, counts in facts["annotations"].items()
            for name, count in counts.items()
        ),
        ("Fingerprint", facts["fingerprint"]),
    ]
    print_table(["", ""], rows)
    _print_features(facts["features"])
    if facts["unread"]:
        say()
        say(f"Columns not read, which --columns can assign: {', '.join(facts['unread'])}")
    if facts["time_fault"]:
        say()
        say(f"--until and --first are refused: {facts['time_fault']}.")
    if events := facts["events"]:
        say()
        _print_events(events, list(facts["classes"]))
    if facts["repairs"]:
        say()
        print_table(
            ["Found while reading", "Count"], ((k, f"{n:,}") for k, n in facts["repairs"].items())
        )
    say()
    if description := facts["split"]["description"]:
        say(f"Split: {description}.")
    for finding in *facts["split"]["notes"], *wording.audit_findings(facts):
        say(finding)
    if duplicates := facts["duplicates"]:
        say()
        shown = duplicates[:_ROWS_SHOWN]
        rows = [(", ".join(twins["cascades"]), ", ".join(twins["labels"])) for twins in shown]
        print_table(["Duplicates", "Labels"], rows, numeric=False)
        if len(shown) < len(duplicates):
            say(f"and {len(duplicates) - len(shown):,} more sets, which --json lists")


def _dates(facts: dict[str, Any]) -> str:
    if not (dates := facts["dates"]):
        return "none"
    span = f"{dates['earliest']} to {dates['latest']}"
    return span if dates["cascades"] == facts["cascades"] else f"{span}, for {dates['cascades']:,}"


def _print_features(features: dict[str, list[str]]) -> None:
    if features["taken"] or features["left"]:
        say()
        say(f"Features taken: {', '.join(features['taken']) or 'none'}")
    if features["left"]:
        say(f"Features left, which --features can take: {', '.join(features['left'])}")


def _print_events(events: dict[str, dict[str, int]], classes: list[str]) -> None:
    largest = sorted(events, key=lambda event: -sum(events[event].values()))[:_ROWS_SHOWN]
    rows = ([event, *(f"{count:,}" for count in events[event].values())] for event in largest)
    print_table(["Event", *classes], rows)
    if len(largest) < len(events):
        say(f"and {len(events) - len(largest):,} smaller events, which --json lists")
