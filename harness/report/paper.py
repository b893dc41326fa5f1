"""Writing the report, and its tables and figures as files for a paper."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..data.loading import Data
from ..errors import InputError
from ..files import StrPath, require_replaceable, require_writable, write_atomically
from ..results.schema import Result
from ..results.storage import read_results
from .contents import Contents
from .figures import draw_foremost
from .folder import write_files
from .layout import Failure, arrange
from .page import TABLE_FORMATS, render_page
from .portraits import dataset_to_draw

__all__ = ["Failure", "write_paper", "write_report"]

_EARLIER_REPORT = rb'\s*<!doctype html>.*(<title>Cascade|"generator" content="cascade-harness)'
_TITLE = "Cascade classification results"


def write_report(
    results: StrPath | Iterable[Result] = "results",
    *,
    data: Data = None,
    out: StrPath = "report.html",
    metric: str = "mcc",
    against: str | None = None,
    export: StrPath | None = None,
) -> Path:
    """Write stored results as one page. `export` is a folder for its `tables` and `figures`.

    Cascades are drawn only from `data` or the built-in simulation.
    """
    path, stored = Path(out), read_results(results)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, unlike {path}")
    require_replaceable(path, _EARLIER_REPORT, "a report")
    if export is not None:
        require_writable(Path(export))
    contents = Contents(arrange(stored, metric, against), dataset_to_draw(data, stored))
    left_out = draw_foremost(contents.figures, ("svg",) if export is None else ("svg", "pdf"))
    if export is not None:
        write_files(Path(export), _files(contents))
    write_atomically(path, render_page(contents, _TITLE, left_out, from_study=False))
    return path


def write_paper(
    results: Sequence[Result],
    folder: Path,
    *,
    title: str,
    metric: str,
    against: str | None,
    failures: Sequence[Failure],
) -> None:
    """What a study's folder holds besides its results, which come in the order of its file."""
    layout = arrange(results, metric, against, failures, from_study=True)
    contents = Contents(layout, dataset_to_draw(None, results))
    left_out = draw_foremost(contents.figures, ("svg", "pdf"))
    page = render_page(contents, title, left_out, from_study=True)
    write_files(folder, {"report.html": page, **_files(contents)})


def _files(contents: Contents) -> dict[str, bytes]:
    contents.add_other_metrics()
    tables = {
        f"tables/{table.name}.{kind}": write(table).encode()
        for table in contents.tables
        for kind, write in TABLE_FORMATS.items()
    }
    return tables | {
        f"figures/{figure.name}.{kind}": content
        for figure in contents.figures
        for kind, content in figure.files.items()
    }
