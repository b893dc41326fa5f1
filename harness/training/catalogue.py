"""Asking plugins about themselves, each in a process of its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..plugin import description
from ..plugin.description import Description, Origins
from ..plugin.finding import Origin
from ..running.backend import Usage
from ..running.code import Code
from ..running.worker import Worker, expect_imports


class Catalogue:
    def __init__(self, in_this_process: bool = False) -> None:
        self.stored: Code = {}
        """Code from a model file, which imports must use whatever the files say by now."""
        self._in_this_process = in_this_process
        self._workers: dict[Origin, Worker] = {}
        self._usage: dict[Origin, Usage] = {}
        self._described: dict[Origin, Description] = {}

    def describe(self, origin: Origin) -> Description:
        if origin not in self._described:
            self._described[origin] = self._ask(description.describe, origin)
        return self._described[origin]

    def settle(self, origin: Origin, values: dict[str, Any]) -> tuple[dict[str, Any], Origins]:
        params, children = self._ask(description.settle, origin, values)
        return params, children

    def usage(self, origin: Origin) -> Usage:
        return self._usage.setdefault(origin, Usage())

    def _ask(self, function: Callable[..., Any], origin: Origin, *arguments: Any) -> Any:
        if self._in_this_process:
            return function(origin, *arguments)
        if origin not in self._workers or not self._workers[origin].is_open:
            expect_imports(origin.pickled or _main_file(origin))
            self._workers[origin] = Worker()
        reply = self._workers[origin].ask(function, (origin, *arguments), self.stored)
        return self.usage(origin).take(reply)

    def close(self) -> None:
        """Stops the processes. What they said is kept."""
        while self._workers:
            self._workers.popitem()[1].close()


def _main_file(origin: Origin) -> bytes:
    if origin.folder is None:
        return b""
    place = Path(origin.folder, *origin.module.split("."))
    files = Path(origin.folder, origin.module), place / "__init__.py", place.with_suffix(".py")
    return next((file.read_bytes() for file in files if file.is_file()), b"")
