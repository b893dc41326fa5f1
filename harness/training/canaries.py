"""Made-up cascades that go into a model file with their probabilities.

If these come out differently later, then the plugin's code, or something that it reads, is no
longer what the model was trained with.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..data.cascade import Cascade, Integers
from ..data.pruning import first_posts
from ..data.untimed import NO_TIMES

TOLERANCE = 0.02
"""Another processor may round a value to the other side of a tree's threshold."""
_COUNT = 8
_POSTS = 40


def make_canaries(cascades: Sequence[Cascade], accounts: Integers) -> list[Cascade]:
    """Shaped like the beginnings of these, but with other accounts and blurred numbers."""
    random = np.random.default_rng(0)

    def blurred(values: Any) -> Any:
        if values is None:
            return None
        return np.asarray(values * random.lognormal(0, 0.3, values.shape), values.dtype)

    def disguised(cascade: Cascade) -> Cascade:
        return replace(
            cascade,
            accounts=random.choice(accounts, cascade.size, replace=len(accounts) < cascade.size),
            times=np.sort(blurred(cascade.times)).round() if cascade.has_times else cascade.times,
            friends=None if cascade.friends is None else blurred(cascade.friends).round(),
            followers=None if cascade.followers is None else blurred(cascade.followers).round(),
            node_features={k: blurred(v) for k, v in cascade.node_features.items()},
            cascade_features={k: blurred(v) for k, v in cascade.cascade_features.items()},
        )

    return [disguised(first_posts(cascade, _POSTS)) for cascade in cascades[:_COUNT]]


def cascade_tree(cascade: Cascade) -> dict[str, Any]:
    tree = {each.name: getattr(cascade, each.name) for each in fields(cascade)}
    tree |= {name: dict(tree[name]) for name in ("node_features", "cascade_features")}
    return tree if cascade.has_times else tree | {"times": None}


def cascade_from(tree: dict[str, Any]) -> Cascade:
    return Cascade(**tree | ({"times": NO_TIMES} if tree["times"] is None else {}))
