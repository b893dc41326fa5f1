"""Evaluate classifiers of retweet cascades on identical folds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `harness --help` imports nothing heavy.
_HOMES = {
    "Cascade": "data.cascade",
    "Child": "models.params",
    "Children": "models.params",
    "Dataset": "data.dataset",
    "Examples": "models.examples",
    "Field": "models.params",
    "InputError": "errors",
    "Params": "models.params",
    "PluginError": "errors",
    "Result": "evaluation.results",
    "Results": "evaluation.results",
    "check": "evaluation.checks",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.evaluate",
    "export_folds": "evaluation.export",
    "from_estimator": "models.estimator",
    "from_networkx": "data.readers.graphs",
    "hookimpl": "hookspecs",
    "inspect": "evaluation.audit",
    "load": "data.loading",
    "read_results": "evaluation.storage",
    "score": "submission.scoring",
    "simulate": "data.simulator",
    "submit": "submission.submit",
    "write_report": "report.page",
}
__all__ = [
    "Cascade",
    "Child",
    "Children",
    "Dataset",
    "Examples",
    "Field",
    "InputError",
    "Params",
    "PluginError",
    "Result",
    "Results",
    "check",
    "compare",
    "evaluate",
    "export_folds",
    "from_estimator",
    "from_networkx",
    "hookimpl",
    "inspect",
    "load",
    "read_results",
    "score",
    "simulate",
    "submit",
    "write_report",
]

if TYPE_CHECKING:
    from .data.cascade import Cascade
    from .data.dataset import Dataset
    from .data.loading import load
    from .data.readers.graphs import from_networkx
    from .data.simulator import simulate
    from .errors import InputError, PluginError
    from .evaluation.audit import inspect
    from .evaluation.checks import check
    from .evaluation.comparison import compare
    from .evaluation.evaluate import evaluate
    from .evaluation.export import export_folds
    from .evaluation.results import Result, Results
    from .evaluation.storage import read_results
    from .hookspecs import hookimpl
    from .models.estimator import from_estimator
    from .models.examples import Examples
    from .models.params import Child, Children, Field, Params
    from .report.page import write_report
    from .submission.scoring import score
    from .submission.submit import submit
else:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'harness' has no attribute {name!r}")
        return getattr(import_module(f"harness.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
