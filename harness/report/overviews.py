"""The tables that span datasets: the main one, a sweep's, and those that say what was run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean

from ..files import shareable
from ..metrics import SIGNIFICANCE
from ..results.comparison import Board, Entry
from ..results.naming import decision_rules, title_parts
from ..results.schema import Result
from . import findings, wording
from .layout import Column, Layout, Sweep, step_value
from .sheet import ABSENT, FAILED, Cell, Score, Table

SWEPT = {"until": "Deadline", "first": "Posts seen", "train_size": "Training data"}
INTERVALS = "Brackets hold 95% intervals."
_WORSE, _BETTER = "†", "‡"
_CLASSES_LISTED = 8
_RULES = {
    "mcc": "decision thresholds set by class frequency",
    "argmax": "the likeliest class as the answer",
}


def settings_in_words(columns: Sequence[Column]) -> str:
    """Each dataset's split and decision rule, with whatever else was set."""
    names = defaultdict(list)
    for column in columns:
        names[_setting(column)].append(column.name)
    return " ".join(f"{findings.listed(each)}: {setting}." for setting, each in names.items())


def _setting(column: Column) -> str:
    if not column.results:
        return "no model finished"
    _, *parts, _rule = title_parts(list(column.results.values()))
    # The default task means every class that the data has, even if they are two.
    said = [part for part in parts if part != "multiclass"]
    return ", ".join(
        ["SIMULATED data"] * column.sample.simulated + [*said, _rules_in_words(column)]
    )


def _rules_in_words(column: Column) -> str:
    models = defaultdict(list)
    for model, result in column.results.items():
        models[result.spec.decision].append(findings.quoted(model))
    usual, *others = sorted(models, key=lambda rule: (-len(models[rule]), rule))
    exceptions = (f" (for {findings.listed(models[rule])}, {_RULES[rule]})" for rule in others)
    return _RULES[usual] + "".join(exceptions)


def _missing(column: Column, model: str) -> str:
    return FAILED if model in column.failed else ABSENT


def _missing_explained(rows: list[list[Cell]]) -> list[str]:
    meanings = {FAILED: "ended in an error", ABSENT: "was not asked for"}
    cells = {cell for row in rows for cell in row[1:]}
    return [f"A cell that says “{word}” {meanings[word]}." for word in meanings if word in cells]


def main_table(layout: Layout, metric: str) -> Table:
    boards = layout.ranked_by(metric)
    cells = {
        (entry.label, column): _marked(entry, board)
        for column, board in boards.items()
        for entry in board.entries
    }
    run = {model for column in layout.columns for model in (*column.results, *column.failed)}
    rows: list[list[Cell]] = [
        [model, *(cells.get((model, each)) or _missing(each, model) for each in layout.columns)]
        for model in layout.models
        if model in run
    ]
    sentences = [
        INTERVALS,
        *_marks_explained(layout, boards),
        *_missing_explained(rows),
        settings_in_words(layout.columns),
    ]
    header = ["Model", *(column.name for column in layout.columns)]
    title = f"{wording.heading(metric)} of each model on each dataset"
    return Table(f"main {metric}", header, rows, title, " ".join(sentences))


def _marked(entry: Entry, board: Board) -> Score:
    found, highest = (each.result.estimate(board.metric) for each in (entry, board.entries[0]))
    gap, cell = entry.difference, wording.score_cell(found)
    assert isinstance(cell, Score)
    mark = (_BETTER if gap.estimate > 0 else _WORSE) if gap and gap.significant else ""
    return replace(cell, mark=mark, bold=len(board.entries) > 1 and found.value == highest.value)


def _marks_explained(layout: Layout, boards: dict[Column, Board]) -> list[str]:
    tested = {column: board for column, board in boards.items() if len(board.entries) > 1}
    if not tested:
        return []
    test = (
        f"by a paired test at p below {SIGNIFICANCE}, corrected for the comparisons in its column"
    )
    sentences = ["Bold is the highest in a column."]
    if not any(board.reference_is_named for board in tested.values()):
        sentences.append(f"{_WORSE} is worse than the highest, {test}.")
    else:
        sentences.append(f"{_BETTER} is better and {_WORSE} worse than {layout.against}, {test}.")
    lacking = [column.name for column, board in tested.items() if not board.reference_is_named]
    if layout.against is not None and lacking:
        sentences.append(
            f"{layout.against} has no result on {findings.listed(lacking)}, "
            "so the tests there are against the highest."
        )
    if once := [column.name for column in tested if len(column.sample.folds) == 1]:
        sentences.append(
            f"On {findings.listed(once)} each model was trained once, "
            "so the tests do not allow for luck in training."
        )
    return sentences


def sweep_title(sweep: Sweep, metric: str) -> str:
    by = {"until": "deadline", "first": "number of posts seen", "train_size": "training size"}
    return f"{wording.heading(metric)} by {by[sweep.setting]} on {sweep.base.name}"


