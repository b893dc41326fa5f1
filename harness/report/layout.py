"""Results arranged as a paper shows them: models by datasets, and sweeps."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from ..data.pruning import format_duration, parse_duration
from ..errors import require_choice, unknown_name
from ..metrics import METRICS
from ..results.comparison import Board, comparable_groups, rank, setting
from ..results.naming import (
    age,
    data_name,
    data_version,
    dataset_label,
    deadline,
    distinct_labels,
    model_label,
    numbered,
    title_parts,
)
from ..results.schema import Result

Cut = dict[str, float]
"""How much of the data was used, by each setting that can be swept."""

UNCUT: Cut = {"until": inf, "first": inf, "train_size": 1.0}
_SWEPT_IN_SETTING = ("deadline", "number of posts", "training size")


@dataclass(frozen=True)
class Failure:
    model: str
    dataset: str
    step: str
    """Its place in a sweep, such as until=1h; empty for the whole data."""
    message: str


@dataclass(eq=False)
class Column:
    """All the models that were run in one setting."""

    name: str
    family: Hashable
    """Equal for columns that differ only in their cut."""
    cut: Cut
    results: dict[str, Result] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)
    is_base: bool = False
    """Whether a study asked for it outside its sweeps."""

    @cached_property
    def newest(self) -> dict[str, Result]:
        """Of each model's versions, the one that a sweep follows."""
        by_age = sorted(self.results.values(), key=age)
        return {model_label(result, by_age): result for result in by_age}

    @property
    def models(self) -> set[str]:
        return self.newest.keys() | self.failed

    @property
    def sample(self) -> Result:
        """Any result, for what all of them share."""
        return next(iter(self.results.values()))


@dataclass(frozen=True)
class Sweep:
    setting: str
    base: Column
    steps: list[Column]
    """In numeric order, the base among them."""
    models: list[str]


@dataclass(frozen=True)
class Layout:
    metric: str
    against: str | None
    models: list[str]
    columns: list[Column]
    """Without the steps that only a sweep shows."""
    boards: dict[Column, Board]
    """The ranking of each column that has a result."""
    sweeps: list[Sweep]
    failures: Sequence[Failure]

    def ranked_by(self, metric: str) -> dict[Column, Board]:
        return self.boards if metric == self.metric else _ranked(self.columns, metric, self.against)

    @property
    def measured(self) -> list[Column]:
        """Every column that has a result, steps included."""
        steps = (step for sweep in self.sweeps for step in sweep.steps)
        return [column for column in dict.fromkeys([*self.columns, *steps]) if column.results]


def arrange(
    results: Sequence[Result],
    metric: str,
    against: str | None,
    failures: Sequence[Failure] = (),
    *,
    from_study: bool = False,
) -> Layout:
    """A study gives its cells in the order to show them in, and those of its sweeps last."""
    require_choice("metric", metric, METRICS)
    groups = comparable_groups(results)
    place = {id(result): number for number, result in enumerate(results)}
    if from_study:
        groups.sort(key=lambda group: min(place[id(result)] for result in group))
    columns = list(map(_column, groups))
    if from_study:
        _mark_bases(columns, failures)
    for failure in failures:
        _column_for(failure, columns).failed.add(failure.model)
    sweeps = [sweep for swept in UNCUT for sweep in _sweeps(columns, swept)]
    # A step keeps its own column if that is the only place where some model would be described.
    steps = {step for s in sweeps for step in s.steps if step.results.keys() <= s.base.models}
    steps -= {sweep.base for sweep in sweeps if sweep.base.is_base or _is_last(sweep.base, sweeps)}
    shown = [column for column in columns if column not in steps]
    _tell_apart(shown)
    _name_steps(sweeps, shown)
    boards = _ranked(shown, metric, against)
    models = _model_order(columns, place, failures)
    is_known = against in (None, *models) or any(b.reference_is_named for b in boards.values())
    if not is_known and not from_study:
        raise unknown_name("model", str(against), models)
    position = {model: number for number, model in enumerate(models)}
    for sweep in sweeps:
        sweep.models.sort(key=lambda model: (position.get(model, inf), model))
    return Layout(metric, against, models, shown, boards, sweeps, failures)


def _ranked(columns: list[Column], metric: str, against: str | None) -> dict[Column, Board]:
    return {c: rank(list(c.results.values()), metric, against) for c in columns if c.results}


def _column(group: list[Result]) -> Column:
    result, label = group[0], dataset_label(group)
    shared = (value for key, value in setting(result).items() if key not in _SWEPT_IN_SETTING)
    given = deadline(result), result.spec.first, result.spec.train_size
    cut = {key: inf if value is None else value for key, value in zip(UNCUT, given, strict=True)}
    by_label = dict(zip(distinct_labels(group), group, strict=True))
    return Column(label or data_name(result), (label, *shared), cut, by_label)


def _mark_bases(columns: list[Column], failures: Sequence[Failure]) -> None:
    """A dataset's first column is its base, unless every model failed there."""
    failed = {(each.dataset, each.model) for each in failures if not each.step}
    for column in {column.name: column for column in reversed(columns)}.values():
        column.is_base = not any((column.name, model) in failed for model in column.results)


def _column_for(failure: Failure, columns: list[Column]) -> Column:
    """Adds the columns that it needs, where no model has a result."""
    related = [column for column in columns if column.name == failure.dataset]
    base = next((column for column in related if column.is_base), None)
    if base is None:
        family = related[0].family if related else failure.dataset
        columns.append(base := Column(failure.dataset, family, UNCUT, is_base=True))
    if not failure.step:
        return base
    swept, _, value = failure.step.partition("=")
    cut = base.cut | {swept: parse_duration(value) if swept == "until" else float(value)}
    step = next((column for column in related if column.cut == cut), None)
    if step is None:
        columns.append(step := Column(failure.dataset, base.family, cut))
    return step


def _sweeps(columns: list[Column], swept: str) -> Iterator[Sweep]:
    lines = defaultdict(list)
    for column in columns:
        lines[column.family, *(column.cut[key] for key in UNCUT if key != swept)].append(column)
    for line in lines.values():
        steps = sorted(line, key=lambda column: column.cut[swept])
        points = Counter(model for step in steps for model in step.models)
        if any(count > 1 for count in points.values()):
            base = next((step for step in steps if step.is_base), steps[-1])
            models = {model for step in steps if step is not base for model in step.models}
            yield Sweep(swept, base, steps, list(models))


def _is_last(column: Column, sweeps: list[Sweep]) -> bool:
    """Whether it is the base of every sweep that it is in."""
    return all(sweep.base is column for sweep in sweeps if column in sweep.steps)


def _tell_apart(columns: list[Column]) -> None:
    """Columns of one name get whatever their settings do not share, and failing that a number."""
    for namesakes in _namesakes([column for column in columns if column.results]):
        for column in namesakes:
            column.name += data_version(column.sample, [each.sample for each in namesakes])
    for namesakes in _namesakes(columns):
        parts = [title_parts(list(c.results.values()))[1:] if c.results else [] for c in namesakes]
        for column, own in zip(namesakes, parts, strict=True):
            differing = (part for part in own if not all(part in other for other in parts))
            column.name = ", ".join([column.name, *differing])
    names = numbered([column.name for column in columns], range(len(columns)))
    for column, name in zip(columns, names, strict=True):
        column.name = name


def _namesakes(columns: list[Column]) -> list[list[Column]]:
    by_name = defaultdict(list)
    for column in columns:
        by_name[column.name].append(column)
    return [each for each in by_name.values() if len(each) > 1]


def _name_steps(sweeps: list[Sweep], shown: list[Column]) -> None:
    named = set(shown)
    # From the least cut, since a step of one sweep may be the base of another.
    for sweep in sorted(sweeps, key=lambda sweep: tuple(sweep.base.cut.values()), reverse=True):
        for step in (step for step in sweep.steps if step not in named and step is not sweep.base):
            step.name = f"{sweep.base.name}, {step_name(sweep.setting, step)}"
            named.add(step)


def step_value(swept: str, step: Column) -> str:
    value = step.cut[swept]
    if swept == "train_size":
        return f"{100 * value:g}%"
    if value == inf:
        return "whole"
    return format_duration(value) if swept == "until" else f"{value:,.0f}"


def step_name(swept: str, step: Column) -> str:
    if step.cut[swept] == inf:
        return "whole cascades"
    if swept == "first" and step.cut[swept] == 1:
        return "the source alone"
    words = {
        "until": "the first {}",
        "first": "the first {} posts",
        "train_size": "{} of the labels",
    }
    return words[swept].format(step_value(swept, step))


def _model_order(
    columns: list[Column], place: dict[int, int], failures: Sequence[Failure]
) -> list[str]:
    """Each column lists some of the models in the given order; this merges those lists."""
    order: list[str] = []
    for column in columns:
        listed = sorted(column.results, key=lambda model: place[id(column.results[model])])
        for number, model in enumerate(listed):
            if model not in order:
                later = (order.index(each) for each in listed[number:] if each in order)
                order.insert(next(later, len(order)), model)
    return list(dict.fromkeys([*order, *(failure.model for failure in failures)]))
