"""Refusing a `predict` whose answer for an item depends on the other items in the call."""

import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from ..data.cascade import Floats
from ..errors import PluginError
from .state import Fitted, Learner

PROBES = 32
_PAIRS = 4
_SAME_PROBABILITY = 0.01
_ROUNDING = 1e-5
_CALLS, _COPIES = 8, 16
_STANDARD_ERRORS = 8
"""Chance alone goes past this about once in a million tries."""


def require_independent_predictions(
    learner: Learner, fitted: Fitted, new_items: Callable[[], Sequence[Any]]
) -> None:
    """New cascades may come one at a time, or all of one class, unlike those of a fold.

    `new_items` gives another copy of the same items each time.
    """
    gap = _effect_of_company(partial(learner.predict, fitted), new_items)
    if gap is None:
        # Predicting changes the state. Starting from copies of it tells a scaler that goes on
        # learning from a generator that moves on. A state that cannot be saved has no copies.
        with suppress(PluginError):
            state = pickle.dumps(learner.save(fitted))
            gap = _effect_of_company(
                lambda items: learner.predict(pickle.loads(state), items), new_items
            )
    if gap:
        raise PluginError(
            f"plugin {learner.name}: what predict returns for an item depends on the other items "
            f"that it is given (by up to {gap:.2g}), so its score would not hold for new cascades. "
            "Learn scalers in fit, and put networks in evaluation mode."
        )


def _effect_of_company(
    predict: Callable[[Sequence[Any]], Floats], new_items: Callable[[], Sequence[Any]]
) -> float | None:
    """How far the other items move a probability: 0 if hardly.

    None if the same call gives another answer each time.
    """
    together = predict(new_items())
    # In pairs, since one item alone shows up other mistakes, such as a squeezed axis.
    twins = zip(new_items()[:_PAIRS], new_items()[:_PAIRS], strict=True)
    pairs = np.array([predict(pair) for pair in twins])
    gap = float(np.abs(pairs[:, 0] - together[:_PAIRS]).max())
    if gap <= _SAME_PROBABILITY:
        return 0.0
    is_random = not np.allclose(pairs[:, 0], pairs[:, 1], atol=_ROUNDING)
    if is_random:
        items = new_items()
        return max(_mean_effect(predict, items, probe) for probe in range(len(pairs)))
    return gap if np.allclose(together, predict(new_items()), atol=_ROUNDING) else None


def _mean_effect(
    predict: Callable[[Sequence[Any]], Floats], items: Sequence[Any], probe: int
) -> float:
    """How far the other items move the mean of one item's random probabilities: 0 if hardly.

    A network that is left in training mode has dropout, which would hide its batch statistics.
    """

    def draws(company: Sequence[Any]) -> Floats:
        """By call, copy of the item, and class."""
        batch = [items[probe]] * _COPIES + list(company)
        return np.array([predict([*map(deepcopy, batch)])[:_COPIES] for _ in range(_CALLS)])

    def variance_of_mean(drawn: Floats) -> Floats:
        # A plugin may draw once per call, or the same numbers in every call.
        between_calls = drawn.mean(axis=1).var(axis=0, ddof=1) / _CALLS
        is_repeated = np.allclose(drawn[0], drawn[1], atol=_ROUNDING)
        within_calls = drawn.var(axis=(0, 1)) / (_COPIES if is_repeated else _COPIES * _CALLS)
        return np.maximum(between_calls, within_calls)

    alone, among_others = draws([]), draws(items)
    gaps = np.abs(alone.mean(axis=(0, 1)) - among_others.mean(axis=(0, 1)))
    chance = _STANDARD_ERRORS * np.sqrt(variance_of_mean(alone) + variance_of_mean(among_others))
    return float(gaps[gaps > np.maximum(chance, _SAME_PROBABILITY)].max(initial=0))
