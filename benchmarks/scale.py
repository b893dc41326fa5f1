"""Time and peak memory on simulated sets of 1, 10 and 40 times the real one.

python -m benchmarks.scale [MULTIPLE ...]
"""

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


def main() -> None:
    row("Size", "Load (s)", "Features (s)", "GB", "audience (s)", "GB", "gcn, one epoch (s)", "GB")
    for multiple in map(int, sys.argv[1:] or (1, 10, 40)):
        with tempfile.TemporaryDirectory() as scratch:
            data = Path(scratch) / "simulated.zip"
            command(*HARNESS, "simulate", "--cascades", multiple * REAL_CASCADES, "--out", data)
            first = command(sys.executable, "-c", LOAD_AND_FEATURIZE, data)
            cells = [*map(float, first.output.split()), first.all_processes_gb]
            for model in ("audience",), ("gcn", "--set", "epochs=1"):
                run = cold("submit", "--data", data, "--plugin", *model)
                cells += run.seconds, run.all_processes_gb
            row(f"{multiple}x", *cells)


if __name__ == "__main__":
    main()
