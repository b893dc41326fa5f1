"""What is refused as too large. A costly measure has a limit of its own, after cutting."""

from ..errors import InputError

MAX_NODES = 5_000_000
MAX_EDGES = 20_000_000
MAX_CASCADE_FILE_BYTES = 2**30
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_PARQUET_ROWS = 100_000_000


def require_within_limits(where: str, nodes: int = 0, edges: int = 0) -> None:
    for count, limit, kind in (nodes, MAX_NODES, "nodes"), (edges, MAX_EDGES, "edges"):
        if count > limit:
            raise InputError(f"{where}: {count:,} {kind}; the limit is {limit:,} per cascade")
