"""From a path to a pruned dataset, whatever its format."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import InputError
from ..files import StrPath
from .dataset import Dataset
from .readers import tables, third_party, twitter, wico
from .reading import Reading, feature_names
from .simulator import simulate
from .source import open_source

Data = Dataset | StrPath | None


def load(
    data: Data = None,
    *,
    prune: str | None = None,
    until: str | float | None = None,
    first: int | None = None,
    features: str | Iterable[str] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
) -> Dataset:
    """Read a folder, archive or table; without one, simulate. `prune` defaults to "spread".

    `until` and `first` cut each cascade to a deadline and to a number of posts. `features` names
    the extra columns that are to reach plugins. `columns` maps our names to a table's own, and
    `dates` says how to read its dates. A `Dataset` keeps whatever is not given here.
    """
    reading = Reading(feature_names(features), dict(columns or {}), dates)
    if data is None:
        data = simulate()
    if not isinstance(data, Dataset):
        data = _read(Path(data).expanduser(), reading)
        prune = prune or "spread"
    if features is not None:
        data = data.with_features(reading.features)
    return data.pruned(prune, until, first)


def _read(path: Path, reading: Reading) -> Dataset:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    with open_source(path) as source:
        readers = [reader for reader in (wico, twitter, tables) if reader.recognises(source)]
        if len(readers) > 1:
            formats = " and ".join(reader.FORMAT for reader in readers)
            raise InputError(f"{path} holds more than one dataset ({formats}); give just one")
        if readers:
            dataset: Dataset = readers[0].read(source, reading)
            return dataset
    if (other := third_party.read(path)) is not None:
        return other
    raise InputError(
        f"no dataset found in {path}. Expected a folder or zip with {wico.FORMAT}, "
        f"{twitter.FORMAT}, or {tables.FORMAT}"
    )
