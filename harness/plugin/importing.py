"""Importing a plugin, which only workers do."""

import pickle
import re
import sys
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from ..running import code
from ..running.seeding import seeded
from ..running.serving import in_worker
from .contract import Plugin, blaming
from .finding import Origin

LONE_FILE_PREFIX = "_plugin_"
_IMPORT_SEED = 0
"""Always the same, since what a module draws as it loads may serve `featurize` and `fit` alike."""


def load_plugin(origin: Origin) -> Plugin:
    if not in_worker():
        return _load(origin)
    code.watch(origin.home, origin.distribution)
    return _load_once(origin)


def _load(origin: Origin) -> Plugin:
    with blaming(origin.name, "loading"), seeded(_IMPORT_SEED):
        loaded = _import(origin) if origin.module else None
        holder = pickle.loads(origin.pickled) if origin.pickled else loaded
        target = _hooks_of(holder)
    return Plugin(origin.name, target, holder)


_load_once = cache(_load)


def _import(origin: Origin) -> Any:
    if origin.folder is None:
        return EntryPoint(origin.name, origin.module, "").load()
    folder = code.moved(origin.folder)
    if folder not in sys.path[:1]:
        sys.path.insert(0, folder)
    if not origin.module.endswith(".py"):
        return import_module(origin.module)
    # A lone file gets a name of its own, since it may be called random.py or my-model.py.
    name = LONE_FILE_PREFIX + re.sub(r"\W", lambda odd: f"_{ord(odd[0])}_", origin.module[:-3])
    spec = code.source_spec(name, str(Path(folder, origin.module)))
    if name not in sys.modules or not in_worker():
        assert spec.loader
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _hooks_of(loaded: Any) -> Any:
    """A module holds its hooks itself, or in an object named `plugin`."""
    if isinstance(loaded, ModuleType) and not hasattr(loaded, "fit"):
        loaded = getattr(loaded, "plugin", loaded)
    return loaded() if isinstance(loaded, type) else loaded
