"""Graph measures for plugins. The compiled kernels load on first use."""

from .context import node_context
from .named import Named
from .nodes import NODE_MEASURES, node_measures
from .series import SERIES_MEASURES, growth_series
from .summary import named_summaries, sharing_summaries, summaries, summary_rows

__all__ = [
    "NODE_MEASURES",
    "SERIES_MEASURES",
    "Named",
    "growth_series",
    "named_summaries",
    "node_context",
    "node_measures",
    "sharing_summaries",
    "summaries",
    "summary_rows",
]
