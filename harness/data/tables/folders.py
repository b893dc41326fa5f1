"""A table saved as a folder of parts, as Spark, Dask and Arrow write them."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from ...errors import InputError
from .header import Layout
from .table import Table

_NULL_IN_A_PATH = "__HIVE_DEFAULT_PARTITION__"


def path_columns(path: str) -> dict[str, str]:
    """The columns that folders like `label=fake/` stand for."""
    pairs = (folder.partition("=") for folder in path.split("/")[:-1])
    return {
        unquote(heading): "" if value == _NULL_IN_A_PATH else unquote(value)
        for heading, mark, value in pairs
        if mark
    }


def join_parts(name: str, parts: Mapping[str, Table], layout: Layout) -> Table:
    """`parts` are by their path inside the folder."""
    first_path, first = next(iter(parts.items()))
    in_paths = [heading for heading in path_columns(first_path) if heading not in first.headings]
    for path, part in parts.items():
        same_folders = path_columns(path).keys() == path_columns(first_path).keys()
        if list(part.headings) != list(first.headings) or not same_folders:
            raise InputError(f"{part.name} has other columns than {first.name}")
    headings = [*first.headings, *in_paths]
    places = layout.require(name, headings)
    tables = list(parts.values())
    sizes = [len(part.cells(0)) for part in tables]
    starts = np.cumsum([0, *sizes])

    def cells(place: int) -> pa.ChunkedArray:
        if place >= len(first.headings):
            values = [path_columns(path)[headings[place]] for path in parts]
            return pa.chunked_array(list(map(pa.repeat, values, sizes)))
        pieces = [pa.table({"cells": part.cells(place)}) for part in tables]
        try:
            return pa.concat_tables(pieces, promote_options="permissive")["cells"]
        except pa.ArrowException as error:
            raise InputError(f"{name}: its parts disagree on {headings[place]}: {error}") from None

    def locate(row: int) -> str:
        part = int(starts.searchsorted(row, side="right")) - 1
        return tables[part].locate(row - starts[part])

    return replace(first, name=name, headings=headings, places=places, cells=cells, locate=locate)
