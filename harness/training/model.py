"""A plugin with its parameters settled: what the harness, and composite plugins, call."""

from __future__ import annotations

import pickle
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import cloudpickle
import numpy as np

from ..data.cascade import Cascade, Floats, content_digest
from ..plugin.contract import Plugin, blaming
from ..plugin.examples import Examples, freeze
from ..plugin.params import Params, names_plugins
from ..running import cache


@dataclass(frozen=True)
class Fitted:
    state: Any
    classes: tuple[str, ...]
    curves: dict[str, list[float]]
    chosen: dict[str, Any] = field(default_factory=dict)


class Learner(Protocol):
    """A `Model`, or a `Search` among several."""

    @property
    def plugin(self) -> Plugin: ...

    def key(self, features_only: bool = False) -> str | None:
        """Identifies the code and parameters; None if the work must not be cached."""

    def describe(self) -> dict[str, Any]:
        """The parameters, with those of children under dotted names."""

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]: ...

    def fit(
        self, train: Examples, validation: Examples, classes: Sequence[str], seed: int
    ) -> Fitted: ...

    def predict(self, state: Fitted, items: Sequence[Any]) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Model:
    plugin: Plugin
    params: Params
    cached: bool = True

    @property
    def name(self) -> str:
        return self.plugin.name

    def _children(self, name: str) -> tuple[Learner, ...]:
        if not names_plugins(self.plugin.params.model_fields[name]):
            return ()
        value = getattr(self.params, name)
        return value if isinstance(value, tuple) else (value,)

    def key(self, features_only: bool = False) -> str | None:
        names = list(
            (self.plugin.feature_params if features_only else self.plugin.params).model_fields
        )
        if features_only and not self.plugin.takes("featurize", "params"):
            names = []
        children = [child.key(features_only) for name in names for child in self._children(name)]
        if not self.cached or self.plugin.digest is None or None in children:
            return None
        own = self.params.model_dump_json(include={n for n in names if not self._children(n)})
        sizes = [len(self._children(name)) for name in names]
        return cache.digest(self.plugin.digest, own, sizes, children)

    def describe(self) -> dict[str, Any]:
        described: dict[str, Any] = {}
        for name in self.plugin.params.model_fields:
            if not (children := self._children(name)):
                described |= self.params.model_dump(mode="json", include={name})
                continue
            described[name] = ",".join(child.plugin.spec for child in children)
            for child in children:
                prefix = (
                    child.plugin.name if isinstance(getattr(self.params, name), tuple) else name
                )
                described |= {f"{prefix}.{key}": value for key, value in child.describe().items()}
        return described

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]:
        if key := self.key(features_only=True):
            contents = (content_digest(cascade) + cascade.edges.tobytes() for cascade in cascades)
            key = cache.digest(key, cache.environment_digest(), *map(cache.digest, contents))
        if key and (stored := cache.read("features", key)):
            with self.plugin.active():
                items: list[Any] = pickle.loads(stored)
        else:
            items = self._compute_items(cascades)
            if key:
                cache.write("features", key, pickle_items(self.name, items))
        freeze(items)
        return items

    def _compute_items(self, cascades: Sequence[Cascade]) -> list[Any]:
        declared = self.plugin.feature_params
        params = self.params
        if declared is not self.plugin.params:
            params = declared.model_construct(
                **{name: getattr(params, name) for name in declared.model_fields}
            )
        returned = self.plugin.call("featurize", cascades=tuple(cascades), params=params)
        with blaming(self.name, "featurize"), self.plugin.active():
            items = list(returned.to_numpy() if hasattr(returned, "to_numpy") else returned)
        if len(items) != len(cascades):
            raise self.plugin.fault(
                "featurize", f"returned {len(items)} items for {len(cascades)} cascades"
            )
        return items

    def fit(
        self, train: Examples, validation: Examples, classes: Sequence[str], seed: int
    ) -> Fitted:
        curves: dict[str, list[float]] = {}

        def log(**points: float) -> None:
            for name, value in points.items():
                curves.setdefault(name, []).append(float(value))

        # A library left to its default randomness still repeats.
        outer = random.getstate(), np.random.get_state()  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed % 2**32)  # noqa: NPY002
        try:
            state = self.plugin.call(
                "fit",
                train=train,
                validation=validation,
                classes=tuple(classes),
                params=self.params,
                seed=seed,
                log=log,
            )
        finally:
            random.setstate(outer[0])
            np.random.set_state(outer[1])  # noqa: NPY002
        return Fitted(state, tuple(classes), curves)

    def predict(self, state: Fitted, items: Sequence[Any]) -> Floats:
        expected = (len(items), len(state.classes))
        if not len(items):
            return np.empty(expected)
        returned = self.plugin.call(
            "predict", state=state.state, items=tuple(items), params=self.params
        )
        try:
            probabilities = np.array(returned, np.float64)
        except (TypeError, ValueError):
            raise self.plugin.fault("predict", "did not return a table of numbers") from None
        if probabilities.shape != expected:
            raise self.plugin.fault(
                "predict",
                f"returned shape {probabilities.shape}; expected {expected}, "
                "a row per item and a column per class",
            )
        if not np.isfinite(probabilities).all():
            raise self.plugin.fault("predict", "returned NaN or infinity")
        if (probabilities < 0).any() or not np.allclose(probabilities.sum(axis=1), 1, atol=1e-4):
            raise self.plugin.fault(
                "predict", "returned rows that are not probabilities: at least 0, summing to 1"
            )
        return probabilities / probabilities.sum(axis=1, keepdims=True)


def pickle_items(plugin: str, items: Sequence[Any]) -> bytes:
    with blaming(plugin, "pickling what featurize returned"):
        return bytes(cloudpickle.dumps(items))
