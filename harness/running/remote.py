"""A job on a Dask worker, which hands it to a worker process as the client would."""

import os
import pickle
import platform
import tempfile
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from ..errors import PluginError
from . import code, libraries
from .backend import Job
from .cache import digest
from .local import Pool
from .serving import Reply

_DASK_DECIDES = 1_024
_WHAT_TRAVELS = (
    "It ran on a Dask worker, which is sent no file but the plugin's code and, if the plugin is "
    "given as a folder, what lies inside its package."
)


class File(NamedTuple):
    data: bytes
    modified: float


Files = dict[str, File]


@dataclass(frozen=True)
class Parcel:
    command: str
    """Nothing is shared between commands."""
    job: Job
    installation: dict[str, str]
    folders: dict[str, Files]


def installation(loaded: Mapping[str, str]) -> dict[str, str]:
    python = platform.python_version().rpartition(".")[0]
    return {"Python": python, "the harness's code": libraries.harness_digest()[:12], **loaded}


def difference(theirs: Mapping[str, str]) -> str | None:
    """The first of another machine's versions that is not this one's."""
    for name, expected in theirs.items():
        if (own := installation({}).get(name) or _version(name)) not in (None, expected):
            return f"{name} is {expected} on one and {own} on the other"
    return None


@cache
def _version(name: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(name)
    return None


def files_to_send(folder: str, packages: Collection[str]) -> Files:
    """The modules that a plugin could import from its folder, and all of its own package."""
    root = Path(folder)
    files = list(root.glob("*.py"))
    for package in (init.parent for init in root.glob("*/__init__.py")):
        # A working folder holds outputs and datasets too.
        is_own = str(package) in packages and not Path.cwd().is_relative_to(package)
        files += package.rglob("*" if is_own else "*.py")
    names = (file.relative_to(root) for file in files if file.is_file())
    return {
        name.as_posix(): File((root / name).read_bytes(), (root / name).stat().st_mtime)
        for name in names
        if not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }


@dataclass
class _Visit:
    pool: Pool = field(default_factory=lambda: Pool(_DASK_DECIDES))
    scratch: tempfile.TemporaryDirectory[str] = field(default_factory=tempfile.TemporaryDirectory)

    def unpack(self, files: Files) -> str:
        contents = (part for name in sorted(files) for part in (name, files[name].data))
        folder = Path(self.scratch.name) / digest(*contents)
        for name, file in files.items():
            if not (path := folder / name).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.data)
                # A file written since the first fit began would pass for a checkpoint.
                os.utime(path, (file.modified, file.modified))
        return str(folder)


_lock = threading.Lock()
_visits: dict[str, _Visit] = {}


def receive(message: bytes | str, *bulk: bytes) -> bytes | str:
    """Takes a pickled parcel and returns the pickled reply, or else why it cannot.

    The name of a command ends its visit.
    """
    if isinstance(message, str):
        if ended := _visits.pop(message, None):
            ended.pool.close()
            ended.scratch.cleanup()
        return b""
    try:
        parcel: Parcel = pickle.loads(message)
    except Exception as error:
        return f"install the same cascade-harness and libraries there ({error!r})"
    if found := difference(parcel.installation):
        return found
    with _lock:
        if parcel.command not in _visits:
            # A client that was killed never ends its visit.
            for other in _visits.values():
                other.pool.close_idle()
            _visits[parcel.command] = _Visit()
        visit, job = _visits[parcel.command], parcel.job
        moved = {folder: visit.unpack(files) for folder, files in parcel.folders.items()}
    arguments = moved, job.function, *job.arguments
    job = replace(job, function=code.call_with_moved, arguments=arguments, bulk=bulk)
    return pickle.dumps(_explained(visit.pool.run(job)))


def _explained(reply: Reply) -> Reply:
    if isinstance(reply.value, PluginError) and FileNotFoundError.__name__ in str(reply.value):
        return replace(reply, value=PluginError(f"{reply.value}\n{_WHAT_TRAVELS}"))
    return reply
