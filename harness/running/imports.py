"""Which modules a job has imported.

`sys.modules` cannot say: it also holds what the fork server, or an earlier job in a warm worker,
loaded for another plugin. So every import is noted, even of a module that is loaded already.
"""

import builtins
import importlib
import sys
from collections import defaultdict
from functools import cache, wraps
from types import FrameType, ModuleType
from typing import Any

_JOB = ""
_imported_by: defaultdict[str, set[str]] = defaultdict(set)
"""What each module imported as it loaded and, under `_JOB`, what the job's functions did."""
_common: set[str] = set()
"""The modules that every worker needs."""
_before_job: set[str] = set()


@cache
def watch() -> None:
    """To be called before anything is loaded for a particular plugin."""
    _common.update(list(sys.modules))
    by_statement, by_name = builtins.__import__, importlib.import_module

    def noting_statement(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        module = by_statement(name, globals, locals, fromlist, level)
        whole_name = getattr(module, "__name__", name) if level else name
        _note(whole_name)
        for member in fromlist or ():
            if (submodule := f"{whole_name}.{member}") in sys.modules:
                _note(submodule)
        return module

    @wraps(by_name)
    def noting_name(name: str, package: str | None = None) -> ModuleType:
        module = by_name(name, package)
        _note(getattr(module, "__name__", name))
        return module

    builtins.__import__, importlib.import_module = noting_statement, noting_name


def _note(name: str) -> None:
    if name not in _common:
        _imported_by[_importer()].add(name)


def _importer() -> str:
    """The innermost module that is loading, or else the job."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_code.co_name == "<module>" and (spec := frame.f_globals.get("__spec__")):
            return str(spec.name)
        frame = frame.f_back
    return _JOB


def begin_job() -> None:
    _imported_by[_JOB].clear()
    _before_job.update(list(sys.modules))


def of_job() -> set[str]:
    """With all that those import in turn."""
    found = set(_common)
    # Compiled code can import unnoticed, so whatever is new counts too.
    waiting = [*_imported_by[_JOB], *(set(sys.modules) - _before_job)]
    while waiting:
        if (name := waiting.pop()) and name not in found:
            found.add(name)
            package = name.rpartition(".")[0]
            waiting += [package, *_imported_by.get(name, ())]
    return found
