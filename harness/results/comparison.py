"""Leaderboards of stored results. Only results on the same data, task and folds share one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError, require_choice, unknown_name
from ..files import StrPath
from ..metrics import METRIC_NAMES, METRICS, Difference, differences
from ..running import cache
from .naming import dataset_label, deadline, distinct_labels, distinct_titles, model_label, title
from .schema import Result
from .storage import read_results

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Entry:
    label: str
    """The plugin's name, with whatever tells it from others of that name."""
    result: Result
    difference: Difference | None
    """Its score minus the reference's; None for the reference."""
    verdict: str

    def summary(self) -> dict[str, Any]:
        gap = self.difference
        return {
            "model": self.label,
            **self.result.summary(),
            "difference": gap and gap.estimate,
            "difference_low": gap and gap.low,
            "difference_high": gap and gap.high,
            "p": gap and gap.p,
            "could_miss": gap.could_miss if gap and not gap.significant else None,
            "verdict": self.verdict,
        }


@dataclass(frozen=True)
class Board:
    title: str
    differs: list[str]
    """What sets this board apart from the first."""
    entries: list[Entry]
    """The best first."""
    metric: str
    against: str | None
    """The reference that was asked for, which this board may lack."""
    reference_is_named: bool
    """Otherwise it is the best."""

    @property
    def reference(self) -> Entry:
        return next(entry for entry in self.entries if entry.difference is None)


@dataclass(frozen=True)
class Comparison:
    boards: list[Board]

    def rows(self, flat: bool = False) -> list[dict[str, Any]]:
        """With `flat`, a class's scores are columns like `recall_low[CLASS]`, not `per_class`."""
        rows = []
        for number, board in enumerate(self.boards, 1):
            shared = {"metric": board.metric, "reference": board.reference.label}
            for entry in board.entries:
                row = {"board": number, "setting": board.title, **entry.summary(), **shared}
                by_class = entry.result.class_summary()
                rows.append(row | (_as_columns(by_class) if flat else {"per_class": by_class}))
        return rows

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.rows(flat=True))


def _as_columns(by_class: dict[str, dict[str, float | None]]) -> dict[str, float | None]:
    return {f"{key}[{name}]": value for name, row in by_class.items() for key, value in row.items()}


def compare(
    results: StrPath | Iterable[Result] = "results",
    *,
    metric: str = "mcc",
    against: str | None = None,
) -> Comparison:
    """Rank results by `metric`, and test each against the best on its board.

    `against` names another reference, by its label in the table or by its plugin.
    """
    require_choice("metric", metric, METRICS)
    groups = comparable_groups(read_results(results))
    boards = [
        replace(rank(group, metric, against, first=groups[0][0]), title=distinct)
        for group, distinct in zip(groups, distinct_titles(groups), strict=True)
    ]
    if against is not None and not any(board.reference_is_named for board in boards):
        raise unknown_name("model", against, {e.label for board in boards for e in board.entries})
    return Comparison(boards)


def comparable_groups(results: Sequence[Result]) -> list[list[Result]]:
    """The results of each board. Real data comes first, and then the fullest board."""
    by_setting: defaultdict[tuple[object, ...], list[Result]] = defaultdict(list)
    for result in results:
        by_setting[tuple(setting(result).values())].append(result)
    groups = (_without_reruns(each) for same in by_setting.values() for each in _by_dataset(same))
    return sorted(groups, key=lambda group: (group[0].simulated, -len(group), title(group)))


def _by_dataset(results: list[Result]) -> list[list[Result]]:
    """A study may list one setting twice, say under two decision rules, and so asks for two."""
    first = dataset_label(results)
    named: defaultdict[str, list[Result]] = defaultdict(list)
    for result in results:
        named[result.labels.get("dataset", first)].append(result)
    return list(named.values())


def setting(result: Result) -> dict[str, object]:
    """Everything that must be equal for two results to be ranked together."""
    spec, rows = result.spec, result.predictions
    # The same partition may be numbered in many ways.
    _, first_row, group = np.unique(rows.group, return_index=True, return_inverse=True)
    layout = rows.cascade, rows.fold, rows.labels, first_row[group]
    return {
        "data": result.data.bare_fingerprint,
        "test data": result.test_data and result.test_data.bare_fingerprint,
        "pruning": spec.prune,
        "deadline": deadline(result),
        "number of posts": spec.first,
        "task": spec.task,
        "classes": tuple(result.classes),
        "split": (spec.split, result.split.given),
        "number of folds": len(result.folds) // result.repeats,
        "repeats": result.repeats,
        "training size": spec.train_size,
        "seed": spec.seed,
        "folds": cache.digest(*(column.tobytes() for column in layout)),
    }


def _differs(result: Result, other: Result) -> list[str]:
    theirs = setting(other)
    differing = [name for name, value in setting(result).items() if value != theirs[name]]
    # The folds follow from most of the rest, so they are named only when nothing else differs.
    return [name for name in differing if name != "folds"] or differing


def _without_reruns(results: Sequence[Result]) -> list[Result]:
    """The same model with the same predictions, stored again after an upgrade, counts once."""
    distinct: dict[str, Result] = {}
    for result in results:
        key = cache.digest(model_label(result), round(result.auc, 12), result.rows.predicted)
        distinct.setdefault(key, result)
    return list(distinct.values())


def rank(
    group: Sequence[Result], metric: str, against: str | None, first: Result | None = None
) -> Board:
    """`first` is a result of the board that this one is said to differ from."""
    results = sorted(group, key=lambda result: -result.estimate(metric).value)
    labels = distinct_labels(results)
    named = None if against is None else _find(against, labels, results)
    reference = named or 0
    models = [result.predictions for result in results]
    gaps = differences(models, metric, reference, fixed=named is not None)
    entries = [
        Entry(label, result, gap, _verdict(gap, labels[reference]))
        for label, result, gap in zip(labels, results, gaps, strict=True)
    ]
    role = f"highest {METRIC_NAMES[metric]}" if named is None else "reference"
    entries[reference] = Entry(labels[reference], results[reference], None, role)
    differs = _differs(results[0], first) if first else []
    return Board(title(results), differs, entries, metric, against, named is not None)


def _find(name: str, labels: list[str], results: Sequence[Result]) -> int | None:
    if name in labels:
        return labels.index(name)
    # A study's models go by their names alone, or an ablation would stand in for a failed model.
    unnamed = {place: result for place, result in enumerate(results) if not result.labels}
    places = [n for n, result in unnamed.items() if name in (result.plugin, result.spec.plugin)]
    if len(places) > 1:
        choices = "; ".join(labels[place] for place in places)
        raise InputError(f"{name!r} fits several models, so give one of these whole: {choices}")
    return places[0] if places else None


def _verdict(gap: Difference, reference: str) -> str:
    if gap.significant:
        return f"is {'better' if gap.estimate > 0 else 'worse'} than {reference}"
    # Rounded up, since it is a bound.
    bound = ceil(gap.could_miss * 1_000) / 1_000
    # A gap of 1 is all the way from chance to perfection, so a larger bound says no more.
    size = "even a gap of 1" if bound >= 1 else f"a gap of up to {bound:.3f}"
    missed = f", but {size} could have been missed" if bound else ""
    return f"can't be told apart from {reference}{missed}"
