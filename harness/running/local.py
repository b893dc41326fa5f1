"""Worker processes on this machine, one thread each."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from queue import Queue

from ..errors import InputError
from ..notices import tell
from . import resources
from .backend import Job
from .serving import Reply, tidy_up
from .worker import NO_GPU, Worker


class Pool:
    """Gives each job a fresh process, or a warm one if it may share."""

    def __init__(self, workers: int | None = None) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"jobs must be at least 1, not {workers}")
        self._workers = workers
        self._memory = None if workers else resources.available_memory()
        self._claims: list[int] = []
        self._threads: ThreadPoolExecutor | None = None
        self._idle: list[tuple[str, Worker]] = []
        self._busy: set[Worker] = set()
        self._changed = threading.Condition()
        self._closed = False

    @cached_property
    def capacity(self) -> int:
        return self._workers or resources.cores()

    def submit(self, job: Job) -> Future[Reply]:
        with self._changed:
            self._stop_if_closed()
            self._threads = self._threads or ThreadPoolExecutor(self.capacity)
            return self._threads.submit(self.run, job)

    def run(self, job: Job) -> Reply:
        # Waiting jobs end here, since as_completed never hears of those that shutdown cancels.
        self._stop_if_closed()
        with self._memory_for(job), self._gpu_for(job) as gpu:
            # A warm worker would hold on to its GPU's memory.
            warm = job.warm if gpu == NO_GPU else None
            worker = self._take(warm, gpu)
            try:
                reply = worker.ask(job.function, (*job.arguments, *job.bulk), dict(job.usage.code))
                self._stop_if_closed()
                if worker.is_open and not job.warm:
                    worker.ask(tidy_up, (), {})
                return reply
            finally:
                self._give_back(worker, warm)

    def _stop_if_closed(self) -> None:
        if self._closed:
            raise CancelledError

    def _take(self, warm: str | None, gpu: str) -> Worker:
        with self._changed:
            kept = next((entry for entry in self._idle if entry[0] == warm), None)
            if kept:
                self._idle.remove(kept)
            elif warm and self._idle and len(self._idle) + len(self._busy) >= self.capacity:
                self._idle.pop(0)[1].close()
        worker = kept[1] if kept else Worker(gpu)
        with self._changed:
            if self._closed:
                worker.close()
                raise CancelledError
            self._busy.add(worker)
        return worker

    def _give_back(self, worker: Worker, warm: str | None) -> None:
        with self._changed:
            self._busy.remove(worker)
            if warm and worker.is_open and not self._closed:
                self._idle.append((warm, worker))
                return
        worker.close()

    @contextmanager
    def _memory_for(self, job: Job) -> Iterator[None]:
        claim = resources.memory_needed(sum(map(len, job.bulk)))

        def fits() -> bool:
            return (
                self._memory is None
                or not self._claims
                or sum(self._claims) + claim <= self._memory
            )

        with self._changed:
            self._changed.wait_for(fits)
            self._claims.append(claim)
        try:
            yield
        finally:
            with self._changed:
                self._claims.remove(claim)
                self._changed.notify_all()

    @cached_property
    def _free_gpus(self) -> Queue[str] | None:
        free: Queue[str] = Queue()
        for device in resources.gpus():
            free.put(device)
        if free.empty():
            tell("A plugin asks for a GPU, but none is visible, so it runs without one.")
        return None if free.empty() else free

    @contextmanager
    def _gpu_for(self, job: Job) -> Iterator[str]:
        with self._changed:
            free = self._free_gpus if job.gpu else None
        if free is None:
            yield NO_GPU
            return
        device = free.get()
        try:
            yield device
        finally:
            free.put(device)

    def close_idle(self) -> None:
        with self._changed:
            while self._idle:
                self._idle.pop()[1].close()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in self._busy:
                worker.kill()
        self.close_idle()
        if self._threads:
            self._threads.shutdown()
