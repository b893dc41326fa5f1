"""Parquet files as the same rows of text that a CSV file gives."""

from collections.abc import Iterator

from ..errors import InputError
from .limits import MAX_PARQUET_ROWS, MAX_UNPACKED_BYTES
from .table import Columns, Row, Table, match_columns


def read_parquet(name: str, data: bytes, required: Columns, optional: Columns) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damage = (pa.ArrowException, OSError, ValueError, OverflowError)
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        header, contents = file.schema_arrow.names, file.metadata
        size = sum(contents.row_group(i).total_byte_size for i in range(contents.num_row_groups))
    except damage as error:
        raise InputError(f"{name}: not a readable Parquet file: {error}") from None
    if size > MAX_UNPACKED_BYTES or contents.num_rows > MAX_PARQUET_ROWS:
        raise InputError(
            f"{name}: past the limit of {MAX_PARQUET_ROWS:,} rows "
            f"or {MAX_UNPACKED_BYTES:,} unpacked bytes"
        )
    if not (places := match_columns(name, header, required, optional)):
        raise InputError(f"{name}: expected the columns {', '.join(required)}")
    wanted = [header[place] for place in places.values()]

    def rows() -> Iterator[Row]:
        number = 0
        try:
            for batch in file.iter_batches(columns=wanted):
                # Floats past these sizes have lost digits; the exponent form marks them so.
                exact = [2**24 if batch[key].type == pa.float32() else 2**53 for key in wanted]
                for values in zip(*(batch[key].to_pylist() for key in wanted), strict=True):
                    number += 1
                    yield number, list(map(_text, values, exact))
        except damage as error:
            raise InputError(f"{name}, row {number + 1}: cannot be read: {error}") from None

    return Table(name, list(places), rows(), unit="row")


def _text(value: object, exact_below: int) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and abs(value) >= exact_below:
        return f"{value:.16e}"
    return str(value).strip()
