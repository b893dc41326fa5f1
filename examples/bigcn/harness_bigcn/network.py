"""The network of Bian et al., "Rumor Detection on Social Media with Bi-Directional Graph
Convolutional Networks", AAAI 2020."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.nn import GCNConv, global_mean_pool
from torch_geometric.utils import dropout_edge


class Direction(nn.Module):
    """Two convolutions. After each, every node is also given what its root had before it."""

    def __init__(self, inputs: int, units: int, dropout: float) -> None:
        super().__init__()
        self.first = GCNConv(inputs, units)
        self.second = GCNConv(units + inputs, units)
        self.dropout = nn.Dropout(dropout)

    def forward(self, graphs: Batch, edges: Tensor) -> Tensor:
        # The source is the first node of its cascade.
        roots = graphs.ptr[graphs.batch]
        first = self.first(graphs.x, edges).relu()
        enhanced = torch.cat([first, graphs.x[roots]], dim=1)
        second = self.second(self.dropout(enhanced), edges).relu()
        return global_mean_pool(torch.cat([second, first[roots]], dim=1), graphs.batch)


class BiGCN(nn.Module):
    def __init__(
        self, inputs: int, classes: int, units: int, dropout: float, drop_edge: float
    ) -> None:
        super().__init__()
        self.drop_edge = drop_edge
        self.top_down = Direction(inputs, units, dropout)
        self.bottom_up = Direction(inputs, units, dropout)
        self.output = nn.Linear(4 * units, classes)

    def forward(self, graphs: Batch) -> Tensor:
        edges, _ = dropout_edge(graphs.edge_index, self.drop_edge, training=self.training)
        both = self.top_down(graphs, edges), self.bottom_up(graphs, edges.flip(0))
        return self.output(torch.cat(both, dim=1))
