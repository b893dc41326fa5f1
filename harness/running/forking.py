"""A process that has imported libraries but never a plugin, and forks workers in milliseconds.

multiprocessing's fork server would import the user's script again, and cannot be given an
environment. Each worker can ask for workers in turn, and none outlives whoever asked for it.
"""

import gc
import importlib
import os
import pickle
import select
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import IO, Any

import psutil

from . import libraries, serving

inherited: "Forker | None" = None
"""In a forked worker, its line to the server."""


class Forker:
    """The asking end. Requests are answered in order."""

    def __init__(self, line: socket.socket) -> None:
        self._line, self._lock = line, threading.Lock()
        self._messages = Connection(os.dup(line.fileno()))

    def _ask(self, request: tuple[Any, ...], descriptors: Sequence[int] = ()) -> Any:
        with self._lock:
            socket.send_fds(self._line, [b"."], descriptors)
            self._messages.send(request)
            return self._messages.recv()

    def fork(self, preload: Sequence[str]) -> tuple[int, IO[bytes], IO[bytes]]:
        """A new worker's process id, and the pipes to it and from it."""
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        try:
            pid = self._ask(("fork", preload), [their_input, their_output, 2])
        finally:
            os.close(their_input)
            os.close(their_output)
        return pid, os.fdopen(requests, "wb"), os.fdopen(replies, "rb")

    def exit_code(self, pid: int) -> int:
        return int(self._ask(("wait", pid)))


def kill(pid: int) -> None:
    """A process of ours, and whatever it has started."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in process, *process.children(recursive=True):
            with suppress(psutil.Error):
                each.kill()


def run_server(descriptor: int, module: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the command stops its workers.
    _preload([module])
    for folder in sys.path:
        libraries.owners(folder)
    first = socket.socket(fileno=descriptor)
    workers_of: dict[socket.socket, list[int]] = {first: []}
    while first in workers_of:
        for line in select.select(list(workers_of), [], [])[0]:
            try:
                _answer(line, workers_of)
            except (EOFError, OSError, pickle.UnpicklingError):
                for pid in workers_of.pop(line):
                    kill(pid)
                    os.waitpid(pid, 0)
                line.close()
    for pid in (pid for workers in workers_of.values() for pid in workers):
        kill(pid)
    os._exit(0)


def _answer(line: socket.socket, workers_of: dict[socket.socket, list[int]]) -> None:
    descriptors = socket.recv_fds(line, 1, 3)[1]
    with Connection(os.dup(line.fileno())) as messages:
        kind, detail = messages.recv()
        if kind == "wait":
            workers_of[line].remove(detail)
            messages.send(os.waitstatus_to_exitcode(os.waitpid(detail, 0)[1]))
            return
        _preload(detail)
        ours, theirs = socket.socketpair()
        if not (pid := os.fork()):
            messages.close()
            for each in ours, *workers_of:
                each.close()
            _become_worker(theirs, *descriptors)
        theirs.close()
        for descriptor in descriptors:
            os.close(descriptor)
        workers_of[line].append(pid)
        workers_of[ours] = []
        messages.send(pid)


def _preload(modules: Sequence[str]) -> None:
    # A plugin that needs one of these will meet its warning or its error in person.
    with warnings.catch_warnings(action="ignore"):
        for name in modules:
            with suppress(Exception):
                importlib.import_module(name)
    gc.freeze()  # Collecting would otherwise copy every page into each worker.


def _become_worker(line: socket.socket, requests: int, replies: int, messages: int) -> None:
    global inherited
    try:
        os.dup2(messages, 1)
        os.dup2(messages, 2)
        os.close(messages)
        inherited = Forker(line)
        serving.serve(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    finally:
        os._exit(0)
