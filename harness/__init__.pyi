from .data.cascade import Cascade as Cascade
from .data.dataset import Dataset as Dataset
from .data.loading import load as load
from .data.readers.networkx_graphs import from_networkx as from_networkx
from .data.simulator import simulate as simulate
from .errors import InputError as InputError
from .errors import PluginError as PluginError
from .hookspecs import hookimpl as hookimpl
from .mediaeval.scoring import score as score
from .plugin.estimator import from_estimator as from_estimator
from .plugin.examples import Examples as Examples
from .plugin.params import Child as Child
from .plugin.params import Children as Children
from .plugin.params import Field as Field
from .plugin.params import Params as Params
from .report.page import write_report as write_report
from .results.comparison import compare as compare
from .results.schema import Result as Result
from .results.schema import Results as Results
from .results.storage import read_results as read_results
from .splits.audit import inspect as inspect
from .splits.export import export_folds as export_folds
from .training.checks import check as check
from .training.evaluate import evaluate as evaluate
from .training.submit import submit as submit

__version__: str
