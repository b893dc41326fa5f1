"""What every way of running jobs has in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from ..errors import HarnessError, InputError

Work = Callable[[bytes, bytes], Any]
"""Takes a pickled job and the pickled features that all jobs share."""
Finished = Iterator[tuple[int, Any | HarnessError]]


class Backend(Protocol):
    def prepare(self, pickled_model: bytes) -> None:
        """Refuse, before any training, a model that the workers cannot load."""

    def run(self, work: Work, jobs: Sequence[bytes], features: bytes) -> Finished:
        """Yield each job's position with its outcome or error, as it ends.

        After an error, jobs that have not started are dropped.
        """


def open_backend(jobs: int | None, scheduler: str | None) -> AbstractContextManager[Backend]:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    if scheduler:
        from .cluster import connect

        return connect(scheduler)
    from .local import local_workers

    return local_workers(jobs)


def attempt(work: Work, job: bytes, features: bytes) -> Any | HarnessError:
    try:
        return work(job, features)
    except HarnessError as error:
        return error
