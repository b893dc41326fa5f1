"""Seeds for the global generators, so that a library left to its default randomness repeats."""

import gc
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
import wrapt

from .serving import in_worker

_seeds = [0]
_reseeds_tensorflow = True


def leave_tensorflow_alone() -> None:
    """For code that seeds every draw itself. A new global seed makes TensorFlow optimise each
    traced function again, which takes a third of a second."""
    global _reseeds_tensorflow
    _reseeds_tensorflow = False


def _seed_torch(torch: Any) -> None:
    torch.manual_seed(_seeds[-1])


def _seed_tensorflow(tensorflow: Any) -> None:
    tensorflow.random.set_seed(_seeds[-1])


@cache
def _seed_on_import() -> None:
    wrapt.register_post_import_hook(_seed_torch, "torch")
    wrapt.register_post_import_hook(_seed_tensorflow, "tensorflow")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Also seeds libraries that load meanwhile. Afterwards, a caller's draws go on as before."""
    _seed_on_import()
    torch = sys.modules.get("torch")
    outer = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()  # noqa: NPY002
    _seeds.append(seed % 2**32)
    random.seed(seed)
    np.random.seed(_seeds[-1])  # noqa: NPY002
    if torch:
        _seed_torch(torch)
    if _reseeds_tensorflow and (tensorflow := sys.modules.get("tensorflow")):
        _seed_tensorflow(tensorflow)
    try:
        yield
    finally:
        _seeds.pop()
        random.setstate(outer[0])
        np.random.set_state(outer[1])  # noqa: NPY002
        if torch:
            torch.set_rng_state(outer[2])


def rewind_generators() -> None:
    """Puts the generators that exist at the first call back as they were then.

    A plugin may keep a seeded one at the top of its file, where no global seed reaches.
    """
    for rewind in _rewinders():
        rewind()


@cache
def _rewinders() -> list[Callable[[], None]]:
    rewinders: list[Callable[[], None]] = []
    objects = gc.get_objects() if in_worker() else []
    for each in objects:
        if type(each) is np.random.Generator:
            rewinders.append(
                partial(setattr, each.bit_generator, "state", each.bit_generator.state)
            )
        elif type(each) is np.random.RandomState:
            rewinders.append(partial(each.set_state, each.get_state(legacy=False)))
        elif type(each) is random.Random:
            rewinders.append(partial(each.setstate, each.getstate()))
    if torch := sys.modules.get("torch"):
        # The collector does not list PyTorch's generators, only whatever holds them.
        generator = torch.Generator
        held = {each for each in gc.get_referents(*objects) if type(each) is generator}
        for each in held - {torch.default_generator}:
            rewinders.append(partial(each.set_state, each.get_state()))
    return rewinders
