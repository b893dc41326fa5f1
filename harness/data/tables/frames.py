"""Tables whose columns have types: Parquet files, JSON Lines and data frames."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pyarrow as pa

from ...errors import InputError
from ..limits import MAX_PARQUET_ROWS, MAX_UNPACKED_BYTES
from .header import Layout
from .table import Table

if TYPE_CHECKING:
    import pandas as pd

# Arrow cannot join a block in which a key is always null to one in which it is an object.
_JSON_BLOCK_BYTES = 2**30
_DAMAGE = (pa.ArrowException, OSError, ValueError, OverflowError, KeyError, TypeError)


def read_parquet(name: str, data: bytes, layout: Layout) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        stored, contents = file.schema_arrow.names, file.metadata
        size = sum(contents.row_group(i).total_byte_size for i in range(contents.num_row_groups))
        ranges = _range_indexes(file.schema_arrow)
    except _DAMAGE as error:
        raise InputError(f"{name}: not a readable Parquet file: {error}") from None
    if size > MAX_UNPACKED_BYTES or contents.num_rows > MAX_PARQUET_ROWS:
        raise InputError(
            f"{name}: {contents.num_rows:,} rows and {size:,} unpacked bytes; "
            f"the limits are {MAX_PARQUET_ROWS:,} and {MAX_UNPACKED_BYTES:,}"
        )
    headings = [*stored, *ranges]

    def cells(place: int) -> pa.ChunkedArray:
        heading = headings[place]
        try:
            if heading in ranges and len(ranges[heading]) == contents.num_rows:
                return pa.chunked_array([pa.array(ranges[heading], pa.int64())])
            column = file.read([heading], use_threads=False)[heading]
            column.validate(full=True)
            if len(column) != contents.num_rows:
                raise ValueError(f"it has {len(column):,} of {contents.num_rows:,} rows")
            return column
        except _DAMAGE as error:
            raise InputError(f"{name}: the column {heading} cannot be read: {error}") from None

    shown = ["" if heading.startswith("__index_level_") else heading for heading in headings]
    return Table(
        name, shown, layout.require(name, shown), cells, lambda row: f"{name}, row {row + 1}"
    )


def _range_indexes(schema: pa.Schema) -> dict[str, range]:
    """pandas stores an index of evenly spaced numbers as a note, not as a column."""
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    return {
        str(index["name"]): range(index["start"], index["stop"], index["step"])
        for index in indexes
        if isinstance(index, dict) and index["name"] not in (None, *schema.names)
    }


def read_json_lines(name: str, data: bytes, layout: Layout) -> Table:
    """An object per row. The `id` in an inner object `user` is the column `user.id`."""
    import pyarrow.json

    options = pyarrow.json.ReadOptions(block_size=_JSON_BLOCK_BYTES)
    try:
        table = pyarrow.json.read_json(pa.BufferReader(data), options).flatten()
        table.validate(full=True)
    except _DAMAGE as error:
        raise InputError(
            f"{name}: expected JSON Lines in UTF-8, with one type of value for each key: {error}"
        ) from None
    places = layout.require(name, table.column_names)
    return Table(
        name, table.column_names, places, table.column, lambda row: f"{name}, object {row + 1}"
    )


def read_frame(name: str, frame: pd.DataFrame, layout: Layout) -> Table:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"expected a path, a Dataset or a pandas data frame, not {type(frame)}")
    levels = [level for level in frame.index.names if level is not None and level not in frame]
    headings = [str(heading) for heading in (*frame.columns, *levels)]

    def cells(place: int) -> pa.ChunkedArray:
        if place < frame.shape[1]:
            values = frame.iloc[:, place]
        else:
            values = frame.index.get_level_values(levels[place - frame.shape[1]])
        try:
            converted = pa.array(values, from_pandas=True)
        except _DAMAGE:
            # Mixed objects, or integers past 64 bits.
            converted = pa.array(values.map(str, na_action="ignore"), from_pandas=True)
        return pa.table({"cells": converted})["cells"]

    places = layout.require(name, headings)
    return Table(name, headings, places, cells, lambda row: f"{name}, index {frame.index[row]}")
