"""Ways in which a fit could flatter itself although its process is fresh."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import PluginError
from ..files import shareable
from ..running import watching
from .state import Fitted, Learner

CHECKPOINT_REMEDY = "keep checkpoints in memory, or in a tempfile.TemporaryDirectory() per fit"
_SMALLEST_CHECKPOINT = 64
"""In bytes. A counter or a flag holds no labels."""
_CLOCK_TICK = 0.01
"""File times lag behind the clock by up to this."""
_PROBES = 32
_SAME_PROBABILITY = 0.01


def files_of_this_fit(plugin: str, first_fit_began: float, this_fit_began: float) -> list[str]:
    """The files that it read after they had changed meanwhile, as when restoring a checkpoint.

    Reading what an earlier fit wrote is refused, since that fit saw this one's test labels.
    """
    logs = {each.path for each in watching.opened if each.how == "append"}
    written, own = set(), []
    for each in watching.opened:
        if each.how == "write":
            written.add(each.path)
        if each.size < _SMALLEST_CHECKPOINT or each.path in logs or each.is_download:
            continue
        if each.path in written or each.modified >= max(
            this_fit_began - _CLOCK_TICK, first_fit_began
        ):
            own.append(each.path)
        elif each.modified >= first_fit_began or _has_changed(each):
            raise PluginError(
                f"plugin {plugin} read {shareable(each.path)}, which changes from fit to fit, so "
                f"one fold could learn from another's test cascades; {CHECKPOINT_REMEDY}"
            )
    return own


def _has_changed(opened: watching.Opened) -> bool:
    path = Path(opened.path)
    return path.exists() and path.stat().st_mtime != opened.modified


def require_independent_predictions(learner: Learner, fitted: Fitted, items: Sequence[Any]) -> None:
    """New cascades may come one at a time, or all of one class, unlike those of a fold."""
    items = items[:_PROBES]
    together = learner.predict(fitted, items)
    # In pairs, since one item alone shows up other mistakes, such as a squeezed axis.
    pairs = [learner.predict(fitted, [item, item]) for item in items[:4]]
    gap = np.abs(np.array([pair[0] for pair in pairs]) - together[:4]).max()
    is_random = not all(np.allclose(pair[0], pair[1], atol=1e-5) for pair in pairs)
    if gap <= _SAME_PROBABILITY or is_random:
        return
    if np.allclose(together, learner.predict(fitted, items), atol=1e-5):
        raise PluginError(
            f"plugin {learner.name}: what predict returns for an item depends on the other items "
            f"that it is given (by up to {gap:.2g}), so its score would not hold for new cascades. "
            "Learn scalers in fit, and put networks in evaluation mode."
        )
