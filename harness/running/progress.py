"""Progress bars on stderr."""

import threading
from collections.abc import Callable
from typing import Any

from ..notices import printable


class Bars:
    """Prints nothing until the first bar is added."""

    def __init__(self, shown: bool) -> None:
        self._shown, self._lock = shown, threading.Lock()
        self._progress: Any = None

    def add(self, title: str, done: int, total: int) -> Callable[..., None]:
        """Returns the function that advances the new bar, by one step unless told."""
        if not self._shown:
            return lambda steps=1: None
        with self._lock:
            progress = self._progress = self._progress or _start()
        task = progress.add_task(printable(title), total=total, completed=done)
        return lambda steps=1: progress.advance(task, steps)

    def close(self) -> None:
        if self._progress:
            self._progress.stop()


def _start() -> Any:
    from rich import progress as rich
    from rich.console import Console

    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
        speed_estimate_period=3600,
    )
    bars.start()
    return bars
