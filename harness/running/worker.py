"""A worker process, seen from outside. It has imported no plugin until it is asked to."""

import json
import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from ..errors import HarnessError, PluginError
from . import forking
from .code import Code
from .serving import PRELOADABLE, Reply, Surroundings, send

CAN_FORK = sys.platform == "linux"

_THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR", "RAYON")
WORKER_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in _THREAD_SETTINGS} | {
    # One thread everywhere, so that sums, and so predictions, do not depend on the workers.
    "VECLIB_MAXIMUM_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    # LightGBM and joblib size their pools by this, whatever OpenMP is told.
    "LOKY_MAX_CPU_COUNT": "1",
    # Every process must iterate over a set of strings in the same order.
    "PYTHONHASHSEED": "0",
    # glibc otherwise hands each batch's memory back to the system, and faults it in again.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**28),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}
NO_GPU = "-1"
_JOBS = "harness.training.jobs"

_lock = threading.Lock()
_server: tuple[int, subprocess.Popen[bytes], forking.Forker] | None = None
_preload: dict[str, None] = {}


def _interpreter(module: str, call: str, **options: Any) -> subprocess.Popen[bytes]:
    start = f"import json, sys; sys.path[:] = json.loads(sys.argv.pop()); import {module} as m; "
    command = [sys.executable, "-P", "-u", "-c", f"{start}m.{call}", json.dumps(_search_path())]
    return subprocess.Popen(command, env=os.environ | WORKER_ENVIRONMENT, **options)


def _search_path() -> list[str]:
    return [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100


def _forker() -> forking.Forker:
    """One server lasts as long as this process."""
    global _server
    if forking.inherited:
        return forking.inherited
    with _lock:
        if not _server or _server[0] != os.getpid() or _server[1].poll() is not None:
            ours, theirs = socket.socketpair()
            with theirs:
                process = _interpreter(
                    forking.__name__,
                    f"run_server({theirs.fileno()}, {_JOBS!r})",
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
            _server = os.getpid(), process, forking.Forker(ours)
        return _server[2]


def start_server() -> None:
    """Ahead of the first worker, so that it loads while the caller does other things."""
    if CAN_FORK:
        _forker()


def expect_imports(text: bytes) -> None:
    """Preloads the libraries that this code names. Otherwise the first worker would import them,
    and then the server again."""
    names = re.findall(rf"\b(?:{'|'.join(PRELOADABLE)})(?:\.[a-z_]+)*", text.decode("latin-1"))
    _preload.update(dict.fromkeys(names))


class Worker:
    _requests: IO[bytes]
    _replies: IO[bytes]

    def __init__(self, gpu: str = NO_GPU) -> None:
        self._exit_code: int | None = None
        self._wait: Callable[[], int]
        if CAN_FORK:
            forker = _forker()
            self._pid, self._requests, self._replies = forker.fork(list(_preload))
            self._wait = lambda: forker.exit_code(self._pid)
        else:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = _interpreter(
                Reply.__module__, f"serve_standard_streams({os.getpid()})", **pipes
            )
            assert process.stdin and process.stdout
            self._pid, self._requests, self._replies = process.pid, process.stdin, process.stdout
            self._wait = process.wait
        environment = os.environ | WORKER_ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": gpu}
        send(self._requests, Surroundings(environment, os.getcwd(), _search_path()))  # noqa: PTH109

    @property
    def is_open(self) -> bool:
        return self._exit_code is None

    def ask(self, function: Callable[..., Any], arguments: tuple[Any, ...], pins: Code) -> Reply:
        """If the process dies, the reply is an error that says in which hook."""
        activity = "a worker"
        try:
            send(self._requests, (function, arguments, pins))
            while isinstance(message := pickle.load(self._replies), str):
                activity = message
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            return Reply(self._death(activity), {}, {}, [])
        _preload.update(dict.fromkeys(message.preloadable))
        reply: Reply = message
        return reply

    def _death(self, activity: str) -> HarnessError:
        self.close()
        code = self._exit_code or 0
        if code >= 0:
            return PluginError(f"{activity} ended its process, with exit code {code}")
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        hint = ", perhaps for lack of memory; try fewer --jobs" if name == "SIGKILL" else ""
        return PluginError(f"{activity} crashed: its process died of {name}{hint}")

    def kill(self) -> None:
        """May be called from another thread than the one that waits for a reply."""
        if self.is_open:
            forking.kill(self._pid)

    def close(self) -> None:
        if not self.is_open:
            return
        self.kill()
        self._exit_code = 1
        with suppress(EOFError, OSError):
            self._exit_code = self._wait()
        for stream in self._requests, self._replies:
            with suppress(OSError):
                stream.close()
