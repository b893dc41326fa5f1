"""Leaderboards of stored results. Only results on the same data, task and folds share one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files import StrPath, shareable
from ..metrics import Difference, differences
from ..running import cache
from ..spec import Spec
from ..typed import as_typed, as_typed_choices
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
        key=lambda group: (group[0].simulated, -len(group), title(group[0])),
    )
    return Comparison(
        [
            Board(title(group[0]), _differences(group[0], groups[0][0]), _rank(group))
            for group in groups
        ]
    )


def setting(result: Result) -> dict[str, object]:
    """Everything that must be equal for two results to be ranked together."""
    spec, rows = result.spec, result.predictions
    return {
        "data": result.data.bare_fingerprint,
        "test data": result.test_data and result.test_data.bare_fingerprint,
        "pruning": spec.prune,
        "deadline": spec.until,
        "first posts": spec.first,
        "training size": spec.train_size,
        "task": spec.task,
        "classes": tuple(result.classes),
        "split": (spec.split, result.split.given),
        "number of folds": len(result.folds) // result.repeats,
        "repeats": result.repeats,
        "seed": spec.seed,
        "folds": cache.digest(rows.cascade.tobytes(), rows.fold.tobytes(), rows.labels.tobytes()),
    }


def title(result: Result) -> str:
    spec = result.spec
    name = " to ".join(shareable(each.name) for each in (result.data, result.test_data) if each)
    parts = [
        f"{name} (SIMULATED data)" if result.simulated else name,
        spec.task,
        result.split.description,
        f"{result.repeats} repeats" if result.repeats > 1 else "",
        f"seed {spec.seed}",
        f"pruning {spec.prune}" if spec.prune != Spec.prune else "",
        f"first {spec.until}" if spec.until is not None else "",
        f"first {spec.first:,} posts" if spec.first is not None else "",
        f"{100 * spec.train_size:g}% of the training data" if spec.train_size < 1 else "",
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
    spec = result.spec.shared()
    namesakes = {Path(each.spec.shared().plugin) for each in among if each.plugin == result.plugin}
    name = spec.plugin if len(namesakes) > 1 else result.plugin
    details = [f"{key}={as_typed(value)}" for key, value in spec.params.items()]
    details += [f"{key}={as_typed_choices(values)}" for key, values in spec.grid.items()]
    details += [f"with {'+'.join(spec.features)}"] if spec.features else []
    details += [f"{spec.inner_folds} inner folds"] if spec.inner_folds else []
    details += [f"validation {spec.validation:g}"] if spec.validation != Spec.validation else []
    details += [spec.decision] if spec.decision != Spec.decision else []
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
    gaps = differences([result.predictions for result in results], "mcc", 0)[1:]
    entries = [Entry(labels[0], results[0], None, "highest MCC")]
    for label, result, gap in zip(labels[1:], results[1:], gaps, strict=True):
        relation = "is worse than" if gap.significant else "can't be told apart from"
        entries.append(Entry(label, result, gap, f"{relation} {labels[0]}"))
    return entries
