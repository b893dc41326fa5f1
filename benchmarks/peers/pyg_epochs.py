"""Print PyTorch Geometric's seconds per epoch on the first fold, on one thread.

Edge weights are normalised once, and messages go by whichever of an edge list and a sparse matrix
is faster. SortPooling is written out: SortAggregation pads each graph to the batch's largest, which
is slower, and takes tens of gigabytes on large cascades.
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
from torch_geometric.nn import GCNConv, global_mean_pool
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
        self.k, self.per_node = k, nn.Linear(387, 16)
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
        pooled = sort_pool(torch.cat(outputs, dim=1), batch, self.k)
        return self.head(self.per_node(pooled).transpose(1, 2))


def sort_pool(values, batch, k):
    by_key = values[:, -1].argsort(descending=True)
    order = by_key[batch[by_key].argsort(stable=True)]
    rank = torch.arange(len(batch)) - torch.searchsorted(batch, batch)
    kept, graphs = rank < k, int(batch[-1]) + 1
    pooled = values.new_zeros(graphs * k, values.shape[1])
    pooled.index_copy_(0, (batch * k + rank)[kept], values.index_select(0, order[kept]))
    return pooled.unflatten(0, (graphs, k))


def usual_epoch(sparse):
    """The median of three, or a single one if that takes long."""
    epoch(sparse, DataLoader(graphs[:8], 8))
    times = [epoch(sparse, loader)]
    if times[0] < 3:
        times += [epoch(sparse, loader) for _ in range(2)]
    return np.median(times)


def epoch(sparse, batches):
    start = time.perf_counter()
    for batch in batches:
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
model = GCN(classes) if name == "gcn" else DGCNN(classes, max(10, k))
loader = DataLoader(graphs, 128 if name == "gcn" else 256, shuffle=True)
optimizer = torch.optim.Adam(model.parameters())
print(min(usual_epoch(sparse) for sparse in (False, True)))
