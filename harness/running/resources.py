"""How many workers this machine can carry."""

from contextlib import suppress
from pathlib import Path

import joblib
import psutil

_WORKER_BYTES = 3 * 2**29
_COPIES_OF_FEATURES = 4
_CGROUPS = Path("/sys/fs/cgroup")


def default_workers(feature_bytes: int) -> int:
    per_worker = _WORKER_BYTES + _COPIES_OF_FEATURES * feature_bytes
    return int(max(1, min(joblib.cpu_count(), available_memory() // per_worker)))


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
