"""The inside of a worker process: it runs the functions that it is sent, one at a time."""

import atexit
import faulthandler
import gc
import importlib
import io
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

import cloudpickle
import psutil

from ..errors import HarnessError, PluginError
from . import code, libraries, watching
from .code import Code

PRELOADABLE = ("numpy", "scipy", "sklearn", "pandas", "networkx", "numba", "lightgbm")
"""Libraries that are known to survive a fork, and to keep nothing of a plugin's."""

_replies: IO[bytes] | None = None
_activities: list[str] = []
children_libraries: dict[str, str] = {}
"""What the workers of this worker have loaded."""


@dataclass(frozen=True)
class Surroundings:
    """What a worker takes over from the process that asks for it."""

    environment: dict[str, str]
    folder: str
    search_path: list[str]


@dataclass(frozen=True)
class Reply:
    value: Any
    """What the function returned, or the `HarnessError` that it raised."""
    code: Code
    libraries: dict[str, str]
    preloadable: list[str]
    opened: tuple[watching.Opened, ...] = ()


def send(stream: IO[bytes], message: object) -> None:
    cloudpickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


def in_worker() -> bool:
    return _replies is not None


def is_loading_plugin() -> bool:
    return any(activity.endswith(": loading") for activity in _activities)


@contextmanager
def announced(activity: str) -> Iterator[None]:
    """Say what is about to run, since a process that dies cannot."""
    _activities.append(activity)
    try:
        if _replies:
            send(_replies, activity)
        yield
    finally:
        _activities.pop()
        if _replies and _activities:
            send(_replies, _activities[-1])


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    global _replies
    _replies, inherited = replies, set(sys.modules)
    faulthandler.enable()
    gc.set_threshold(100_000)  # A fifth of TensorFlow's import is otherwise spent collecting.
    _keep_from_forks(requests, replies)
    _take_over(pickle.load(requests))
    while True:
        function, arguments, pins = pickle.load(requests)
        code.merge(code.pinned, pins)
        watching.opened.clear()
        value = _outcome(function, arguments)
        del arguments
        new = [name for name in list(sys.modules) if name not in inherited]
        preloadable = [name for name in new if name.partition(".")[0] in PRELOADABLE]
        inherited.update(new)
        loaded = libraries.loaded() | children_libraries
        send(replies, Reply(value, code.used, loaded, preloadable, tuple(watching.opened)))
        del value


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except HarnessError as error:
        return _portable(error)
    except BaseException:
        return PluginError(traceback.format_exc().rstrip())
    finally:
        for stream in sys.stdout, sys.stderr:
            with suppress(Exception):  # A plugin may have closed or replaced it.
                stream.flush()


def _portable(error: HarnessError) -> HarnessError:
    """A plugin's own subclass could be unpickled only by importing the plugin."""
    ours = next(kind for kind in type(error).__mro__ if kind.__module__ == HarnessError.__module__)
    return error if type(error) is ours else ours(str(error))


def tidy_up() -> None:
    """What an interpreter does as it exits, so that a plugin's own logs are complete."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()


def _take_over(surroundings: Surroundings) -> None:
    os.environ.clear()
    os.environ.update(surroundings.environment)
    os.chdir(surroundings.folder)
    sys.path[:] = surroundings.search_path
    importlib.invalidate_caches()


def _keep_from_forks(*streams: IO[bytes]) -> None:
    """A plugin's own subprocess must not hold the pipes open, or a crash would go unnoticed."""
    descriptors = [stream.fileno() for stream in streams]

    def let_go() -> None:
        global _replies
        _replies = None
        for descriptor in descriptors:
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor, inheritable=False)

    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=let_go)


def serve_standard_streams(parent: int) -> None:
    """For a worker that is a new interpreter, where there is no forking."""

    def exit_with_parent() -> None:
        psutil.Process(parent).wait()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the command stops its workers.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        serve(requests, replies)
    finally:
        os._exit(0)
