"""Noticing which files and variables a plugin reads, to check that it is self-contained."""

import os
import site
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data.cascade import Cascade
from ..running import code
from . import jobs
from .model import AnyModel

_SYSTEM = (
    "/proc",
    "/sys",
    "/dev",
    "/etc",
    "/usr",
    sys.prefix,
    sys.base_prefix,
    site.getusersitepackages(),
)
_OWN_BUSINESS = ("<frozen importlib", f"{os.sep}numba{os.sep}", "linecache.py")
"""Importing, compiling and printing warnings read files, but not on the plugin's behalf."""


def outside_reads(model: AnyModel, cascades: Sequence[Cascade], fit: jobs.Fit) -> list[str]:
    """Loads, featurizes, fits and predicts. Must be the first job of its worker."""
    found: list[str] = []
    is_watching, look_up = True, type(os.environ).__getitem__

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if is_watching and event == "open" and _is_outside_read(*arguments) and _is_for_plugin():
            found.append(f"the file {os.fsdecode(arguments[0])}")

    def watched_look_up(environment: Any, name: str) -> str:
        if _is_for_plugin(directly=True):
            found.append(f"the variable {name}")
        return str(look_up(environment, name))

    sys.addaudithook(on_event)
    type(os.environ).__getitem__ = watched_look_up  # type: ignore[method-assign]
    try:
        jobs.fit_and_predict(model, fit, jobs.featurize(model, cascades, False, ())[0])
    finally:
        is_watching = False
        type(os.environ).__getitem__ = look_up  # type: ignore[method-assign]
    return list(dict.fromkeys(found))


def _is_outside_read(path: Any, mode: str | None, flags: int) -> bool:
    if isinstance(path, int) or flags & (os.O_WRONLY | os.O_CREAT):
        return False
    file = Path(os.fsdecode(path)).absolute()
    return not any(map(file.is_relative_to, _SYSTEM))


def _is_for_plugin(directly: bool = False) -> bool:
    """Whether a plugin's code asked, itself or through a library."""
    theirs = {module.path for modules in code.used.values() for module in modules.values()}
    frame: Any = sys._getframe(2)
    while frame:
        file = frame.f_code.co_filename
        # A notebook's functions arrive pickled, with globals that are no module's.
        module = sys.modules.get(frame.f_globals.get("__name__"))
        is_loose = frame.f_globals is not getattr(module, "__dict__", None)
        if file in theirs or (is_loose and not file.startswith(("<frozen", "<string", *_SYSTEM))):
            return True
        if any(part in file for part in _OWN_BUSINESS):
            return False
        if directly and frame.f_globals.get("__name__") not in ("os", "collections.abc"):
            return False
        frame = frame.f_back
    return False
