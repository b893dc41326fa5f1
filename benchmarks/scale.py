"""Time and peak memory on simulated sets of 1, 10 and 40 times the real one.

python -m benchmarks.scale [MULTIPLE ...]
"""

import csv
import os
import sys
import tempfile
from pathlib import Path

from .measure import HARNESS, cold, command, row

REAL_CASCADES = 3_511
LOAD_AND_FEATURIZE = """
import sys, time, harness
from harness import features
features.node_measures(few := harness.simulate(3).cascades), features.growth_series(few)
start = time.perf_counter()
cascades = harness.load(sys.argv[1]).cascades
loaded = time.perf_counter()
features.node_measures(cascades), features.growth_series(cascades, 16)
print(loaded - start, time.perf_counter() - loaded)
"""


def first_two_folds(data: Path) -> Path:
    """Of ten, as a file for `--parts`: enough to keep two workers busy at once."""
    path = data.with_name("folds.csv")
    command(*HARNESS, "folds", "--data", data, "--out", path)
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    kept = [each for each in rows if each[header.index("fold")] in ("1", "2")]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *kept])
    return path


def main() -> None:
    runs = "submit audience", "evaluate audience, two folds", "submit gcn, one epoch"
    row("Cascades", "Load", "Features", *runs)
    for multiple in map(int, sys.argv[1:] or (1, 10, 40)):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HARNESS_CACHE_DIR"] = scratch
            data, cascades = Path(scratch) / "simulated.zip", multiple * REAL_CASCADES
            command(*HARNESS, "simulate", "--cascades", cascades, "--out", data)
            first = command(sys.executable, "-c", LOAD_AND_FEATURIZE, data)
            cells = [f"{float(each):.1f} s" for each in first.output.split()]
            for words in (
                ("submit", "--plugin", "audience"),
                ("evaluate", "--plugin", "audience", "--parts", first_two_folds(data), "--jobs", 2),
                ("submit", "--plugin", "gcn", "--set", "epochs=1"),
            ):
                run = cold(*words, "--data", data, watch_memory=True)
                cells.append(f"{run.seconds:.0f} s, {run.peak_gb:.1f} GB")
            row(f"{cascades:,}", *cells)


if __name__ == "__main__":
    main()
