"""Pickling a plugin that is a Python object, as it is now and not as its files say."""

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from ..running import libraries

_READ_BY_THE_HARNESS = (
    *("featurize", "fit", "predict", "save", "load", "Params", "FeatureParams", "GRID"),
    *("STATELESS", "SELF_CONTAINED", "GPU", "__doc__"),
)


def pickle_object(target: Any) -> bytes:
    """A notebook may have changed a variable in one of its own modules, so those travel whole."""
    if isinstance(target, ModuleType):
        held = {k: getattr(target, k) for k in _READ_BY_THE_HARNESS if hasattr(target, k)}
        target = SimpleNamespace(**held) if "fit" in held else getattr(target, "plugin", target)
    with suppress(Exception), ExitStack() as registered:
        for module in _own_modules():
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(target))
    # One of them holds something like a lock, so workers have to import it.
    return bytes(cloudpickle.dumps(target))


def _own_modules() -> Iterator[ModuleType]:
    """Top-level modules and packages that no installer put where they are."""
    taken = {"harness", "harness_plugins", "__main__", *cloudpickle.list_registry_pickle_by_value()}
    for name, module in list(sys.modules.items()):
        if (
            "." in name
            or name in taken
            or type(module) is not ModuleType
            or module.__name__ != name
        ):
            continue
        held = vars(module)
        place = next(iter(held.get("__path__") or [held.get("__file__")]), None)
        if not place or Path(place).suffix in (".so", ".pyd"):
            continue
        folder = Path(place).parent
        if folder != Path(sysconfig.get_path("stdlib")) and name not in libraries.owners(
            str(folder)
        ):
            yield module
