"""What the Keras plugins share. TensorFlow loads only with `layers`, or when a network runs."""

from .graphs import GraphBatch, GraphItem, batch_graphs, graph_items, renumbered, with_filler
from .inputs import Inputs, node_inputs
from .recipe import Network
from .settings import GraphInputs, TrainingParams

__all__ = [
    "GraphBatch",
    "GraphInputs",
    "GraphItem",
    "Inputs",
    "Network",
    "TrainingParams",
    "batch_graphs",
    "graph_items",
    "node_inputs",
    "renumbered",
    "with_filler",
]
