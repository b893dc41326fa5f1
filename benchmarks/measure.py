"""Timing commands and functions."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
HARNESS = (sys.executable, "-m", "harness")
CORES = psutil.cpu_count() or 1


@dataclass(frozen=True)
class Measured:
    seconds: float
    output: str
    peak_gb: float
    """Of all processes, with a page that several share counted once. 0 unless it was watched."""


def command(
    *words: object,
    env: Mapping[str, object] | None = None,
    cwd: Path = ROOT,
    watch_memory: bool = False,
) -> Measured:
    """Watching memory takes processor time from the command, so ratios are measured without."""
    environment = {**os.environ, **{key: str(value) for key, value in (env or {}).items()}}
    peak = 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = psutil.Popen(
            [*map(str, words)], stdout=output, stderr=errors, env=environment, cwd=cwd
        )
        with ThreadPoolExecutor(1) as pool:
            end = pool.submit(lambda: (process.wait(), time.perf_counter()))
            while watch_memory and not end.done():
                with suppress(psutil.Error):
                    sizes = [p.memory_full_info() for p in (process, *process.children(True))]
                    peak = max(peak, sum(size.pss for size in sizes))
                with suppress(TimeoutError):
                    end.result(timeout=0.5)
        code, stop = end.result()
        output.seek(0)
        errors.seek(0)
        if code:
            raise SystemExit(f"{words} failed:\n{errors.read()}")
        return Measured(stop - start, output.read(), peak / 1e9)


def cold(*words: object, watch_memory: bool = False) -> Measured:
    """A harness command with an empty cache and no stored results."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {"HARNESS_CACHE_DIR": scratch}
        return command(*HARNESS, *words, env=env, cwd=Path(scratch), watch_memory=watch_memory)


def epoch_on_every_core(*words: object) -> float:
    """Seconds per epoch for the machine, from a one-thread script per core that prints its own."""
    env = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), 1)
    with ThreadPoolExecutor(CORES) as pool:
        runs = pool.map(lambda _: command(*words, env=env), range(CORES))
        return 1 / sum(1 / float(run.output) for run in runs)


def seconds(function: Callable[[], object], runs: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return sorted(times)[runs // 2]


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )
