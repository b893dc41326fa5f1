"""The cores, memory and GPUs that this process may use."""

import os
import subprocess
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import psutil

_WORKER_BYTES = 3 * 2**29
_COPIES_OF_FEATURES = 4
_CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    """joblib knows of affinity, and of containers' quotas."""
    import joblib

    return int(joblib.cpu_count())


def gpus() -> list[str]:
    """The devices that this process may use, as CUDA_VISIBLE_DEVICES would name each."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        # CUDA ignores everything from the first invalid entry on.
        names = (name.strip() for name in visible.split(","))
        return list(takewhile(lambda name: name and not name.startswith("-"), names))
    with suppress(OSError, subprocess.SubprocessError):
        query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        return subprocess.check_output(query, text=True, timeout=30).split()
    return []


def memory_needed(feature_bytes: int) -> int:
    return _WORKER_BYTES + _COPIES_OF_FEATURES * feature_bytes


def available_memory() -> int:
    """psutil sees the whole host; containers and Slurm jobs are held to their control group."""
    limits = [psutil.virtual_memory().available]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            limits += cgroup_limits(line, _CGROUPS)
    return int(min(limits))


def cgroup_limits(membership: str, root: Path) -> list[int]:
    """The memory limits on the group in one line of /proc/self/cgroup, and on its parents."""
    _, controller, path = membership.split(":", 2)
    file = "memory.limit_in_bytes" if controller else "memory.max"
    group = Path(path.lstrip("/"))
    limits = []
    for folder in (group, *group.parents):
        with suppress(OSError, ValueError):
            limits.append(int((root / controller / folder / file).read_text()))
    return limits
