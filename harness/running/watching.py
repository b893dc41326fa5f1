"""Noticing which files and variables a plugin's code opens, itself or through a library.

Python announces the files and SQLite databases that it opens. What compiled code opens goes
unseen, but for the calls in `compiled_files`.
"""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from stat import S_ISDIR
from typing import Any
from urllib.parse import unquote, urlsplit

from . import code, compiled_files, downloads, libraries

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib", "/usr/share/")
_LIBRARIES = (sys.prefix + os.sep, sys.base_prefix + os.sep, site.getusersitepackages())
_OWN_BUSINESS = (
    "<frozen importlib",
    f"{os.sep}numba{os.sep}",
    "linecache.py",
    "csv_logger.py",
    downloads.__file__,
)
"""Importing, compiling, warnings, Keras's log and our notes open files, but not for the plugin."""


@dataclass(frozen=True)
class Opened:
    path: str
    how: str
    """read, write, append, or update: to read and write, as SQLite and "a+" do."""
    size: int = 0
    modified: float = 0
    """When it was opened, if it existed and was not emptied."""
    is_downloading: bool = False

    @property
    def reads(self) -> bool:
        return self.how in ("read", "update")

    @property
    def writes(self) -> bool:
        return self.how in ("write", "append", "update")


_REQUEST = Opened("", "request")
"""An HTTP GET. If a file is written next, it is taken to be the answer."""

opened: list[Opened] = []
"""During the current job, here or in this worker's own workers."""
_packages: set[Path] = set()
"""Libraries on PYTHONPATH or behind a .pth file read their own files too, as PyG does templates."""


@cache
def watch_files() -> None:
    _packages.update(Path(folder, top) for folder in sys.path for top in libraries.owners(folder))
    sys.addaudithook(_on_event)
    compiled_files.announce_them()


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "http.client.send" and isinstance(data := arguments[1], bytes):
        if data.startswith(b"GET "):
            opened.append(_REQUEST)
    elif event == "sqlite3.connect":
        event, arguments = "open", (_database_file(arguments[0]), None, os.O_RDWR)
    elif event == "os.rename" and _is_own_work(_absolute(arguments[0])):
        # So joblib and others put a finished file in its place.
        event, arguments = "open", (arguments[1], None, os.O_TRUNC)
    if event != "open" or isinstance(arguments[0], int):
        return
    path, flags = _absolute(arguments[0]), arguments[2]
    if path.startswith(_SYSTEM + _LIBRARIES) or not _is_for_plugin():
        return
    is_metadata = Path(path).parent.suffix in (".dist-info", ".egg-info")
    if is_metadata or not _packages.isdisjoint(Path(path).parents):
        return
    how = _how(flags)
    size, modified = (0, 0.0) if how == "write" else _size_and_time(path)
    if how == "read" and not (size or modified):
        return
    is_downloading = opened[-1:] == [_REQUEST] or downloads.is_under_way()
    opened.append(Opened(path, how, size, modified, is_downloading))
    if how != "read" and not is_downloading:
        downloads.note_own_work(path)


def _size_and_time(path: str) -> tuple[int, float]:
    """Zeros if it is no file."""
    with suppress(OSError):
        if not S_ISDIR((status := Path(path).stat()).st_mode):
            return status.st_size, status.st_mtime
    return 0, 0


def _how(flags: int) -> str:
    if flags & (os.O_TRUNC | os.O_EXCL):
        return "write"
    if flags & os.O_RDWR:
        return "update"
    if flags & os.O_APPEND:
        return "append"
    return "write" if flags & os.O_WRONLY else "read"


def _is_own_work(path: str) -> bool:
    return any(each.path == path and each.writes and not each.is_downloading for each in opened)


def _database_file(name: Any) -> str:
    """SQLite also takes a URI, like file:seen.db?mode=ro."""
    text = os.fsdecode(name)
    return unquote(urlsplit(text).path) if text.startswith("file:") else text


def _absolute(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path))  # noqa: PTH100


@contextmanager
def variables_read() -> Iterator[list[str]]:
    """Only those that the plugin looks up itself, since libraries read many."""
    names: list[str] = []
    look_up = type(os.environ).__getitem__

    def watched(environment: Any, name: str) -> str:
        if _is_for_plugin(directly=True):
            names.append(name)
        return str(look_up(environment, name))

    type(os.environ).__getitem__ = watched  # type: ignore[method-assign]
    try:
        yield names
    finally:
        type(os.environ).__getitem__ = look_up  # type: ignore[method-assign]


def _is_for_plugin(directly: bool = False) -> bool:
    theirs = {module.path for modules in code.used.values() for module in modules.values()}
    frame: Any = sys._getframe(2)
    while frame:
        file = frame.f_code.co_filename
        # A notebook's functions arrive pickled, with globals that are no module's.
        module = sys.modules.get(frame.f_globals.get("__name__"))
        is_loose = frame.f_globals is not getattr(module, "__dict__", None)
        if file in theirs or (
            is_loose and not file.startswith(("<frozen", "<string", *_LIBRARIES))
        ):
            return True
        if any(part in file for part in _OWN_BUSINESS):
            return False
        if directly and frame.f_globals.get("__name__") not in ("os", "collections.abc"):
            return False
        frame = frame.f_back
    return False
