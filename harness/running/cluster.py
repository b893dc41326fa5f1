"""The same jobs on a Dask cluster. Nothing is read from a shared file system."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ..errors import HarnessError, InputError, PluginError
from . import cache
from .backend import Finished, Work, attempt
from .versions import versions

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 20


@contextmanager
def connect(address: str) -> Iterator["_Cluster"]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'a scheduler needs Dask: run pip install ".[dask]" in the harness\'s checkout'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no workers") from None
        yield _Cluster(client)


def _installation() -> dict[str, str]:
    found = versions()
    found["python"] = found["python"].rpartition(".")[0]
    return found | {"the harness's code": cache.harness_digest()[:12]}


def _require_installation(expected: dict[str, str]) -> None:
    here = _installation()
    for name, version in expected.items():
        if here.get(name) != version:
            raise InputError(f"{name} is {here.get(name, 'missing')} there but {version} here")


def _checked(expected: dict[str, str], work: Work, job: bytes, features: bytes) -> Any:
    """Workers may join after the run has started, so every job checks its own."""
    try:
        _require_installation(expected)
    except InputError as error:
        return InputError(f"a Dask worker differs: {error}")
    return attempt(work, job, features)


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def prepare(self, pickled_model: bytes) -> None:
        expected = _installation()

        # A closure travels as code, so it runs even on a worker that lacks the harness.
        def problem() -> str | None:
            try:
                from harness.running.cluster import _require_installation

                _require_installation(expected)
                pickle.loads(pickled_model)
            except Exception as error:
                return str(error)
            return None

        for worker, found in self._client.run(problem, on_error="return").items():
            # An exception here means that the worker has gone, which the scheduler handles.
            if isinstance(found, str):
                raise InputError(f"Dask worker {worker} cannot run this model: {found}")

    def run(self, work: Work, jobs: Sequence[bytes], features: bytes) -> Finished:
        from distributed import CancelledError, KilledWorker, as_completed

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # A task, not scattered data: each worker fetches it once, and it outlives them all.
            shared = self._client.submit(bytes, features, key=f"features-{cache.digest(features)}")
            expected = _installation()
            futures = {
                self._client.submit(_checked, expected, work, job, shared, pure=False): index
                for index, job in enumerate(jobs)
            }
        for future in as_completed(futures, loop=self._client.loop):
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = PluginError("it killed every Dask worker that tried it")
            except (CancelledError, OSError) as error:
                outcome = InputError(f"lost the Dask scheduler: {error}")
            yield futures[future], outcome
            if isinstance(outcome, HarnessError):
                self._client.cancel(list(futures))
                return
