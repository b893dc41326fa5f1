"""What is known of each node besides its place in the graph."""

import numpy as np

from ..data.cascade import Cascade, Floats
from ..errors import InputError
from .named import GRAPH, PROFILES, TIMES


def chosen_inputs(cascade: Cascade, time: bool | None, profile: bool | None) -> set[str]:
    """True insists on an input, False leaves it out, and None takes it if the cascade has it."""
    inputs = {GRAPH}
    for source, wanted, present in (
        (TIMES, time, cascade.has_times),
        (PROFILES, profile, has_profiles(cascade)),
    ):
        if wanted and not present:
            raise InputError(f"it needs {source}, and this dataset has none")
        if present and wanted is not False:
            inputs.add(source)
    return inputs


def has_profiles(cascade: Cascade) -> bool:
    return cascade.friends is not None or cascade.followers is not None


def profile_counts(cascade: Cascade) -> list[Floats]:
    """Friends and followers, NaN where they are not known."""
    return [
        np.full(cascade.size, np.nan) if counts is None else counts
        for counts in (cascade.friends, cascade.followers)
    ]


def node_context(cascade: Cascade, *, time: bool | None, profile: bool | None) -> Floats:
    """A row per node: its time if asked for, then its friends and followers if asked for.

    None asks for them only if the cascade has them. A missing count is NaN.
    """
    inputs = chosen_inputs(cascade, time, profile)
    columns = [cascade.times] if TIMES in inputs else []
    if PROFILES in inputs:
        columns += profile_counts(cascade)
    return np.array(columns).reshape(-1, cascade.size).T
