"""The plugin contract. An implementation names only the arguments that it needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .data.cascade import Cascade
    from .data.dataset import Dataset
    from .plugin.examples import Examples

hookspec = pluggy.HookspecMarker("harness")
hookimpl = pluggy.HookimplMarker("harness")


class ModelHooks:
    """A plugin implements the first three, and is registered under `harness.plugins`."""

    @hookspec(firstresult=True)
    def featurize(self, cascades: Sequence[Cascade], params: Any) -> Sequence[Any]:
        """Return one picklable item per cascade, each computed from that cascade alone.

        Items are cached and shared between folds.
        """
        raise NotImplementedError

    @hookspec(firstresult=True)
    def fit(
        self,
        train: Examples,
        validation: Examples,
        classes: tuple[str, ...],
        params: Any,
        seed: int,
        log: Callable[..., bool],
    ) -> Any:
        """Learn from `train` and return the trained state, which may be any object but None.

        Use `validation` for early stopping, not for training. `log(loss=0.7)` adds a point to a
        training curve. It returns whether `validation_loss` has fallen behind that of another
        candidate of the plugin's `GRID`, in which case training may as well stop.
        """

    @hookspec(firstresult=True)
    def predict(self, state: Any, items: Sequence[Any], params: Any) -> ArrayLike:
        """Return a row of probabilities per item, with a column per class in `classes` order."""
        raise NotImplementedError

    @hookspec(firstresult=True)
    def save(self, state: Any, params: Any) -> Any:
        """Return the state as plain data, so that its model file needs no pickle.

        Plain are arrays, numbers, text, None, the states of children, and lists, tuples and
        dictionaries with text keys of these.
        """

    @hookspec(firstresult=True)
    def load(self, saved: Any, params: Any) -> Any:
        """Return the state again from what `save` returned."""


class ReaderHooks:
    """A reader of another data format is registered under `harness.readers`."""

    @hookspec(firstresult=True)
    def read_dataset(self, path: Path) -> Dataset | None:
        """Return the dataset at `path`, or None if it is not in this reader's format."""
