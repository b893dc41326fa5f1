"""Small named checks that a plugin keeps the contract. They run on simulated cascades."""

import pickle
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Floats, Integers, build_cascade
from ..data.pruning import prune
from ..data.simulator import simulate
from ..errors import ContractError, HarnessError, require_choice
from ..mediaeval.tasks import make_task
from ..metrics import scores
from ..plugin.examples import Examples
from .configure import configure
from .model import Fitted, Learner, pickle_items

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


class _Bench:
    """A model, a small dataset whose last quarter is held out, and a first fit to compare with."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.dataset = simulate(cascades=180, seed=1)
        self.task = make_task(self.dataset, "multiclass")
        self.held_out = len(self.dataset.ids) * 3 // 4

    @cached_property
    def items(self) -> list[Any]:
        return self.learner.featurize(self.dataset.cascades)

    @cached_property
    def fitted(self) -> Fitted:
        return self.fit(self.items[: self.held_out], self.task.labels, self.task.classes)

    @cached_property
    def expected(self) -> Floats:
        return self.predict(self.items[self.held_out :])

    def fit(self, items: Sequence[Any], labels: Integers, classes: Sequence[str]) -> Fitted:
        examples = Examples(tuple(items), labels[: len(items)].copy(), np.arange(len(items)))
        return self.learner.fit(*examples.hold_out(seed=0), classes, seed=0)

    def predict(self, items: Sequence[Any]) -> Floats:
        return self.learner.predict(self.fitted, items)


def hook_signatures(bench: _Bench) -> None:
    """The three hooks are marked, and name valid arguments without defaults."""
    # Loading the plugin has checked the signatures; what is left is that workers can load it too.
    pickle.loads(pickle_items(bench.learner.plugin.name, [bench.learner]))


def output_shape(bench: _Bench) -> None:
    """There is one picklable item per cascade, and one row of probabilities per item."""
    items = pickle.loads(pickle_items(bench.learner.plugin.name, bench.items))
    bench.predict(items[bench.held_out :])
    bench.predict(items[-1:])


def repeatable(bench: _Bench) -> None:
    """The same data and seed give the same probabilities."""
    expected = bench.expected
    items = bench.learner.featurize(bench.dataset.cascades)
    again = bench.fit(items[: bench.held_out], bench.task.labels, bench.task.classes)
    repeated = bench.learner.predict(again, items[bench.held_out :])
    _require_same(expected, repeated, "a second run differs; draw all randomness from `seed`")


def order_independent(bench: _Bench) -> None:
    """A prediction does not depend on the order of the items."""
    backwards = bench.predict(bench.items[bench.held_out :][::-1])[::-1]
    _require_same(bench.expected, backwards, "reversing the items changed their predictions")


def batch_independent(bench: _Bench) -> None:
    """A prediction does not depend on the other items."""
    alone = np.concatenate([bench.predict([item]) for item in bench.items[bench.held_out :][:8]])
    _require_same(bench.expected[:8], alone, "items predicted one at a time differ")


def featurize_learns_nothing(bench: _Bench) -> None:
    """An item is the same whichever cascades are featurized with it."""
    cascades = bench.dataset.cascades[bench.held_out :][:8]
    alone = [bench.learner.featurize([cascade])[0] for cascade in cascades]
    otherwise = "items depend on the other cascades; learn scalers and vocabularies in `fit`"
    for single, together in zip(alone, bench.items[bench.held_out :], strict=False):
        # Trees may not notice a small shift, so plain arrays are compared directly as well.
        if isinstance(single, np.ndarray) and single.dtype.kind in "fiu":
            same = single.shape == together.shape and np.allclose(single, together, equal_nan=True)
            _require(same, otherwise)
    _require_same(bench.expected[:8], bench.predict(alone), otherwise)


def tiny_cascades(bench: _Bench) -> None:
    """Single-node and edgeless cascades can be trained on and predicted."""
    tiny = bench.learner.featurize([_edgeless(1), _edgeless(2), _edgeless(5)])
    items = [*tiny, *bench.items[len(tiny) : bench.held_out]]
    bench.learner.predict(bench.fit(items, bench.task.labels, bench.task.classes), tiny)


def _edgeless(size: int) -> Cascade:
    nodes, counts = np.arange(size), np.zeros(size)
    follows = np.empty((0, 2), np.int64)
    cascade = build_cascade(
        "", -1 - nodes, nodes.astype(np.float64), follows, counts, counts, repairs=Counter()
    )
    return prune(cascade, "spread", None)


def two_and_three_classes(bench: _Bench) -> None:
    """The number of columns follows `classes`."""
    bench.predict(bench.items[bench.held_out :])
    task = make_task(bench.dataset, "binary")
    fitted = bench.fit(bench.items[: bench.held_out], task.labels, task.classes)
    bench.learner.predict(fitted, bench.items[bench.held_out :])


def columns_follow_classes(bench: _Bench) -> None:
    """Columns are in the order of `classes`, whatever those are called."""
    expected, names = bench.expected, ("a", "b", bench.task.classes[-1])
    # A plugin that is written for WICO's names may refuse others.
    with suppress(HarnessError):
        renamed = bench.fit(bench.items[: bench.held_out], bench.task.labels, names)
        probabilities = bench.learner.predict(renamed, bench.items[bench.held_out :])
        swapped = np.abs(expected[:, [0, 2, 1]] - probabilities).sum()
        kept = np.abs(expected - probabilities).sum()
        _require(
            kept <= swapped, "columns are sorted by name; train on `labels`, which are positions"
        )


def chance_on_shuffled_labels(bench: _Bench) -> None:
    """Nothing carries labels from one fold to another."""
    rows = np.arange(len(bench.items))
    labels = np.random.default_rng(0).permutation(rows % len(bench.task.classes))
    probabilities = np.empty((len(rows), len(bench.task.classes)))
    for train, test in Examples(tuple(bench.items), labels, rows).folds(3, seed=0):
        fitted = bench.fit([bench.items[row] for row in train], labels[train], bench.task.classes)
        probabilities[test] = bench.learner.predict(fitted, [bench.items[row] for row in test])
    auc = scores.auc(labels, probabilities)
    # Chance is 0.5, with a standard error of about 0.05 at this size.
    _require(auc and auc < 0.68, f"AUC is {auc:.2f} on random labels; keep no state between fits")


CHECKS: dict[str, Callable[[_Bench], None]] = {
    function.__name__: function
    for function in (
        hook_signatures,
        output_shape,
        repeatable,
        order_independent,
        batch_independent,
        featurize_learns_nothing,
        tiny_cascades,
        two_and_three_classes,
        columns_follow_classes,
        chance_on_shuffled_labels,
    )
}


def check(
    plugin: Any, *, params: Mapping[str, Any] | None = None, only: Sequence[str] = ()
) -> list[Check]:
    """Run every check, or those named in `only`, without the cache."""
    for name in only:
        require_choice("check", name, list(CHECKS))
    try:
        bench = _Bench(configure([plugin], params, cached=False)[0].learner)
    except ContractError as error:
        return [Check("hook_signatures", False, str(error))]
    checks = []
    for name in only or CHECKS:
        outcome = Check(name, True, str(CHECKS[name].__doc__))
        try:
            CHECKS[name](bench)
        except (_Failed, HarnessError) as failure:
            outcome = replace(outcome, passed=False, message=str(failure))
        checks.append(outcome)
    return checks