def sweep_table(sweep: Sweep, metric: str) -> Table:
    def cell(step: Column, model: str) -> Cell:
        result = step.newest.get(model)
        return wording.score_cell(result.estimate(metric)) if result else _missing(step, model)

    rows: list[list[Cell]] = [
        [step_value(sweep.setting, step), *(cell(step, model) for model in sweep.models)]
        for step in sweep.steps
    ]
    measured = [step for step in (sweep.base, *sweep.steps) if step.results]
    sentences = [
        findings.SWEEP_MEANINGS[sweep.setting],
        INTERVALS,
        *_missing_explained(rows),
        settings_in_words(measured[:1]),
    ]
    header = [SWEPT[sweep.setting], *sweep.models]
    if sweep.setting == "train_size":
        header.append("Cascades trained on")
        for row, step in zip(rows, sweep.steps, strict=True):
            sizes = [fold.train or 0 for fold in step.sample.folds] if step.results else []
            row.append(round(mean(sizes)) if any(sizes) else "unknown")
    title = sweep_title(sweep, metric)
    name, explanation = f"sweep {sweep.setting}", " ".join(sentences)
    return Table(name, header, rows, title, explanation, columns_are="Model")


def models_table(layout: Layout) -> Table:
    described = {
        model: " ".join([findings.model_in_words(result), *_exceptions(model, layout)])
        for column in reversed(layout.measured)
        for model, result in column.results.items()
    }
    rows = [[model, described.get(model, "It failed everywhere.")] for model in layout.models]
    return Table("models", ["Model", "What it is"], rows, "The models", is_text=True)


def _usual_features(column: Column) -> tuple[str, ...]:
    """What most of its models were given; in a tie, the most features."""
    uses = Counter(tuple(sorted(result.spec.features)) for result in column.results.values())
    return max(uses, key=lambda features: (uses[features], len(features)))


def _features_in_words(features: Sequence[str]) -> str:
    return findings.listed(list(map(findings.quoted, features)))


def _exceptions(model: str, layout: Layout) -> list[str]:
    """What holds for this model on some datasets only."""
    datasets = defaultdict(list)
    for column in (column for column in layout.boards if model in column.results):
        result = column.results[model]
        if (features := tuple(sorted(result.spec.features))) != _usual_features(column):
            given = f"these of the data's features: {_features_in_words(features)}"
            none = "none of the data's features"
            datasets[f"it is given {given if features else none}"].append(column.name)
        if result.spec.plugin == "audience" and not wording.names_accounts(result):
            datasets["no accounts are named, so it is only its fallback"].append(column.name)
    return [f"On {findings.listed(names)}, {what}." for what, names in datasets.items()]


def datasets_table(layout: Layout) -> Table:
    rows: list[list[Cell]] = []
    for column in layout.boards:
        result = column.sample
        counts = Counter(result.cascades.labels).most_common()
        classes = [f"{result.classes[label]} ({count:,})" for label, count in counts]
        if rest := classes[_CLASSES_LISTED:]:
            classes[_CLASSES_LISTED:] = [f"and {len(rest):,} more"]
        repeats = f", {result.repeats} repeats" if result.repeats > 1 else ""
        rows.append(
            [
                column.name + " (SIMULATED)" * result.simulated,
                ", ".join(classes),
                f"{result.tested:,} of {len(result.cascades.ids):,}",
                result.split.description + repeats,
                decision_rules(list(column.results.values())),
            ]
        )
    header = ["Dataset", "Classes (cascades)", "Tested", "Split", "Decision rule"]
    explanation = "Each dataset's labelled cascades, and how they were divided for testing."
    if any(r.spec.features for column in layout.boards for r in column.results.values()):
        header.append("Features")
        for row, column in zip(rows, layout.boards, strict=True):
            row.append(", ".join(_usual_features(column)) or "none")
        explanation += (
            " Its features are offered to every model, unless the table of models says otherwise."
        )
    return Table("datasets", header, rows, "The data", explanation, is_text=True)


def _data_fingerprints(name: str, result: Result) -> Iterator[tuple[str, str, str]]:
    """Kind, name and fingerprint: of the cascades alone, and then with the features taken."""
    for kind, record in ("Data", result.data), ("Test data", result.test_data):
        if record:
            source = shareable(record.name)
            yield kind, name if name == source else f"{name} ({source})", record.bare_fingerprint
            if record.fingerprint != record.bare_fingerprint:
                features = _features_in_words(result.spec.features) or "its features"
                yield kind, f"{name} with {features}", record.fingerprint


def versions_table(layout: Layout) -> Table:
    """A row for each thing that must be the same for the scores to be."""
    facts: dict[tuple[str, str], dict[str, None]] = {}
    results = [pair for column in layout.measured for pair in column.results.items()]
    for column in layout.boards or layout.measured:
        for result in column.results.values():
            for kind, name, fingerprint in _data_fingerprints(column.name, result):
                facts.setdefault((kind, name), {})[fingerprint] = None
    for model, result in results:
        facts.setdefault(("Model", model), {})[(result.model.digest or "unknown")[:16]] = None
    for _, result in results:
        for library, version in result.versions.items():
            facts.setdefault(("Software", library), {})[version] = None
    rows = [[*what, ", ".join(values)] for what, values in facts.items()]
    explanation = (
        "A fingerprint is a checksum. A dataset has one of its cascades and labels, and another "
        "with each set of features that was taken. A model's is of its code and parameters alone, "
        "so models that differ only in their features or decision rule share one."
    )
    header = ["Kind", "Name", "Fingerprint or version"]
    return Table("versions", header, rows, "Versions and fingerprints", explanation, 2, True)
