"""What a study's folder holds besides its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..results.schema import Result
from .page import write_report


@dataclass(frozen=True)
class Failure:
    model: str
    dataset: str
    step: str
    """Its place in a sweep, such as until=1h; empty for the whole data."""
    message: str


def write_paper(
    results: Sequence[Result],
    folder: Path,
    *,
    title: str,
    metric: str,
    against: str | None,
    failures: Sequence[Failure],
) -> None:
    if results:
        write_report(results, out=folder / "report.html")
