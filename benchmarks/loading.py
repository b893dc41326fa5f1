"""Loading a table of three million posts, against a bare one-thread read of the same file.

python -m benchmarks.loading [SHAPE ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .measure import command, row

POSTS = 3_000_000
SHAPES = {
    # Ids, times, and the number of cascades.
    "usual": ("numbers", "seconds", 30_000),
    "short": ("short numbers", "seconds", 30_000),
    "iso": ("numbers", "ISO", 30_000),
    "text": ("text", "ISO", 30_000),
    "twitter": ("numbers", "Twitter", 30_000),
    "small": ("numbers", "seconds", 300_000),
    "huge": ("numbers", "seconds", 3),
}
DATE_FORMATS = {"ISO": "%Y-%m-%d %H:%M:%S", "Twitter": "%a %b %d %H:%M:%S +0000 %Y"}
# Both are timed after their imports. The best run counts, as fresh memory slows the first ones.
BARE_AND_LOAD = """
import sys, harness, pandas, pyarrow.csv as csv
from benchmarks.measure import seconds
bare = lambda: csv.read_csv(sys.argv[1], csv.ReadOptions(use_threads=False))
load = harness.load
print(min(seconds(bare) for _ in range(7)))
print(min(seconds(lambda: load(sys.argv[1])) for _ in range(3)))
"""


def write_posts(path: Path, ids: str, times: str, cascades: int) -> None:
    """Random trees over a year, with the rows in time order, as a stream delivers them."""
    random = np.random.default_rng(0)
    cascade, nth = np.divmod(np.arange(POSTS), POSTS // cascades)
    parent = np.arange(POSTS) - nth + (random.random(POSTS) ** 3 * nth).astype(np.int64)
    start = random.integers(1_577_836_800, 1_609_459_200, cascades)[cascade]
    time = start + nth * 10 + random.integers(0, 10, POSTS)
    # Like tweet ids, these have 19 digits and rise with time.
    post = (time * 1000 - 1_288_834_974_657) * 2**22 + np.arange(POSTS)
    if ids == "short numbers":
        post = np.arange(POSTS) + 1

    def spelt(numbers: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
        text = pa.array(numbers, mask=missing).cast(pa.string())
        return pc.binary_join_element_wise("t", text, "_") if ids == "text" else text

    table = pa.table(
        {
            "post": spelt(post),
            "parent": spelt(post[parent], nth == 0),
            "time": time
            if times == "seconds"
            else pc.strftime(pa.array(time, pa.timestamp("s")), DATE_FORMATS[times]),
            "account": spelt(random.integers(10**9, 10**9 + POSTS // 3, POSTS)),
            "cascade": spelt(cascade),
            "label": pa.array(["fake", "real"]).take(cascade % 2),
            "friends": random.integers(0, 5_000, POSTS),
            "followers": random.integers(0, 50_000, POSTS),
        }
    )
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(table.take(time.argsort()), path, options)


def main() -> None:
    row("Ids", "Times", "Cascades", "MB", "Bare read (s)", "Load (s)", "Ratio", "Peak GB")
    for shape in sys.argv[1:] or SHAPES:
        ids, times, cascades = SHAPES[shape]
        with tempfile.TemporaryDirectory() as scratch:
            write_posts(path := Path(scratch) / "posts.csv", ids, times, cascades)
            run = command(sys.executable, "-c", BARE_AND_LOAD, path, watch_memory=True)
            bare, load = map(float, run.output.split())
            size = path.stat().st_size / 1e6
            row(ids, times, f"{cascades:,}", size, bare, load, load / bare, run.peak_gb)


if __name__ == "__main__":
    main()
