"""Everything that a report holds, as sentences, tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..data.dataset import Dataset
from ..metrics import METRICS
from ..results.comparison import Board, Entry
from ..results.schema import Result
from . import breakdowns, figures, findings, overviews, tabulate, wording
from .breakdowns import Bin
from .figures import Figure
from .file_names import FileNames
from .layout import Column, Layout, Sweep
from .portraits import example_figures
from .sheet import Cell, Table

_MOST_CONFUSION_COLUMNS = 6


@dataclass(frozen=True)
class ModelPart:
    label: str
    choices: str
    confusion: Table
    figures: list[Figure]


@dataclass(frozen=True)
class DatasetPart:
    name: str
    result: Result
    """The best model's."""
    winner: str
    verdicts: list[str]
    ranking: list[Table | Figure]
    weakest_class: str
    classes: Table
    unknown_accounts: str
    is_near_chance: bool
    breakdowns: list[Table | Figure]
    models: list[ModelPart]
    examples: list[Figure]
    suspect: list[str]


@dataclass(frozen=True)
class SweepPart:
    dataset: str
    finding: str
    figure: Figure | None
    table: Table


class Contents:
    def __init__(self, layout: Layout, dataset: Dataset | None) -> None:
        self.layout, self._dataset = layout, dataset
        self._table_name, self._figure_name = FileNames(), FileNames()
        self.tables: list[Table] = []
        """Those that get files of their own."""
        self.figures: list[Figure] = []
        self.main = self._table(overviews.main_table(layout, layout.metric))
        self.models = self._table(overviews.models_table(layout))
        self.data = self._table(overviews.datasets_table(layout))
        self.versions = self._table(overviews.versions_table(layout))
        self.datasets = [self._dataset_part(*each) for each in layout.boards.items()]
        self.sweeps = list(map(self._sweep_part, layout.sweeps))
        self.failures = findings.failures_in_words(layout.failures)

    def add_other_metrics(self) -> None:
        for metric in METRICS:
            if metric != self.layout.metric:
                self._table(overviews.main_table(self.layout, metric))

    def _table(self, table: Table, *about: str) -> Table:
        table = replace(table, name=self._table_name(table.name, *about))
        if table.rows:
            self.tables.append(table)
        return table

    def _figure(self, figure: Figure, *about: str) -> Figure:
        figure.name = self._figure_name(figure.name, *about)
        self.figures.append(figure)
        return figure

    def _board_table(self, table: Table, title: str, meaning: str, column: Column) -> Table:
        explanation = f"{meaning} {overviews.INTERVALS} {overviews.settings_in_words([column])}"
        titled = replace(table, title=f"{title} on {column.name}", explanation=explanation)
        return self._table(titled, column.name)

    def _sweep_part(self, sweep: Sweep) -> SweepPart:
        metric, name = self.layout.metric, sweep.base.name
        curve = figures.sweep_curve(sweep, metric, self.layout.models)
        return SweepPart(
            name,
            findings.sweep_in_words(sweep, metric),
            curve and self._figure(curve, name),
            self._table(overviews.sweep_table(sweep, metric), name),
        )

    def _dataset_part(self, column: Column, board: Board) -> DatasetPart:
        best = board.entries[0]
        known = breakdowns.mcc_by_known_accounts(board)
        examples = example_figures(best.result, self._dataset) if self._dataset else []
        meaning = (
            "Precision is the share of a model's answers of that class that are right, recall the "
            "share of the class that it finds, and F1 a mean of the two."
        )
        classes = tabulate.board_classes(board)
        if any("undefined" in row[2:] for row in classes.rows):
            meaning += " A score is undefined for a class that is never predicted or never tested."
        return DatasetPart(
            name=column.name,
            result=best.result,
            winner=findings.winner(board),
            verdicts=wording.verdicts(board),
            ranking=self._ranking(column, board),
            weakest_class=findings.weakest_class(best),
            classes=self._board_table(classes, "Scores per class", meaning, column),
            unknown_accounts=findings.on_unknown_accounts(best, known[best.label]),
            is_near_chance=findings.is_near_chance(known[best.label]),
            breakdowns=self._breakdowns(column, board, known),
            models=[self._model_part(column, *each) for each in enumerate(board.entries)],
            examples=[self._figure(each, column.name) for each in examples],
            suspect=[*best.result.split.notes, *wording.audit_findings(best.result.audit)],
        )

    def _ranking(self, column: Column, board: Board) -> list[Table | Figure]:
        on, scores = column.name, tabulate.board_scores(board)
        items: list[Table | Figure] = [
            self._board_table(scores, "All four scores", "Higher is better.", column)
        ]
        if len(board.entries) > 1:
            meaning = (
                f"Each model's score minus that of {findings.quoted(board.reference.label)}, on "
                "the same cascades. A p below 0.05 means that luck is an unlikely cause."
            )
            items += [
                self._board_table(tabulate.board_gaps(board), "Differences", meaning, column),
                self._figure(figures.ranking(board, on), on),
                self._figure(figures.gaps(board, on), on),
            ]
        return items

    def _breakdowns(
        self, column: Column, board: Board, known: Mapping[str, list[Bin]]
    ) -> list[Table | Figure]:
        by_size = breakdowns.mcc_by_size(board)
        tables: list[Table | Figure] = []
        drawn = []
        for name, axis, meaning, bins in (
            (
                "known accounts",
                "Known accounts",
                "Tested cascades are grouped by how many of their accounts were seen in training.",
                known,
            ),
            ("size", "Posts", "Tested cascades are grouped by how many posts they have.", by_size),
        ):
            if len(bins[board.reference.label]) > 1:
                if any(each.mcc is None for each in bins[board.reference.label]):
                    meaning += " Where all are of one class, there is no MCC."
                table = self._board_table(_bin_table(name, bins), f"MCC by {name}", meaning, column)
                tables.append(table)
                # The line of a model that always gives one answer is the line of chance.
                lines = {e.label: bins[e.label] for e in board.entries if not e.result.collapsed}
                if lines:
                    order = self.layout.models
                    drawn.append(figures.binned(name, table.title, meaning, axis, lines, order))
        if len(column.sample.folds) > 1:
            drawn.append(figures.folds(board, column.name))
        return [*tables, *(self._figure(each, column.name) for each in drawn)]

    def _model_part(self, column: Column, rank: int, entry: Entry) -> ModelPart:
        result, about = entry.result, (column.name, entry.label)
        if len(result.classes) <= _MOST_CONFUSION_COLUMNS:
            table = tabulate.confusion(result)
            meaning = "Rows are true classes and columns answers: the diagonal holds right ones."
        else:
            table = tabulate.confusion_in_words(result)
            meaning = "For each true class, how many cascades got each answer."
        table = replace(
            table,
            name=self._table_name(table.name, *about),
            title=f"Answers of {findings.quoted(entry.label)} on {column.name}",
            explanation=meaning + " Counts are summed over repeats." * (result.repeats > 1),
        )
        drawn = [self._figure(each, *about) for each in figures.of_model(entry, column.name, rank)]
        return ModelPart(entry.label, wording.choices(result), table, drawn)


def _bin_table(name: str, bins: Mapping[str, Sequence[Bin]]) -> Table:
    shared = next(iter(bins.values()))
    rows: list[list[Cell]] = [["(cascades)", *(each.cascades for each in shared)]]
    rows += (
        [model, *(wording.score_cell(each.mcc) if each.mcc else "one class" for each in own)]
        for model, own in bins.items()
    )
    unit = "posts" if name == "size" else "known"
    return Table(name, ["Model", *(f"{each.name} {unit}" for each in shared)], rows)
