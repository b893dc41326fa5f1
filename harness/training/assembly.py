"""From a model to a learner, with a process of its own for each part that needs one.

A child or a grid's candidate shares its parent's process only if it keeps no state, and is the
same plugin or both are bundled. Otherwise each of its fits starts from freshly imported code.
Either way, what it does to its items reaches no later call.
"""

from __future__ import annotations

import os
import pickle
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import cloudpickle
import numpy as np

from ..data.cascade import Cascade, Floats
from ..plugin.contract import blaming
from ..plugin.examples import Examples, freeze
from ..running import code, serving, watching
from ..running.backend import Usage
from ..running.worker import NO_GPU, Worker
from .calling import PluginLearner
from .model import AnyModel, Search
from .outline import outline
from .search import SearchLearner
from .state import Fitted, Learner, Saved


def assemble(model: AnyModel) -> Learner:
    company = model.plugin.origin.company
    if serving.in_worker() and not model.plugin.origin.is_bundled:
        watching.watch_files()

    def make_child(child: AnyModel) -> Learner:
        can_share = child.plugin.stateless and child.plugin.origin.company == company
        if serving.in_worker() and not can_share:
            return _Isolated(child)
        # A search only hands its items on, and the bundled plugins only read theirs.
        changes_no_item = isinstance(child, Search) or child.plugin.origin.is_bundled
        return assemble(child) if changes_no_item else _GivenCopies(assemble(child))

    if isinstance(model, Search):
        return SearchLearner(model, make_child)
    return PluginLearner(model, make_child)


def pickle_items(plugin: str, items: object) -> bytes:
    with blaming(plugin, "pickling what featurize returned"):
        return bytes(cloudpickle.dumps(items))


class _GivenCopies:
    """A learner in this process that gets its own items in each call, as an isolated one does."""

    def __init__(self, learner: Learner) -> None:
        self.name, self._learner = learner.name, learner

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]:
        return self._learner.featurize(cascades)

    def fit(
        self,
        train: Examples,
        validation: Examples,
        classes: Sequence[str],
        seed: int,
        pace: Sequence[float] = (),
    ) -> Fitted:
        train, validation = (replace(e, items=self._copies(e.items)) for e in (train, validation))
        return self._learner.fit(train, validation, classes, seed, pace)

    def predict(self, state: Fitted | Saved, items: Sequence[Any]) -> Floats:
        return self._learner.predict(state, self._copies(items))

    def save(self, fitted: Fitted) -> Saved:
        return self._learner.save(fitted)

    def _copies(self, items: Sequence[Any]) -> tuple[Any, ...]:
        copies: tuple[Any, ...] = pickle.loads(pickle_items(self.name, tuple(items)))
        freeze(copies)
        return copies


class _Process:
    """A worker that holds one learner, and lasts as long as this object."""

    def __init__(self, model: AnyModel) -> None:
        self._worker = Worker(os.environ.get("CUDA_VISIBLE_DEVICES", NO_GPU))
        weakref.finalize(self, self._worker.close)
        self.call(_Guest.arrive, model)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        known = dict(code.pinned)
        code.merge(known, code.used)
        reply = self._worker.ask(function, arguments, known)
        watching.opened += reply.opened
        return Usage(code.used, serving.children_libraries).take(reply)


@dataclass(frozen=True)
class _Sealed:
    """An item of a class that only the child's process has imported."""

    pickled: bytes
    maker: _Process | None = field(default=None, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Sealed, (self.pickled,)

    def __outline__(self) -> Any:
        return self.maker.call(_Guest.outline, self) if self.maker else self.pickled


class _Isolated:
    def __init__(self, model: AnyModel) -> None:
        self.name, self._model = model.plugin.name, model

    @cached_property
    def _featurizer(self) -> _Process:
        return _Process(self._model)

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]:
        items = self._featurizer.call(_Guest.featurize, tuple(cascades))
        freeze(items)
        return [replace(i, maker=self._featurizer) if type(i) is _Sealed else i for i in items]

    def fit(
        self,
        train: Examples,
        validation: Examples,
        classes: Sequence[str],
        seed: int,
        pace: Sequence[float] = (),
    ) -> Fitted:
        process = _Process(self._model)
        curves, chosen = process.call(_Guest.fit, train, validation, tuple(classes), seed, pace)
        return Fitted(self, process, tuple(classes), int(seed), curves, chosen)

    def predict(self, state: Fitted | Saved, items: Sequence[Any]) -> Floats:
        if isinstance(state, Saved) and state.restored is None:
            state.restored = _Process(self._model)
            state.restored.call(_Guest.restore, state)
        process = state.state if isinstance(state, Fitted) else state.restored
        return np.array(process.call(_Guest.predict, tuple(items)))

    def save(self, fitted: Fitted) -> Saved:
        saved: Saved = fitted.state.call(_Guest.save)
        return saved


class _Guest:
    """The other end of `_Isolated`. Its process serves nothing else."""

    learner: Learner
    state: Any

    @staticmethod
    def arrive(model: AnyModel) -> None:
        _Guest.learner = assemble(model)

    @staticmethod
    def featurize(cascades: Sequence[Cascade]) -> list[Any]:
        name, items = _Guest.learner.name, _Guest.learner.featurize(cascades)
        return [item if _is_plain(item) else _Sealed(pickle_items(name, item)) for item in items]

    @staticmethod
    def outline(sealed: _Sealed) -> Any:
        return outline(pickle.loads(sealed.pickled))

    @staticmethod
    def fit(train: Examples, validation: Examples, *arguments: Any) -> Any:
        parts = (replace(each, items=_opened(each.items)) for each in (train, validation))
        _Guest.state = _Guest.learner.fit(next(parts), next(parts), *arguments)
        return _Guest.state.curves, _Guest.state.chosen

    @staticmethod
    def restore(saved: Saved) -> None:
        _Guest.state = saved

    @staticmethod
    def predict(items: Sequence[Any]) -> Floats:
        return _Guest.learner.predict(_Guest.state, _opened(items))

    @staticmethod
    def save() -> Saved:
        return _Guest.learner.save(_Guest.state)


def _opened(items: Sequence[Any]) -> tuple[Any, ...]:
    opened = tuple(pickle.loads(item.pickled) if type(item) is _Sealed else item for item in items)
    freeze(opened)
    return opened


def _is_plain(item: Any) -> bool:
    """Such an item stays open, so that a composite can read it."""
    if type(item) in (list, tuple):
        return all(map(_is_plain, item))
    if type(item) is dict:
        return all(map(_is_plain, item.items()))
    if type(item) is np.ndarray or isinstance(item, np.generic):
        return not item.dtype.hasobject
    if type(item).__module__.partition(".")[0] in serving.PRELOADABLE:
        return True
    return type(item) in (type(None), bool, int, float, str, bytes, Cascade)
