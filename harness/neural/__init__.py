"""What the Keras plugins share. TensorFlow loads only with `layers`, or when a network runs."""

from .graphs import GraphBatch, GraphItem, batch_graphs, filler_nodes, graph_items
from .recipe import Network
from .settings import GraphInputs, TrainingParams

__all__ = [
    "GraphBatch",
    "GraphInputs",
    "GraphItem",
    "Network",
    "TrainingParams",
    "batch_graphs",
    "filler_nodes",
    "graph_items",
]
