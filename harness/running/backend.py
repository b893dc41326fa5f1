"""What every way of running jobs has in common."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..errors import HarnessError, InputError
from . import libraries
from .code import Code, merge
from .serving import Reply
from .sharing import Shared

Bulk = bytes | Shared


@dataclass
class Usage:
    """The code and the libraries that one model's workers have loaded so far."""

    code: Code = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)

    def take(self, reply: Reply) -> Any:
        """The reply's value. An error is raised."""
        if isinstance(reply.value, HarnessError):
            raise reply.value
        for home, modules in reply.code.items():
            for name, module in modules.items():
                if self.code.get(home, {}).get(name, module).text != module.text:
                    raise InputError(f"the module {name} was edited in mid-run; run it again")
        merge(self.code, reply.code)
        self.libraries |= reply.libraries
        return reply.value


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    usage: Usage
    bulk: tuple[Bulk, ...] = ()
    """Further arguments, which are large and shared by many jobs. A cluster takes only bytes."""
    warm: str | None = None
    """Jobs with the same name here may share a process. None asks for a fresh one."""
    gpu: bool = False
    folders: tuple[str, ...] = ()
    """Where the plugins that were given by path lie, so that they can go to other machines."""
    packages: tuple[str, ...] = ()
    """Those of them that are packages, whose other files go too."""
    search_paths: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By home, where this machine would find the modules that other machines report."""


class Backend(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs can run at once; 0 if each runs in its caller's thread."""

    def submit(self, job: Job) -> Future[Reply]:
        """Jobs start in the order given."""

    def close(self) -> None:
        """Stops whatever still runs."""


class InThisProcess:
    """For a debugger. Nothing keeps one fit from the next."""

    capacity = 0

    def submit(self, job: Job) -> Future[Reply]:
        future: Future[Reply] = Future()
        value = job.function(*job.arguments, *job.bulk)
        future.set_result(Reply(value, {}, libraries.loaded(), []))
        return future

    def close(self) -> None:
        pass
