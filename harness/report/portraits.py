"""Pictures of cascades that a model got right and wrong, for which the data itself is needed."""

from collections.abc import Sequence
from contextlib import suppress

from ..data.dataset import Dataset
from ..data.loading import Data, load
from ..data.pruning import prune
from ..data.simulator import DEFAULT_NAME
from ..errors import InputError
from ..mediaeval.tasks import task_dataset
from ..results.naming import deadline
from ..results.schema import DataRecord, Result
from . import breakdowns
from .figures import BREAKDOWN, Figure
from .findings import quoted

_MOST_POSTS = 300


def dataset_to_draw(data: Data, results: Sequence[Result]) -> Dataset | None:
    """Only `data` or the built-in simulation, so that a page passes on nobody's data unasked."""
    if data is None:
        return load(None) if any(result.data.name == DEFAULT_NAME for result in results) else None
    # A table must be read as it was for the evaluation, and the results may differ in that.
    readings = [(tuple(result.spec.columns.items()), result.spec.dates) for result in results]
    name, refusals = None, []
    for columns, dates in dict.fromkeys([*readings, ((), None)]):
        try:
            dataset = load(data, columns=dict(columns), dates=dates)
        except InputError as error:
            refusals.append(error)
            continue
        if any(_measured_on(result, dataset) for result in results):
            return dataset
        name = dataset.name
    raise InputError(f"none of these results was measured on {name}") if name else refusals[0]


def _measured_on(result: Result, dataset: Dataset) -> bool:
    records = filter(None, (result.data, result.test_data))
    return any(_as_recorded(dataset, record, result) is not None for record in records)


def _as_recorded(dataset: Dataset, record: DataRecord, result: Result) -> Dataset | None:
    """The dataset, less what the result's task and classes left out; None if it is another."""
    with suppress(InputError):
        dataset = task_dataset(dataset.with_features(()), result.spec.task)
        kept = set(result.cascades.ids).intersection(dataset.ids)
        if kept and dataset.fingerprint != record.bare_fingerprint:
            dataset = dataset.subset([*kept, *dataset.test_ids])
    return dataset if dataset.fingerprint == record.bare_fingerprint else None


def example_figures(result: Result, dataset: Dataset) -> list[Figure]:
    tested = _as_recorded(dataset, result.test_data or result.data, result)
    if tested is None:
        return []
    return [_example(kind, row, result, tested) for kind, row in breakdowns.example_rows(result)]


def _example(kind: str, row: int, result: Result, tested: Dataset) -> Figure:
    rows, spec = result.predictions, result.spec
    # Equal fingerprints mean equal rows, whatever the ids are called. A test dataset's come last.
    first_row = len(result.cascades.ids) - len(tested.ids)
    whole = tested.whole.cascades[rows.cascade[row] - first_row]
    cascade = prune(
        whole, spec.prune, deadline(result), min(spec.first or _MOST_POSTS, _MOST_POSTS)
    )
    label, predicted, given = rows.labels[row], rows.predicted[row], rows.probabilities[row]
    names = list(map(quoted, result.classes))
    said = (
        f"Its class is {names[label]}, and the model said {names[predicted]} "
        f"with a probability of {given[predicted]:.0%}."
    )
    if given[predicted] < given.max():
        said += (
            f" {names[given.argmax()]} was likelier ({given.max():.0%}), "
            "but the decision rule allows for how common each class is."
        )
    if result.cascades.sizes[rows.cascade[row]] > cascade.size:
        said += f" Its first {cascade.size} posts are drawn."
    title = f"{kind}: cascade {result.cascades.ids[rows.cascade[row]]}"
    return Figure("cascade", title, said, BREAKDOWN, lambda charts: charts.cascade(cascade))
