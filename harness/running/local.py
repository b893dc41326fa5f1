"""Worker processes on this machine, one thread each."""

import gc
import os
import signal
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from ..errors import HarnessError, PluginError
from .backend import Finished, Work, attempt
from .resources import default_workers

_THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
WORKER_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _THREAD_SETTINGS} | {
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    # Workers side by side would each claim all of a GPU's memory.
    "CUDA_VISIBLE_DEVICES": "-1",
    # glibc otherwise hands each batch's memory back to the system, and faults it in again.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**28),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}


@contextmanager
def local_workers(jobs: int | None) -> Iterator["_Local"]:
    backend = _Local(jobs)
    try:
        with warnings.catch_warnings():
            # loky replaces a worker that has grown, as by importing TensorFlow. No job is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield backend
    finally:
        backend.stop()


class _Local:
    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs
        self._pool: ProcessPoolExecutor | None = None
        self._pool_size = 0

    def prepare(self, pickled_model: bytes) -> None:
        """Local workers share this environment, so they can load whatever it can."""

    def run(self, work: Work, jobs: Sequence[bytes], features: bytes) -> Finished:
        workers = self._jobs or default_workers(len(features))
        if workers > 1 and len(jobs) > 1:
            yield from self._run_in_pool(work, jobs, features, min(workers, len(jobs)))
            return
        for index, job in enumerate(jobs):
            yield index, (outcome := attempt(work, job, features))
            if isinstance(outcome, HarnessError):
                return

    def _run_in_pool(
        self, work: Work, jobs: Sequence[bytes], features: bytes, workers: int
    ) -> Finished:
        if self._pool is None or self._pool_size != workers:
            self.stop()
            self._pool_size = workers
            self._pool = ProcessPoolExecutor(
                workers, initializer=_start_worker, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
            )
        pool = self._pool
        waiting: Iterator[tuple[int, bytes]] = enumerate(jobs)
        running: dict[Future[Any], int] = {}
        while True:
            for index, job in islice(waiting, workers - len(running)):
                running[pool.submit(attempt, work, job, features)] = index
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                try:
                    outcome = future.result()
                except BrokenProcessPool:
                    self.stop()
                    outcome = PluginError(
                        "a worker process died, from a crash in compiled code or for lack of "
                        "memory; try --jobs 1"
                    )
                if isinstance(outcome, HarnessError):
                    waiting = iter(())
                yield running.pop(future), outcome

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the parent stops its workers.
    gc.set_threshold(100_000)  # A fifth of TensorFlow's import is otherwise spent collecting.
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
