"""Formats that reader plugins add."""

import traceback
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path

import pluggy

from ...errors import InputError, PluginError
from ...hookspecs import ReaderHooks
from ..dataset import Dataset


def read(path: Path) -> Dataset | None:
    for entry in sorted(entry_points(group="harness.readers"), key=lambda entry: entry.name):
        manager = pluggy.PluginManager("harness")
        manager.add_hookspecs(ReaderHooks)
        try:
            manager.register(entry.load())
            manager.check_pending()
            if not manager.hook.read_dataset.get_hookimpls():
                raise TypeError("no read_dataset function is marked with @harness.hookimpl")
            if (dataset := manager.hook.read_dataset(path=path)) is not None:
                return replace(dataset.whole, name=str(path))
        except InputError:
            raise
        except Exception:
            raise PluginError(f"reader {entry.name} failed:\n{traceback.format_exc()}") from None
    return None
