"""From a path to a pruned dataset, whatever its format."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, TypeAlias

from ..errors import InputError, some
from ..files import StrPath
from ..spec import Spec
from ..typed import feature_names
from . import remembering, tables
from .dataset import Dataset
from .readers import post_table, third_party, three_tables, twitter, wico
from .reading import Reading
from .simulator import simulate
from .source import ARCHIVE_NAME, Source, open_source, read_file, refuse_stand_in

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "Dataset | StrPath | pd.DataFrame | None"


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
    """Read a path or a data frame; without one, simulate. `prune` defaults to "spread".

    `until` and `first` cut each cascade to a deadline and to a number of posts. `features` names
    the extra columns that are to reach plugins. `columns` maps our names to a table's own, and
    `dates` says how to read its dates. A `Dataset` keeps whatever is not given here.
    """
    reading = Reading(feature_names(features), dict(columns or {}), dates)
    if data is None:
        data = simulate()
    if not isinstance(data, Dataset):
        if isinstance(data, str | os.PathLike):
            data = _read(Path(data).expanduser(), reading)
        else:
            data = post_table.read_frame(data, reading)
        prune = prune or Spec.prune
    if features is not None:
        data = data.with_features(reading.features)
    return data.pruned(prune, until, first)


def _read(path: Path, reading: Reading) -> Dataset:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    key = remembering.archive_key(path, reading)
    if key and (remembered := remembering.recall(key)):
        return remembered
    with open_source(path) as source:
        readers = [reader for reader in _readers(source) if reader.recognises(source)]
        if len(readers) > 1:
            formats = " and ".join(reader.FORMAT for reader in readers)
            raise InputError(f"{path} holds more than one dataset ({formats}); give just one")
        if readers:
            dataset: Dataset = readers[0].read(source, reading)
            # The file may have been replaced meanwhile.
            if key and key == remembering.archive_key(path, reading):
                remembering.remember(key, dataset)
            return dataset
        if (other := third_party.read(path)) is not None:
            return other
        if post_table.recognises(source):
            return post_table.read(source, reading)
    raise _no_dataset(source)


def _readers(source: Source | None = None) -> list[ModuleType]:
    """Those that might read the source. The corpora's need pyarrow, which is slow to import."""
    if source and not any(name.lower().endswith((".json", ".npy")) for name in source.sizes):
        return [wico, twitter, three_tables]
    from .readers import fakenewsnet, pheme, upfd, weibo

    return [wico, twitter, three_tables, pheme, upfd, fakenewsnet, weibo]


def _no_dataset(source: Source) -> InputError:
    path = source.path
    if path.is_file():
        refuse_stand_in(str(path), read_file(path, 4096))
    if archives := sorted(filter(ARCHIVE_NAME.search, source.sizes)):
        remedy = "give one of those" if path.is_dir() else "unpack it, and give one of those"
        return InputError(f"no dataset found in {path}, but it holds {some(archives)}; {remedy}")
    found = tables.find(source)
    remedy = (
        f"It holds {some(found)}: if those are posts, join them in one table called posts. "
        if found
        else ""
    )
    return InputError(
        f"no dataset found in {path}. {remedy}Expected {post_table.FORMAT}, "
        "or a folder or archive with: " + "; ".join(reader.FORMAT for reader in _readers())
    )
