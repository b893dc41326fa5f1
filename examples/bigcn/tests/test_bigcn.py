from dataclasses import replace

import numpy as np
import pytest
import torch
from harness_bigcn.network import BiGCN
from torch_geometric.data import Batch, Data

import harness
from harness import pyg

QUICK = {"epochs": 2, "units": 8}


@pytest.fixture(autouse=True)
def own_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def data():
    """Simulated cascades with a noisy vector per node that shows the class, and gaps in it."""
    simulated, generator = harness.simulate(cascades=150), np.random.default_rng(0)

    def described(cascade, label):
        vectors = generator.normal(np.eye(3)[label], 1, (cascade.size, 3))
        vectors[generator.random(vectors.shape) < 0.1] = np.nan
        return replace(cascade, node_features={"vector": vectors}).to_networkx()

    graphs = dict(enumerate(map(described, simulated.cascades, simulated.labels)))
    labels = {key: "abc"[label] for key, label in enumerate(simulated.labels[:80])}
    return harness.from_networkx(graphs, labels, edges="spread")


def test_plugin_keeps_the_contract():
    assert [check for check in harness.check("bigcn", params=QUICK) if not check.passed] == []


def test_it_learns_from_node_features_whatever_the_number_of_workers(data, monkeypatch):
    results = []
    for jobs in 1, 2:
        monkeypatch.setenv("HARNESS_CACHE_DIR", f"cache{jobs}")
        params = {"epochs": 15, "units": 16, "learning_rate": 0.02}
        results += harness.evaluate("bigcn", data, folds=2, jobs=jobs, params=params, out=None)
    assert results[0].to_frame().equals(results[1].to_frame())
    assert results[0].auc > 0.9


def test_a_model_file_opens_without_trust_and_labels_as_submit_does(data):
    harness.train("bigcn", data, params=QUICK).save("bigcn.model")
    predicted = harness.load_predictor("bigcn.model").predict(data).predictions
    assert len(predicted) == 20
    assert predicted == harness.submit("bigcn", data, params=QUICK).predictions


def by_matrices(weights, x, adjacency):
    """One direction on one graph. A node hears from those that point to it, and from itself."""
    links = adjacency.T + np.eye(len(x))
    spread = links / np.sqrt(np.outer(links.sum(axis=1), links.sum(axis=1)))

    def convolved(name, values):
        sums = spread @ values @ weights[f"{name}.lin.weight"].T + weights[f"{name}.bias"]
        return np.maximum(sums, 0)

    def with_root(values, earlier):
        return np.hstack([values, np.tile(earlier[0], (len(x), 1))])

    first = convolved("first", x)
    return with_root(convolved("second", with_root(first, x)), first).mean(axis=0)


def test_the_network_equals_its_equations_and_drops_edges_only_in_training():
    torch.manual_seed(0)
    graphs = [
        Data(torch.randn(len(parents) + 1, 3), torch.tensor([parents, range(1, len(parents) + 1)]))
        for parents in ([0, 0, 1, 3], [0, 1], [0] * 20)
    ]
    network, batch = BiGCN(3, 2, units=5, dropout=0, drop_edge=0.5), Batch.from_data_list(graphs)
    pooled = []
    for graph in graphs:
        adjacency = np.zeros((graph.num_nodes, graph.num_nodes))
        adjacency[*graph.edge_index.numpy()] = 1
        down = by_matrices(pyg.get_weights(network.top_down), graph.x.numpy(), adjacency)
        up = by_matrices(pyg.get_weights(network.bottom_up), graph.x.numpy(), adjacency.T)
        pooled.append([*down, *up])
    expected = network.output(torch.tensor(pooled).float())
    assert not torch.allclose(network(batch), expected, atol=1e-3)
    torch.testing.assert_close(network.eval()(batch), expected)
