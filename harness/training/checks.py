"""Small named checks that a plugin keeps the contract."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data.cascade import Floats
from ..data.loading import Data
from ..data.pruning import first_posts
from ..errors import ContractError, HarnessError, require_choice
from ..metrics import Predictions, score
from ..spec import TAKEN_BY, Spec, takes
from . import jobs
from .bench import SINGLES, Bench, small_experiment
from .runner import ModelRunner, Runner

SETTINGS = TAKEN_BY["check"]
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    message: str


class _Failed(Exception):
    pass


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise _Failed(otherwise)


def _require_same(first: Floats, second: Floats, otherwise: str) -> None:
    gap = np.abs(first - second).max()
    _require(gap <= _TOLERANCE, f"{otherwise} (probabilities differ by up to {gap:.2g})")


def hook_signatures(bench: Bench) -> None:
    """The hooks are marked, and name valid arguments without defaults."""
    # Loading the plugin has checked this, and a failure there is reported under this name.


def reads_only_its_arguments(bench: Bench) -> None:
    """A plugin that declares SELF_CONTAINED reads no file and no environment variable."""
    if bench.run.model.plugin.self_contained:
        _, found = bench.debut
        _require(not found, f"it declares SELF_CONTAINED, but reads {', '.join(found)}")


def output_shape(bench: Bench) -> None:
    """There is one picklable item per cascade, and one row of probabilities per item."""
    _ = bench.expected, bench.one_at_a_time


def repeatable(bench: Bench) -> None:
    """The same data and seed give the same probabilities."""
    expected = bench.expected
    again = bench.fit(bench.featurize(bench.cascades, bench.features.alone)).probabilities
    _require_same(expected, again, "a second run differs; draw all randomness from `seed`")


def keeps_no_state(bench: Bench) -> None:
    """A plugin that declares STATELESS is not changed by its earlier fits."""
    if bench.run.model.plugin.stateless:
        fresh, _ = bench.debut
        bench.fit(fold=bench.experiment.folds[1])
        _require_same(
            fresh,
            bench.fit().probabilities,
            "it declares STATELESS, but predicts differently after another fit",
        )


def order_independent(bench: Bench) -> None:
    """A prediction does not depend on the order of the items."""
    _require_same(bench.expected, bench.backwards, "reversing the items changed their predictions")


def batch_independent(bench: Bench) -> None:
    """A prediction does not depend on the other items."""
    alone = bench.one_at_a_time
    _require_same(bench.expected[:SINGLES], alone, "items predicted one at a time differ")


def featurize_learns_nothing(bench: Bench) -> None:
    """An item is the same whichever cascades are featurized with it."""
    _require(bench.features and not bench.refusal, str(bench.refusal))


def tiny_cascades(bench: Bench) -> None:
    """Single-node and edgeless cascades can be trained on and predicted."""
    largest = max(bench.cascades, key=lambda cascade: cascade.size)
    no_edges = replace(largest, follows=largest.follows[:0], edges=largest.edges[:0])
    cascades, rows = list(bench.cascades), bench.fold.train[:3]
    for row, size in zip(rows, (1, 2, 5), strict=False):
        cascades[row] = first_posts(no_edges, size)
    bench.fit(bench.featurize(cascades, bench.features.alone), batches=[rows])


def two_and_three_classes(bench: Bench) -> None:
    """The number of columns follows `classes`."""
    _ = bench.expected
    if len(bench.task.classes) > 2:
        classes, labels = (bench.task.classes[0], "rest"), bench.task.labels.clip(max=1)
        bench.fit(task=replace(bench.task, classes=classes, labels=labels))


def columns_follow_classes(bench: Bench) -> None:
    """Columns are in the order of `classes`, whatever those are called."""
    expected, (*others, last) = bench.expected, bench.task.classes
    # The last name stays, since some plugins know it. The others sort before it, or else after.
    for first_letter in "A~":
        renamed = (*(f"{first_letter}{number:03}" for number in range(len(others))), last)
        if np.array_equal(np.argsort(renamed), np.argsort(bench.task.classes)):
            continue
        # A plugin that is written for certain names may refuse others.
        with suppress(HarnessError):
            found = bench.fit(task=replace(bench.task, classes=renamed)).probabilities
            unsorted = expected[:, np.argsort(np.argsort(bench.task.classes))]
            kept = np.abs(expected - found).sum()
            moved = np.abs(unsorted[:, np.argsort(renamed)] - found).sum()
            _require(
                kept <= moved, "columns are sorted by name; `labels` are positions in `classes`"
            )
        return


def chance_on_shuffled_labels(bench: Bench) -> None:
    """Nothing carries labels from one fold to another."""
    rows = np.arange(len(bench.cascades))
    labels = np.random.default_rng(0).permutation(rows % len(bench.task.classes))
    probabilities = np.empty((len(rows), len(bench.task.classes)))
    for fold in bench.experiment.folds:
        shuffled = replace(bench.task, labels=labels)
        probabilities[fold.test] = bench.fit(task=shuffled, fold=fold).probabilities
    auc = score(Predictions(labels, labels, probabilities, rows, rows, rows * 0, rows * 0), "auc")
    # Chance is 0.5, with a standard error of about 0.6 / sqrt(cascades) at most.
    is_chance = auc is not None and auc < 0.5 + 2 / np.sqrt(len(rows))
    _require(is_chance, f"AUC is {auc:.2f} on random labels; keep no state between fits")


def saves_and_loads(bench: Bench) -> None:
    """A plugin with `save` and `load` hooks predicts the same after them."""
    if bench.run.model.plugin.saves:
        outcome = bench.fit(save=True)
        cascades = [bench.cascades[row] for row in bench.fold.test]
        again = bench.run.start(jobs.predict, outcome.saved, [cascades], bench.features.alone)
        _require_same(outcome.probabilities, bench.run.finish(again)[0], "a loaded state differs")


CHECKS: dict[str, Callable[[Bench], None]] = {
    function.__name__: function
    for function in (
        hook_signatures,
        # These two begin a new process, which is cheapest before any other has fitted.
        reads_only_its_arguments,
        keeps_no_state,
        output_shape,
        repeatable,
        order_independent,
        batch_independent,
        featurize_learns_nothing,
        tiny_cascades,
        two_and_three_classes,
        columns_follow_classes,
        chance_on_shuffled_labels,
        saves_and_loads,
    )
}


@takes(SETTINGS)
def check(
    plugin: Any, data: Data = None, *, only: Sequence[str] = (), **settings: Any
) -> list[Check]:
    """Run every check, or those named in `only`, on a sample of `data` or on simulated cascades."""
    spec = Spec.of(settings, SETTINGS, data=data)
    for name in only:
        require_choice("check", name, list(CHECKS))
    # One worker, so that a plugin that may share a process always does.
    with Runner(jobs=1, cached=False) as runner:
        try:
            (configured,) = runner.configure([plugin], spec)
        except ContractError as error:
            return [Check("hook_signatures", False, str(error))]
        bench = Bench(ModelRunner(runner, configured.model), small_experiment(spec))
        return [_run(name, bench) for name in CHECKS if name in only or not only]


def _run(name: str, bench: Bench) -> Check:
    try:
        CHECKS[name](bench)
    except (_Failed, HarnessError) as failure:
        return Check(name, False, str(failure))
    return Check(name, True, str(CHECKS[name].__doc__))
