"""What a fit leaves behind: live in a worker, or saved so that it can go elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ..data.cascade import Cascade, Floats
from ..plugin.examples import Examples


@dataclass(eq=False)
class Saved:
    data: Any
    """Plain data, which may hold the `Saved` of children; or else a pickle, as bytes."""
    classes: tuple[str, ...]
    seed: int
    restored: Any = field(default=None, repr=False)
    """The state, once a learner has loaded it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Saved, (self.data, self.classes, self.seed)


@dataclass(frozen=True, eq=False)
class Fitted:
    learner: Learner
    state: Any
    classes: tuple[str, ...]
    seed: int
    curves: dict[str, list[float]]
    chosen: dict[str, str]

    def __reduce__(self) -> tuple[Any, ...]:
        """Inside a composite's pickled state, a child still saves itself in its own way."""
        return self.learner.save(self).__reduce__()


class Learner(Protocol):
    """A model in a worker: what the harness, and composite plugins, call."""

    name: str

    def featurize(self, cascades: Sequence[Cascade]) -> list[Any]: ...

    def fit(
        self,
        train: Examples,
        validation: Examples,
        classes: Sequence[str],
        seed: int,
        pace: Sequence[float] = (),
    ) -> Fitted:
        """`pace` is for a race: the validation losses of the best candidate so far, by epoch."""

    def predict(self, state: Fitted | Saved, items: Sequence[Any]) -> Floats: ...

    def save(self, fitted: Fitted) -> Saved: ...


def as_plain(value: Any) -> Any:
    """The same, with children saved. Anything that is not plain raises a TypeError."""
    if isinstance(value, Fitted):
        return value.learner.save(value)
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return value.item()
    if type(value) in (type(None), bool, int, float, str, Saved):
        return value
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value
    if type(value) in (list, tuple):
        return type(value)(map(as_plain, value))
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return {key: as_plain(each) for key, each in value.items()}
    kind = "dictionary whose keys are not all text" if isinstance(value, dict) else None
    raise TypeError(kind or type(value).__name__)
