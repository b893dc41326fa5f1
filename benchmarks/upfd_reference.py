"""A plugin with the settings of PyTorch Geometric's own UPFD example, to compare with others' runs.

Features are not scaled, the validation part is not used, and the last epoch counts.
docs/pytorch.md has the command.
"""

from typing import Literal

import torch
from torch import nn
from torch_geometric.data import Batch
from torch_geometric.nn import GCNConv, SAGEConv, global_max_pool
from torch_geometric.transforms import ToUndirected

import harness
from harness import pyg

STATELESS = True
UNITS = 128


class Params(harness.Params):
    layer: Literal["sage", "gcn"] = harness.Field("sage", description="The kind of convolution.")


class Network(nn.Module):
    def __init__(self, layer, inputs, classes):
        super().__init__()
        self.convolution = {"sage": SAGEConv, "gcn": GCNConv}[layer](inputs, UNITS)
        self.source = nn.Linear(inputs, UNITS)
        self.head = nn.Sequential(nn.Linear(2 * UNITS, UNITS), nn.ReLU(), nn.Linear(UNITS, classes))

    def forward(self, graphs):
        pooled = global_max_pool(self.convolution(graphs.x, graphs.edge_index), graphs.batch)
        source = self.source(graphs.x[graphs.ptr[:-1]])
        return self.head(torch.cat([source, pooled], dim=1).relu())


@harness.hookimpl
def featurize(cascades):
    return [ToUndirected()(pyg.to_data(cascade, built_in=False)) for cascade in cascades]


@harness.hookimpl
def fit(train, classes, params):
    # PolitiFact's 62 training graphs fit in one of the example's batches.
    graphs, labels = Batch.from_data_list(list(train.items)), torch.tensor(train.labels)
    network = Network(params.layer, graphs.num_features, len(classes))
    optimizer = torch.optim.Adam(network.parameters(), lr=0.001, weight_decay=0.01)
    for _ in range(60):
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(graphs), labels).backward()
        optimizer.step()
    return network


@harness.hookimpl
def predict(state, items):
    with torch.no_grad():
        return state(Batch.from_data_list(list(items))).softmax(dim=1).numpy()
