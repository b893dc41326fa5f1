"""Figures and findings in words, shared by the terminal, the exports and the page."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..metrics import ClassScores, Estimate
from ..results.comparison import Board, Entry
from ..results.schema import Result

METRIC_NAMES = {"mcc": "MCC", "f1": "Macro-F1", "auc": "AUC", "accuracy": "Accuracy"}
CLASS_HEADER = ("Class", "Precision [95%]", "Recall [95%]", "F1 [95%]")
LEADERBOARD_HEADER = ("Model", "MCC [95%]", "AUC [95%]", "Accuracy", "MCC - best [95%]", "p")


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:z.3f}"


def with_interval(value: float, low: float, high: float) -> str:
    return f"{figure(value)} [{figure(low)}, {figure(high)}]"


def estimate_cell(found: Estimate | None, digits: int = 3) -> str:
    if found is None:
        return "undefined"
    return f"{found.value:z.{digits}f} [{found.low:z.{digits}f}, {found.high:z.{digits}f}]"


def class_rows(by_class: Mapping[str, ClassScores], digits: int = 3) -> list[list[str]]:
    return [
        [name, *(estimate_cell(found, digits) for found in vars(scores).values())]
        for name, scores in by_class.items()
    ]


def score_cells(result: Result) -> list[str]:
    return [
        with_interval(result.mcc, *result.mcc_interval),
        with_interval(result.auc, *result.auc_interval),
        figure(result.accuracy),
    ]


def leaderboard_row(entry: Entry) -> list[str]:
    paired = ["", ""]
    if gap := entry.difference:
        p_value = f"{gap.p:.3f}" if gap.p >= 0.001 else "<0.001"
        paired = [with_interval(gap.estimate, gap.low, gap.high), p_value]
    return [entry.label, *score_cells(entry.result), *paired]


def board_notes(board: Board) -> list[str]:
    notes = (
        [f"Not ranked with the first table; it differs in {', '.join(board.differs)}."]
        if board.differs
        else []
    )
    notes += board.entries[0].result.split.notes
    notes += [f"{entry.label} {entry.verdict}." for entry in board.entries[1:]]
    return notes + [note for e in board.entries for note in prediction_notes(e.label, e.result)]


def prediction_notes(label: str, result: Result) -> list[str]:
    if result.collapsed:
        return [f"{label} predicts only one class in every fold."]
    columns = zip(result.classes, zip(*result.confusion, strict=True), strict=True)
    return [f"{label} never predicts {name}." for name, column in columns if not any(column)]


def choices(result: Result) -> str:
    """What the folds chose, or nothing if there was no grid."""
    chosen = Counter(assignments(fold.chosen) for fold in result.folds)
    return "; ".join(f"{text} in {count} folds" for text, count in chosen.most_common() if text)


def assignments(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in settings.items())


def audit_findings(audit: dict[str, Any]) -> list[str]:
    duplicates = audit["duplicates"]
    conflicting = sum(len(twins["labels"]) > 1 for twins in duplicates)
    findings = [
        f"{len(duplicates):,} sets of duplicate cascades, {conflicting:,} with conflicting labels. "
        "Duplicates always share a fold."
        if duplicates
        else "No duplicate cascades."
    ]
    if overlap := audit["fold_overlap"]:
        findings.append(f"In cross-validation, {_sharing(overlap)} with their training part.")
    if test := audit["test_part"]:
        findings.append(
            f"In the unlabelled part, {_sharing(test)} with the labelled one; "
            f"{test['twins_of_labelled']:,} duplicate a labelled cascade."
        )
        differing = [
            f"{each['measure']} (median {each['test']:,.4g} against {each['labelled']:,.4g})"
            for each in test["medians"]
            if each["differs"]
        ]
        findings.append(
            f"The unlabelled part differs from the labelled one in {', '.join(differing)}."
            if differing
            else "The unlabelled part looks like the labelled one in size, density and duration."
        )
    return findings


def _sharing(overlap: dict[str, int]) -> str:
    total, author, accounts = (
        overlap[key] for key in ("cascades", "share_author", "share_accounts")
    )
    return (
        f"{author:,} of {total:,} cascades ({author / total:.0%}) share an author and "
        f"{accounts:,} ({accounts / total:.0%}) share an account"
    )
