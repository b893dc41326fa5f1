"""What is known of each node besides its place in the graph."""

import numpy as np

from ..data.cascade import Cascade, Floats
from ..errors import InputError


def require_profiles(cascade: Cascade) -> tuple[Floats, Floats]:
    if cascade.friends is None or cascade.followers is None:
        raise InputError("it needs friend and follower counts, and this dataset has none")
    return cascade.friends, cascade.followers


def node_context(cascade: Cascade, *, time: bool, profile: bool) -> Floats:
    """A row per node: its time if asked for, then its friends and followers if asked for."""
    columns = [*([cascade.times] if time else []), *(require_profiles(cascade) if profile else [])]
    return np.array(columns).reshape(-1, cascade.size).T
