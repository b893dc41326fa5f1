"""Formats that reader plugins add. Like any plugin, a reader runs in a process of its own."""

import traceback
from contextlib import closing
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

import pluggy

from ...errors import InputError, PluginError
from ...hookspecs import ReaderHooks
from ...running.backend import Usage
from ...running.serving import announced
from ...running.worker import Worker
from ..dataset import Dataset


def read(path: Path) -> Dataset | None:
    for entry in sorted(entry_points(group="harness.readers"), key=lambda entry: entry.name):
        with closing(Worker()) as worker:
            reply = worker.ask(_read_with, (entry.name, entry.value, path), {})
        dataset: Dataset | None = Usage().take(reply)
        if dataset is not None:
            return dataset
    return None


def _read_with(name: str, reference: str, path: Path) -> Dataset | None:
    manager = pluggy.PluginManager("harness")
    manager.add_hookspecs(ReaderHooks)
    try:
        with announced(f"reader {name}"):
            manager.register(EntryPoint(name, reference, "").load())
            manager.check_pending()
            if not manager.hook.read_dataset.get_hookimpls():
                raise TypeError("no read_dataset function is marked with @harness.hookimpl")
            dataset = manager.hook.read_dataset(path=path)
        return None if dataset is None else replace(dataset.whole, name=str(path))
    except InputError:
        raise
    except Exception:
        raise PluginError(f"reader {name} failed:\n{traceback.format_exc()}") from None
