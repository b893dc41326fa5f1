"""Calling a plugin's hooks, and checking what they return."""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

import cloudpickle
import numpy as np

from ..data.cascade import Cascade, Floats
from ..plugin.contract import blaming
from ..plugin.description import validate
from ..plugin.examples import Examples, freeze
from ..plugin.importing import load_plugin
from ..running.seeding import rewind_generators, seeded
from .model import AnyModel, Model
from .search import RACED_CURVE, is_behind
from .state import Fitted, Learner, Saved, as_plain

_FEATURE_SEED = 0
"""Features are shared between folds and seeds."""
_LOG_USAGE = "log takes single numbers by name, as in log(loss=0.7)"


class _Child:
    """Remembers the curves and choices of its largest fit, for its parent to report."""

    def __init__(self, learner: Learner, prefix: str) -> None:
        self.name, self.featurize, self.predict = learner.name, learner.featurize, learner.predict
        self._learner, self._prefix = learner, prefix
        self.forget()

    def forget(self) -> None:
        self._largest = -1
        self.curves: dict[str, list[float]] = {}
        self.chosen: dict[str, str] = {}

    def fit(
        self, train: Examples, validation: Examples, classes: Sequence[str], seed: int
    ) -> Fitted:
        fitted = self._learner.fit(train, validation, classes, seed)
        if len(train) > self._largest:
            self._largest = len(train)
            self.curves = {f"{self._prefix}.{key}": v for key, v in fitted.curves.items()}
            self.chosen = {f"{self._prefix}.{key}": v for key, v in fitted.chosen.items()}
        return fitted


class PluginLearner:
    def __init__(self, model: Model, make_child: Callable[[AnyModel], Learner]) -> None:
        self.name, self._stateless = model.plugin.name, model.plugin.stateless
        self._plugin = load_plugin(model.plugin.origin)
        self._children: list[_Child] = []
        callable_children: dict[str, Any] = {}
        for name, declared in model.children.items():
            pairs = zip(model.members(name), model.prefixes(name), strict=True)
            children = tuple(_Child(make_child(member), prefix) for member, prefix in pairs)
            callable_children[name] = children if isinstance(declared, tuple) else children[0]
            self._children += children
        self._params = validate(self._plugin, model.given).model_copy(update=callable_children)

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]:
        declared, params = self._plugin.feature_params, self._params
        if declared is not self._plugin.params:
            params = declared.model_construct(
                **{name: getattr(params, name) for name in declared.model_fields}
            )
        if not self._stateless:
            rewind_generators()
        with seeded(_FEATURE_SEED):
            returned = self._plugin.call("featurize", cascades=tuple(cascades), params=params)
            with blaming(self.name, "featurize"):
                items = list(returned.to_numpy() if hasattr(returned, "to_numpy") else returned)
        if len(items) != len(cascades):
            raise self._plugin.fault(
                "featurize", f"returned {len(items)} items for {len(cascades)} cascades"
            )
        freeze(items)
        return items

    def fit(
        self,
        train: Examples,
        validation: Examples,
        classes: Sequence[str],
        seed: int,
        pace: Sequence[float] = (),
    ) -> Fitted:
        curves: dict[str, list[float]] = {}
        chosen: dict[str, str] = {}

        def log(*unnamed: object, **points: float) -> bool:
            if unnamed:
                raise TypeError(f"{_LOG_USAGE}; use print for anything else")
            for name, value in points.items():
                try:
                    curves.setdefault(name, []).append(float(value))
                except (TypeError, ValueError):
                    raise TypeError(f"{_LOG_USAGE}, but {name} is {value!r:.60}") from None
            return is_behind(curves.get(RACED_CURVE, []), pace)

        for child in self._children:
            child.forget()
        with seeded(seed):
            state = self._plugin.call(
                "fit",
                train=train,
                validation=validation,
                classes=tuple(classes),
                params=self._params,
                seed=seed,
                log=log,
            )
        for child in self._children:
            curves |= child.curves
            chosen |= child.chosen
        return Fitted(self, state, tuple(classes), int(seed), curves, chosen)

    def predict(self, state: Fitted | Saved, items: Sequence[Any]) -> Floats:
        expected = (len(items), len(state.classes))
        if not len(items):
            return np.empty(expected)
        trained = state.state if isinstance(state, Fitted) else self._restore(state)
        with seeded(state.seed):
            returned = self._plugin.call(
                "predict", state=trained, items=tuple(items), params=self._params
            )
        return self._as_probabilities(_in_class_order(returned, state.classes), expected)

    def _as_probabilities(self, returned: Any, expected: tuple[int, int]) -> Floats:
        try:
            probabilities = np.asarray(returned).astype(np.float64)
        except (TypeError, ValueError, RuntimeError) as error:
            raise self._plugin.fault(
                "predict", f"did not return a table of numbers: {error}"
            ) from None
        if probabilities.shape != expected:
            raise self._plugin.fault(
                "predict",
                f"returned shape {probabilities.shape}; expected {expected}, "
                "a row per item and a column per class",
            )
        if not np.isfinite(probabilities).all():
            raise self._plugin.fault("predict", "returned NaN or infinity")
        if (probabilities < 0).any() or not np.allclose(probabilities.sum(axis=1), 1, atol=1e-4):
            raise self._plugin.fault(
                "predict", "returned rows that are not probabilities: at least 0, summing to 1"
            )
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def save(self, fitted: Fitted) -> Saved:
        if not self._plugin.saves:
            with blaming(self.name, "pickling its state, for lack of save and load hooks,"):
                return Saved(cloudpickle.dumps(fitted.state), fitted.classes, fitted.seed)
        returned = self._plugin.call("save", state=fitted.state, params=self._params)
        try:
            return Saved(as_plain(returned), fitted.classes, fitted.seed)
        except TypeError as error:
            raise self._plugin.fault("save", f"returned a {error}, which is not plain") from None

    def _restore(self, saved: Saved) -> Any:
        if saved.restored is None and isinstance(saved.data, bytes):
            with blaming(self.name, "unpickling its state"):
                saved.restored = pickle.loads(saved.data)
        elif saved.restored is None:
            saved.restored = self._plugin.call("load", saved=saved.data, params=self._params)
        return saved.restored


def _in_class_order(returned: Any, classes: Sequence[str]) -> Any:
    """A data frame whose columns name or number the classes is read by those, in any order."""
    headings = [each for each in getattr(returned, "columns", ()) if isinstance(each, str | int)]
    for wanted in list(classes), list(range(len(classes))):
        if len(headings) == len(wanted) and set(headings) == set(wanted):
            return returned[wanted]
    return returned
