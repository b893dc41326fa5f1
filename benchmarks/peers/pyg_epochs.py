"""Print PyTorch Geometric's seconds per epoch on the first fold, on one thread.

Edge weights are normalised once, and messages go by whichever of an edge list and a sparse matrix
is faster.
"""

import pickle
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GCNConv, SortAggregation, global_mean_pool
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor, to_undirected


class GCN(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.layers = nn.ModuleList(GCNConv(width, 128, normalize=False) for width in (9, 128, 128))
        dense = [
            part
            for a, b in ((128, 128), (128, 32), (32, 16))
            for part in (nn.Linear(a, b), nn.ReLU())
        ]
        self.head = nn.Sequential(*dense, nn.Linear(16, classes))

    def forward(self, values, edges, batch):
        for layer in self.layers:
            values = layer(nn.functional.dropout(values, 0.2), *edges).relu()
        return self.head(global_mean_pool(values, batch))


class DGCNN(nn.Module):
    def __init__(self, classes, k):
        super().__init__()
        widths = (9, 128), (128, 128), (128, 128), (128, 3)
        self.layers = nn.ModuleList(GCNConv(*pair, normalize=False, bias=False) for pair in widths)
        self.pool, self.per_node = SortAggregation(k), nn.Linear(387, 16)
        self.head = nn.Sequential(
            *(nn.ReLU(), nn.MaxPool1d(2), nn.Conv1d(16, 32, 5), nn.ReLU(), nn.Flatten()),
            *(
                nn.Linear(32 * (k // 2 - 4), 128),
                nn.ReLU(),
                nn.Dropout(0.2),
                nn.Linear(128, classes),
            ),
        )

    def forward(self, values, edges, batch):
        outputs = []
        for layer in self.layers:
            outputs.append(values := layer(values, *edges).tanh())
        pooled = self.pool(torch.cat(outputs, dim=1), batch).unflatten(1, (-1, 387))
        return self.head(self.per_node(pooled).transpose(1, 2))


def epoch(sparse):
    start = time.perf_counter()
    for batch in loader:
        edges = batch.edge_index, batch.edge_weight
        if sparse:
            edges = (to_torch_csr_tensor(*edges, size=batch.num_nodes, is_coalesced=True),)
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch.x, edges, batch.batch), batch.y).backward()
        optimizer.step()
    return time.perf_counter() - start


torch.set_num_threads(1)
data, name = pickle.loads(Path(sys.argv[1]).read_bytes()), sys.argv[2]
graphs = []
for row in data["folds"][0][0]:
    times, pairs = data["cascades"][row]
    index = to_undirected(
        torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T, num_nodes=len(times)
    )
    index, weight = gcn_norm(index, num_nodes=len(times))
    graph = Data(
        torch.randn(len(times), 9), index, y=torch.tensor([data["labels"][row]]), edge_weight=weight
    )
    graphs.append(graph.sort())
classes, k = max(data["labels"]) + 1, int(np.percentile([graph.num_nodes for graph in graphs], 40))
model = GCN(classes) if name == "gcn" else DGCNN(classes, k)
loader = DataLoader(graphs, 128 if name == "gcn" else 256, shuffle=True)
optimizer = torch.optim.Adam(model.parameters())
print(min(np.median([epoch(sparse) for _ in range(3)]) for sparse in (False, True)))
