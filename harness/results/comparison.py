"""Leaderboards of stored results. Only results on the same data, task and folds share one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.pruning import format_duration
from ..files import StrPath
from ..metrics.confusion import confusions
from ..metrics.paired import Difference, fold_contributions, holm, paired_difference
from ..running import cache
from .schema import Result
from .storage import read_results

if TYPE_CHECKING:
    import pandas as pd

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Entry:
    label: str
    """The plugin's name, with whatever tells it from others of that name."""
    result: Result
    difference: Difference | None
    """Its MCC minus the best one's; None for the best."""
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
            "verdict": self.verdict,
        }


@dataclass(frozen=True)
class Board:
    title: str
    differs: list[str]
    """What sets this board apart from the first."""
    entries: list[Entry]


@dataclass(frozen=True)
class Comparison:
    boards: list[Board]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"board": number, "setting": board.title, **entry.summary()}
            for number, board in enumerate(self.boards, 1)
            for entry in board.entries
        ]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.rows())


def compare(results: StrPath | Iterable[Result] = "results") -> Comparison:
    """Rank results, and test each against the best on its board."""
    by_setting: defaultdict[tuple[object, ...], list[Result]] = defaultdict(list)
    for result in read_results(results):
        by_setting[tuple(setting(result).values())].append(result)
    groups = sorted(
        map(_without_reruns, by_setting.values()),
        key=lambda group: (group[0].data.simulated, -len(group), title(group[0])),
    )
    return Comparison(
        [
            Board(title(group[0]), _differences(group[0], groups[0][0]), _rank(group))
            for group in groups
        ]
    )


def setting(result: Result) -> dict[str, object]:
    """Everything that must be equal for two results to be ranked together."""
    data, protocol = result.data, result.protocol
    return {
        "data": data.fingerprint,
        "pruning": data.prune,
        "deadline": data.until,
        "task": protocol.task,
        "split": protocol.split,
        "number of folds": protocol.folds,
        "repeats": protocol.repeats,
        "seed": protocol.seed,
        "folds": cache.digest([repeat.fold_of for repeat in result.repeats]),
    }


def title(result: Result) -> str:
    data, protocol = result.data, result.protocol
    parts = [
        f"{data.name} (SIMULATED data)" if data.simulated else data.name,
        protocol.task,
        f"{protocol.folds} {protocol.split} folds",
        f"{protocol.repeats} repeats" if protocol.repeats > 1 else "",
        f"seed {protocol.seed}",
        f"pruning {data.prune}" if data.prune != "spread" else "",
        f"first {format_duration(data.until)}" if data.until is not None else "",
    ]
    return ", ".join(filter(None, parts))


def _differences(result: Result, reference: Result) -> list[str]:
    theirs = setting(reference)
    differing = [name for name, value in setting(result).items() if value != theirs[name]]
    # The folds follow from most of the rest, so they are named only when nothing else differs.
    return [name for name in differing if name != "folds"] or differing


def _without_reruns(results: Sequence[Result]) -> list[Result]:
    """The same model with the same predictions, stored again after an upgrade, counts once."""
    distinct: dict[str, Result] = {}
    for result in results:
        key = cache.digest(model_label(result), result.mcc, result.auc, result.confusion)
        distinct.setdefault(key, result)
    return list(distinct.values())


def model_label(result: Result, among: Sequence[Result] = ()) -> str:
    model = result.model
    namesakes = {Path(other.model.spec) for other in among if other.plugin == model.name}
    name = model.spec if len(namesakes) > 1 else model.name
    details = [f"{key}={value}" for key, value in (model.given | model.grid).items()]
    details += [f"{model.inner_folds} inner folds"] if model.inner_folds else []
    details += [model.decision] if model.decision != "mcc" else []
    return f"{name} ({', '.join(details)})" if details else name


def _labels(results: Sequence[Result]) -> list[str]:
    labels = [model_label(result, results) for result in results]
    uses, seen = Counter(labels), Counter[str]()
    for index in sorted(range(len(results)), key=lambda index: results[index].created):
        if uses[label := labels[index]] > 1:
            seen[label] += 1
            labels[index] = f"{label} #{seen[label]}"
    return labels


def _rank(results: Sequence[Result]) -> list[Entry]:
    labels = _labels(results)
    gaps = differences_from_first(
        [
            np.array(
                [confusions(r.labels, p.predicted, p.fold_of, len(r.classes)) for p in r.repeats]
            )
            for r in results
        ]
    )
    entries = [Entry(labels[0], results[0], None, "highest MCC")]
    for label, result, gap in zip(labels[1:], results[1:], gaps, strict=True):
        relation = "is worse than" if gap.p < SIGNIFICANCE else "can't be told apart from"
        entries.append(Entry(label, result, gap, f"{relation} {labels[0]}"))
    return entries


def differences_from_first(matrices: Sequence[np.ndarray]) -> list[Difference]:
    """Each later model's difference from the first, given (repeat, fold) confusion matrices.

    The best was picked after seeing the scores, so the correction counts every pair of models.
    """
    pairs = combinations(map(fold_contributions, matrices), 2)
    gaps = [paired_difference(later, earlier) for earlier, later in pairs]
    adjusted = holm(np.array([gap.p for gap in gaps]))
    return [replace(gaps[index], p=float(adjusted[index])) for index in range(len(matrices) - 1)]
