"""From a path to a pruned dataset, whatever its format."""

import traceback
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path

import pluggy

from ..errors import InputError, PluginError
from ..files import StrPath
from ..hookspecs import ReaderHooks
from .dataset import Dataset
from .readers import tables, twitter, wico
from .simulator import simulate
from .source import open_source

Data = Dataset | StrPath | None


def load(
    data: Data = None, *, prune: str | None = None, until: str | float | None = None
) -> Dataset:
    """Read a folder or zip; without one, simulate. `prune` defaults to "spread"."""
    if data is None:
        data = simulate()
    if isinstance(data, Dataset):
        return data.pruned(prune, until)
    return _read(Path(data).expanduser()).pruned(prune or "spread", until)


def _read(path: Path) -> Dataset:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    with open_source(path) as source:
        readers = [reader for reader in (wico, twitter, tables) if reader.recognises(source)]
        if len(readers) > 1:
            formats = " and ".join(reader.FORMAT for reader in readers)
            raise InputError(f"{path} holds more than one dataset ({formats}); give just one")
        if readers:
            dataset: Dataset = readers[0].read(source)
            return dataset
    return _read_with_plugins(path)


def _read_with_plugins(path: Path) -> Dataset:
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
    raise InputError(
        f"no dataset found in {path}. Expected a folder or zip with {wico.FORMAT}, "
        f"{twitter.FORMAT}, or {tables.FORMAT}"
    )
