"""A few cascades that go into a model file with their probabilities.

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
_MOST_POSTS = 2_000
_MOST_VALUES = 100_000


def make_canaries(cascades: Sequence[Cascade], accounts: Integers) -> list[Cascade]:
    """From the smallest of these to the largest, with accounts drawn at random for their own."""
    random = np.random.default_rng(0)
    width = sum(values[0].size for values in cascades[0].node_features.values())
    posts = max(2, min(_MOST_POSTS, _MOST_VALUES // (1 + width)))
    by_size = sorted(cascades, key=lambda cascade: cascade.size)
    places = np.unique(np.linspace(0, len(cascades) - 1, _COUNT).astype(int))
    chosen = (first_posts(by_size[place], posts) for place in places.tolist())
    return [replace(each, accounts=random.choice(accounts, each.size)) for each in chosen]


def cascade_tree(cascade: Cascade) -> dict[str, Any]:
    tree = {each.name: getattr(cascade, each.name) for each in fields(cascade)}
    tree |= {name: dict(tree[name]) for name in ("node_features", "cascade_features")}
    return tree if cascade.has_times else tree | {"times": None}


def cascade_from(tree: dict[str, Any]) -> Cascade:
    return Cascade(**tree | ({"times": NO_TIMES} if tree["times"] is None else {}))
