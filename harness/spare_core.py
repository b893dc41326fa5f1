"""A second core for a fit that has the machine to itself, as that of `submit` or `train` has."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

First = TypeVar("First")
Second = TypeVar("Second")

_is_spare = ContextVar("a core is spare", default=False)


@contextmanager
def spare_core(is_spare: bool) -> Iterator[None]:
    token = _is_spare.set(is_spare)
    try:
        yield
    finally:
        _is_spare.reset(token)


def side_by_side(first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
    """Calls both: at once if a core is spare, and otherwise in turn.

    `second` may get a thread of its own. So it must call no child plugin, draw from no global
    generator, and find its libraries imported already.
    """
    if not _is_spare.get():
        return first(), second()
    with spare_core(False), ThreadPoolExecutor(1) as thread:
        started = thread.submit(second)
        return first(), started.result()
