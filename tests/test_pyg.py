"""These need PyTorch Geometric, which .ci/check-example installs."""

from dataclasses import replace

import numpy as np
import pytest

import harness

pytest.importorskip("torch_geometric")

import torch
from torch_geometric.data import Data
from torch_geometric.nn import global_mean_pool
from torch_geometric.transforms import LocalDegreeProfile, ToUndirected

from harness import pyg
from harness.training.state import as_plain

from .helpers import tree_of
from .test_docs import follow

TREE = tree_of([0, 0, 1])
CLASSES = "a", "b"


class Network(torch.nn.Module):
    def __init__(self, inputs, classes):
        super().__init__()
        layers = torch.nn.BatchNorm1d(inputs), torch.nn.Dropout(), torch.nn.Linear(inputs, classes)
        self.layers = torch.nn.Sequential(*layers)

    def forward(self, graphs):
        return global_mean_pool(self.layers(graphs.x), graphs.batch)


def scored(*scores):
    return replace(TREE, node_features={"score": np.array(scores, float)})


def examples(items):
    rows = np.arange(len(items))
    return harness.Examples(tuple(items), rows % 2, rows)


def test_the_manual_page():
    follow("pytorch.md")


def test_without_features_nodes_have_their_degrees_and_times():
    data = pyg.to_data(TREE)
    assert data.validate()
    assert data.x.tolist() == [[1, 2, 0, 0], [0, 1, 1, 1], [0, 0, 1, 2], [0, 0, 1, 3]]
    assert data.edge_index.tolist() == [[0, 0, 1], [1, 2, 3]]
    assert pyg.to_data(TREE, time=False).x.shape == (4, 3)
    with pytest.raises(harness.InputError, match="--features"):
        pyg.to_data(TREE, built_in=False)


def test_features_take_the_place_of_the_built_in_columns():
    cascade = replace(scored(5, 6, 7, 8), cascade_features={"topic": np.array([-1.0, 9.0])})
    assert pyg.to_data(cascade).x.tolist() == [[score, -1, 9] for score in (5, 6, 7, 8)]
    for setting in "built_in", "time":
        assert pyg.to_data(cascade, **{setting: True}).x[0].tolist() == [1, 2, 0, 0, 5, -1, 9]


def test_column_names_are_never_taken_for_an_attribute_of_edges():
    for edges in range(1, 7):
        data = ToUndirected()(pyg.to_data(tree_of([0] * edges)))
        assert (data.num_edges, len(data.columns.names)) == (2 * edges, 4)


def test_scaling_comes_from_the_training_part_and_marks_gaps():
    train = examples([pyg.to_data(scored(1, 2, np.nan, 3)), pyg.to_data(scored(-50, 0, 4, 1e9))])
    classifier = pyg.Classifier.create(Network, train, CLASSES)
    graphs = classifier.graphs(train)
    x = torch.cat([graph.x for graph in graphs]).numpy()
    np.testing.assert_allclose([x.mean(axis=0), x.std(axis=0)], [[0, 0], [1, 1]], atol=1e-6)
    assert (x[2, 0], x[:, 1].argmax()) == (x[1, 0], 2)
    assert [graph.y.tolist() for graph in graphs] == [[0], [1]]
    assert torch.equal(classifier.graphs(train.take([1]))[0].x, graphs[1].x)
    assert train.items[0].y is None and train.items[0].x[2].isnan()


def test_cascades_without_the_trained_features_are_refused():
    train = examples([pyg.to_data(scored(1, 2, 3, 4))])
    with pytest.raises(harness.InputError, match="node feature 'score'"):
        pyg.Classifier.create(Network, train, CLASSES).predict([pyg.to_data(TREE)])


def test_data_may_be_widened_edited_or_made_by_hand():
    widened = LocalDegreeProfile()(pyg.to_data(TREE))
    edited = pyg.to_data(TREE)
    edited.x = -3 * edited.x
    by_hand = Data(x=torch.tensor([3, -4, 5]), tokens=torch.tensor([7, 8, 9]))
    for item, width in (widened, 9), (edited, 4), (by_hand, 1):
        classifier = pyg.Classifier.create(Network, examples([item]), CLASSES)
        (graph,) = classifier.graphs(examples([item]))
        assert graph.x.shape[1] == width and graph.x.isfinite().all()
    assert graph.tokens.tolist() == [7, 8, 9]


def test_loss_and_probabilities_agree_with_scikit_learn_and_keep_the_mode(small):
    from sklearn.metrics import log_loss

    train = examples([pyg.to_data(cascade) for cascade in small.cascades])
    classifier = pyg.Classifier.create(Network, train, CLASSES)
    classifier.network.layers[0].eval()
    expected = log_loss(train.labels, classifier.predict(train.items))
    assert classifier.loss(train) == pytest.approx(expected)
    assert [layer.training for layer in classifier.network.layers] == [False, True, True]


def test_what_is_saved_is_plain_and_a_copy():
    train = examples([pyg.to_data(scored(1, 2, np.nan, 3)), pyg.to_data(scored(0, 0, 4, 9))])
    classifier = pyg.Classifier.create(Network, train, CLASSES)
    classifier.network.layers[0].running_mean += 1
    expected, saved = classifier.predict(train.items), as_plain(classifier.save())
    classifier.network.layers[0].running_mean += 1
    assert not np.allclose(classifier.predict(train.items), expected)
    assert np.array_equal(pyg.Classifier.load(Network, saved).predict(train.items), expected)
