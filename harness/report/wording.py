"""Figures and findings in words, shared by the terminal, the exports and the page."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..errors import some
from ..metrics import METRIC_NAMES, SIGNIFICANCE, ClassScores, Difference, Estimate
from ..metrics.uncertainty import fit_freedom
from ..results.comparison import Board
from ..results.schema import Result
from .sheet import Cell, Rounded, Score

CLASS_HEADER = ("Class", "Precision [95%]", "Recall [95%]", "F1 [95%]")
_AMPLE_FIT_FREEDOM = 4
"""With fewer degrees of freedom, Student's t is above 3 where it would otherwise be near 2."""


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:z.3f}"


def heading(metric: str) -> str:
    name = METRIC_NAMES[metric]
    return name[0].upper() + name[1:]


def score_cell(found: Estimate | None, digits: int = 3) -> Score | str:
    if found is None:
        return "undefined"
    interval = f"[{found.low:z.{digits}f}, {found.high:z.{digits}f}]"
    return Score(found, f"{found.value:z.{digits}f}", interval)


def estimate_cell(found: Estimate | None) -> str:
    return str(score_cell(found))


def class_rows(by_class: Mapping[str, ClassScores], digits: int = 3) -> list[list[Cell]]:
    return [
        [name, *(score_cell(found, digits) for found in vars(scores).values())]
        for name, scores in by_class.items()
    ]


def gap_name(board: Board) -> str:
    return f"{heading(board.metric)} - {'reference' if board.reference_is_named else 'best'}"


def gap_cells(gap: Difference) -> list[Cell]:
    """Rounding must not carry an end of the interval to 0, or p to the threshold."""
    low, high = (
        f"{end:.1g}" if 0 < abs(end) < 0.0005 else figure(end) for end in (gap.low, gap.high)
    )
    p = min(gap.p, SIGNIFICANCE - 0.001) if gap.significant else gap.p
    cell = Score(
        Estimate(gap.estimate, gap.low, gap.high), figure(gap.estimate), f"[{low}, {high}]"
    )
    return [cell, Rounded(gap.p, f"{p:.3f}" if p >= 0.001 else "<0.001")]


def board_notes(board: Board) -> list[str]:
    notes = []
    if board.differs:
        notes.append(f"Not ranked with the first table; it differs in {', '.join(board.differs)}.")
    return [*notes, *board.reference.result.split.notes, *verdicts(board)]


def verdicts(board: Board) -> list[str]:
    notes, tested = [], [entry for entry in board.entries if entry.difference]
    if tested and board.against is not None and not board.reference_is_named:
        notes.append(f"{board.against} is not in this table, so the best is the reference.")
    notes += [f"{entry.label} {entry.verdict}." for entry in tested]
    if tested and len(board.reference.result.folds) == 1:
        notes.append(
            "Each model was trained once, so this compares those predictors. "
            "To allow for luck in training, evaluate with --repeats 5."
        )
    notes += width_notes(board.reference.result)
    return notes + [note for e in board.entries for note in prediction_notes(e.label, e.result)]


def width_notes(result: Result) -> list[str]:
    """Why the intervals are wide, if it is for lack of fits, and what would narrow them."""
    folds, repeats = len(result.folds) // result.repeats, result.repeats
    if not 0 < fit_freedom(folds, repeats) < _AMPLE_FIT_FREEDOM:
        return []
    cause = f"With only {len(result.folds)} fits of each model, intervals can be very wide."
    if result.split.given or result.spec.split == "time":
        return [f"{cause} To narrow them, evaluate with --repeats 5."]
    if folds == len(set(result.cascades.groups)):
        return [f"{cause} Each fold is one group, so only more groups would narrow them."]
    return [f"{cause} To narrow them, evaluate with more --folds or --repeats."]


def prediction_notes(label: str, result: Result) -> list[str]:
    if result.collapsed:
        return [f"{label} predicts only one class in every fold."]
    columns = zip(result.classes, zip(*result.confusion, strict=True), strict=True)
    never = [name for name, column in columns if not any(column)]
    return [f"{label} never predicts {some(never)}."] if never else []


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
        findings.append(
            _sharing(overlap, audit.get("unnamed"), "the test parts", "their training part")
        )
    if test := audit["test_part"]:
        findings.append(
            _sharing(test, test.get("unnamed"), "the unlabelled part", "the labelled one")
            + f" Of the unlabelled, {test['twins_of_labelled']:,} duplicate a labelled cascade."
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


def names_accounts(result: Result) -> bool:
    return "accounts" not in result.audit.get("unnamed", ())


def _sharing(overlap: dict[str, int], unnamed: list[str] | None, part: str, other: str) -> str:
    """`unnamed` is None in a result that was stored without it."""
    total, author, accounts = (
        overlap[key] for key in ("cascades", "share_author", "share_accounts")
    )
    if "accounts" in (unnamed or ()):
        return (
            "The data names no accounts or authors, so their overlap between "
            f"{part} and {other} cannot be measured."
        )
    if unnamed:
        return (
            f"In {part}, {accounts:,} of {total:,} cascades ({accounts / total:.0%}) share an "
            f"account with {other}. The data names no authors, so their overlap cannot be measured."
        )
    doubt = " Data that does not name them also gives 0; inspect the data to tell."
    return (
        f"In {part}, {author:,} of {total:,} cascades ({author / total:.0%}) share an author and "
        f"{accounts:,} ({accounts / total:.0%}) share an account with {other}."
    ) + doubt * (unnamed is None and not author)
