"""From a path to a pruned dataset, whatever its format."""

from pathlib import Path

from ..errors import InputError
from ..files import StrPath
from .dataset import Dataset
from .readers import tables, third_party, twitter, wico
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
    if (other := third_party.read(path)) is not None:
        return other
    raise InputError(
        f"no dataset found in {path}. Expected a folder or zip with {wico.FORMAT}, "
        f"{twitter.FORMAT}, or {tables.FORMAT}"
    )
