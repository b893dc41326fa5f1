"""The harness's own work, such as parsing many files, shared out among worker processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from typing import TypeVar

from . import resources
from .backend import Job, Usage
from .local import Pool
from .serving import Reply

Task = TypeVar("Task")
Done = TypeVar("Done")

_WORKERS = 2
"""The caller, which makes the tasks and takes in the results, could keep no more of them busy."""


def map_in_workers(function: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[Done]:
    """As `map`. Only a few tasks are taken ahead, so that they need not all be in memory."""
    if resources.cores() == 1:
        yield from map(function, tasks)
        return
    usage = Usage()
    started: deque[Future[Reply]] = deque()
    with closing(Pool(_WORKERS)) as pool:
        for task in tasks:
            started.append(pool.submit(Job(function, (task,), usage, warm=__name__)))
            if len(started) > 2 * _WORKERS:
                yield usage.take(started.popleft().result())
        while started:
            yield usage.take(started.popleft().result())
