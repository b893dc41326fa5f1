"""Finding a table's file, and telling what kind it is."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError
from ..limits import MAX_UNPACKED_BYTES
from ..source import Source, open_source, read_file, refuse_stand_in, two_datasets
from .header import Layout

if TYPE_CHECKING:
    from .table import Table

SUFFIXES = (
    *(".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".jsonl", ".jsonl.gz", ".ndjson"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
)

# As Spark, Dask, DuckDB and Arrow name the parts of a table, in folders like label=fake.
_PART = r"(?:[^/=]+=[^/]*/)*(?:part[-._]?\d|data_\d|\d|[0-9a-f]{8})[^/]*\.parquet"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?P<list>\[[\s\[]*)?\{\s*"[^"]*"\s*:')
# bzip2, xz, zstd and 7-Zip.
_OTHER_PACKING = re.compile(rb"BZh[1-9]1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf")


def find(source: Source, stem: str = r"[^/]+?") -> list[str]:
    """The files, and folders of parts, that are tables with a name that matches `stem`."""
    suffixes = "|".join(map(re.escape, SUFFIXES))
    # A folder needs no suffix if it holds Parquet parts.
    ending = rf"(?:{suffixes})(?=/|$)|(?=/{_PART}$)"
    pattern = re.compile(rf"(?:^|/)(?:{stem})(?:{ending})", re.IGNORECASE)
    return sorted({name[: hit.end()] for name in source.sizes if (hit := pattern.search(name))})


def only(source: Source, stem: str) -> str | None:
    found = find(source, stem)
    if len(found) > 1:
        raise two_datasets(source.path, found[0], found[1])
    return found[0] if found else None


def holds_parts(source: Source) -> bool:
    """Whether this folder is itself one table."""
    return source.path.is_dir() and any(re.fullmatch(_PART, name) for name in source.sizes)


def read_from(source: Source, name: str, layout: Layout) -> Table:
    """`name` is one that `find` gave."""
    if name in source.sizes:
        return read_bytes(name, source.read(name), layout)
    return _read_folder(name, source, f"{name}/", layout)


def read_path(path: Path, layout: Layout) -> Table:
    if not path.is_dir():
        return read_bytes(str(path), read_file(path), layout)
    with open_source(path) as source:
        return _read_folder(str(path), source, "", layout)


def read_bytes(name: str, data: bytes, layout: Layout) -> Table:
    """The content decides the kind, as downloads and renamed files have misleading names."""
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(name, data)
    refuse_stand_in(name, data)
    if _OTHER_PACKING.match(data):
        raise InputError(f"{name} is compressed, and not by gzip or as a zip or tar; unpack it")
    if json := _JSON.match(data):
        if json["list"]:
            raise InputError(f"{name} is a JSON list; save it as JSON Lines, CSV or Parquet")
        from .frames import read_json_lines

        return read_json_lines(name, data, layout)
    if data.startswith(b"PAR1") or name.lower().endswith(".parquet"):
        from .frames import read_parquet

        return read_parquet(name, data, layout)
    if data.startswith(_WORKBOOK_SIGNATURES):
        from .workbook import read_workbook

        return read_workbook(name, data, layout)
    from .delimited import read_delimited

    return read_delimited(name, data, layout)


def _gunzip(name: str, data: bytes) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while block := file.read(2**24):
                if unpacked.tell() + len(block) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
                unpacked.write(block)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot unpack {name}: {error}") from None
    return unpacked.getvalue()


def _read_folder(name: str, source: Source, prefix: str, layout: Layout) -> Table:
    from .folders import join_parts, path_columns

    inside = [file.removeprefix(prefix) for file in sorted(source.sizes) if file.startswith(prefix)]
    # Spark's own notes, such as _SUCCESS, begin with an underscore.
    paths = [path for path in inside if not path.startswith("_") and source.sizes[prefix + path]]
    if not paths:
        raise InputError(f"{name} is a folder without parts of a table")
    of_a_part = layout
    if path_columns(paths[0]):
        # Any column may be in the folders' names instead of in the files.
        of_a_part = replace(layout, required={}, optional=layout.aliases, chosen={})
    parts = {
        path: read_bytes(f"{name}/{path}", source.read(prefix + path), of_a_part) for path in paths
    }
    return join_parts(name, parts, layout)
