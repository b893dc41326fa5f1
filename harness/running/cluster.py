"""The same jobs on a Dask cluster. Nothing is read from a shared file system."""

import pickle
import secrets
import threading
import time
import warnings
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

import cloudpickle

from ..errors import InputError, PluginError
from . import cache, code, remote
from .backend import Job
from .serving import Reply

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 20
_MOST_JOBS_IN_FLIGHT = 512


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                'a scheduler needs Dask: run pip install ".[dask]" in the harness\'s checkout'
            ) from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        # Workers may join at any time, so fits can never count on running one after another.
        self.capacity = max(2, sum(self._client.nthreads().values()))
        self._command = secrets.token_hex(8)
        self._threads = ThreadPoolExecutor(_MOST_JOBS_IN_FLIGHT)
        self._closed = threading.Event()
        self._last_seen_workers = time.monotonic()

    def submit(self, job: Job) -> Future[Reply]:
        parcel = remote.Parcel(
            self._command,
            replace(job, bulk=()),
            remote.installation(job.usage.libraries),
            {folder: remote.files_to_send(folder, job.packages) for folder in job.folders},
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Tasks, not scattered data: each worker fetches one once, and it outlives them all.
            bulk = [self._client.submit(bytes, b, key=f"bulk-{cache.digest(b)}") for b in job.bulk]
            task = self._client.submit(_travelling(), cloudpickle.dumps(parcel), *bulk, pure=False)
        return self._threads.submit(self._reply, job, task)

    def _reply(self, job: Job, task: Any) -> Reply:
        from distributed import KilledWorker

        try:
            while not task.done():
                if self._closed.wait(0.05):
                    raise CancelledError
                self._require_workers()
            answer = task.result()
        except KilledWorker:
            raise PluginError("every Dask worker that tried it died") from None
        except (CancelledError, OSError) as error:
            raise InputError(f"lost the Dask scheduler: {error}") from None
        if isinstance(answer, str):
            raise InputError(f"a Dask worker cannot run this model: {answer}")
        reply: Reply = pickle.loads(answer)
        if difference := remote.difference(reply.libraries) or _other_code(job, reply):
            raise InputError(f"a Dask worker differs from this machine: {difference}")
        return reply

    def _require_workers(self) -> None:
        waited = time.monotonic() - self._last_seen_workers
        if waited > 1 and self._client.nthreads():
            self._last_seen_workers = time.monotonic()
        elif waited > WORKER_WAIT_SECONDS:
            raise InputError(f"the Dask scheduler has had no workers for {WORKER_WAIT_SECONDS} s")
        elif waited > 1:
            self._closed.wait(0.5)

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown()
        with suppress(Exception):  # The scheduler may be gone.
            self._client.run(_travelling(), self._command, on_error="ignore", callback_timeout=5)
        self._client.close()


def _other_code(job: Job, reply: Reply) -> str | None:
    for home, modules in reply.code.items():
        known = job.usage.code.get(home, {})
        for name, module in modules.items():
            search_path = job.search_paths.get(home, ())
            here = known[name].digest if name in known else code.current_digest(name, search_path)
            if here != module.digest:
                return f"its module {name} is not the same code"
    return None


def _travelling() -> Any:
    """A closure travels as code, so a scheduler needs nothing but Dask to pass it on."""

    def on_worker(message: bytes | str, *bulk: bytes) -> bytes | str:
        try:
            from harness.running.remote import receive
        except ImportError as error:
            return f"install the same cascade-harness there ({error})"
        return receive(message, *bulk)

    return on_worker
