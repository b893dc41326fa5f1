import json
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from harness_plugins.dgcnn.leaves import Merged, batch_merged, merge_leaves
from harness_plugins.dgcnn.network import DGCNN
from harness_plugins.gat.inputs import batch_relations, relations
from harness_plugins.gat.network import Attention, selu
from harness_plugins.gcn.network import GCN
from harness_plugins.malstm_fcn.convolution import convolve
from harness_plugins.malstm_fcn.lstm import AttentionLSTM
from harness_plugins.malstm_fcn.network import Block
from numpy.testing import assert_allclose

import harness
from harness import neural
from harness.features import Named
from harness.neural import kernels
from harness.neural.layers import GraphConvolution, Rectified, mean_pool, sort_pool, tf
from harness.neural.optimizer import DecayingAdam
from harness.neural.recipe import Plateau
from harness.neural.runtime import keras

from ..helpers import cascade_of, configured, evaluate, probabilities, softmax, write_plugin
from ..plugins.hooks import fit, hooks, predict
from .golden.weights import seeded_weights

GOLDEN = json.loads((Path(__file__).parent / "golden/stellargraph.json").read_text())


def item(features, edges, directed=False, symmetric=True):
    pairs = cascade_of(len(features), edges).edges
    matrix = kernels.normalised_adjacency(len(features), pairs, directed, symmetric)
    inputs = neural.Inputs(Named((), np.array(features, np.float32)))
    return neural.GraphItem(inputs, len(features), *matrix)


def tensors(items, collate=neural.batch_graphs):
    rows = np.vstack([each.inputs.rows.values for each in items])
    batch = collate(items, rows, np.empty((len(items), 0), np.float32))
    return batch._make(map(tf.constant, batch))


@pytest.mark.parametrize(
    "case", GOLDEN["cases"], ids=lambda c: f"{c['model']}-{c['directed']}-{c['symmetric']}"
)
def test_outputs_equal_stellargraphs(case):
    items = [
        item(features, edges, case["directed"], case["symmetric"])
        for features, (_, edges) in zip(GOLDEN["features"], GOLDEN["graphs"], strict=True)
    ]
    network, collate = GCN(3, 0.2), neural.batch_graphs
    if case["model"] == "dgcnn":
        network, collate = DGCNN(3, GOLDEN["k"], 0.2), batch_merged
        items = list(map(merge_leaves, items))
    network(tensors(items, collate))
    network.set_weights(seeded_weights(case["shapes"]))
    for batches in [items], [[each] for each in items]:
        logits = np.concatenate([network(tensors(b, collate)) for b in batches])
        assert_allclose(softmax(logits), case["outputs"], atol=1e-5, rtol=0)
    assert np.ptp(case["outputs"], axis=0).max() > 0.01


def assert_same_with_gradients(tape, ours, expected, variables):
    assert_allclose(ours, expected, atol=1e-5)
    upstream = tf.constant(np.random.default_rng(0).normal(size=ours.shape), tf.float32)
    for variable in variables:
        found, right = (tape.gradient(each, variable, upstream) for each in (ours, expected))
        assert_allclose(found, right := tf.convert_to_tensor(right), atol=1e-4)
        assert np.abs(right).max() > 1e-3


def test_a_relu_left_to_the_next_step_equals_tensorflows():
    random = np.random.default_rng(0)
    graphs = [item(np.ones((size, 1)), nx.path_graph(size).edges) for size in (1, 5, 125)]
    graph = tensors(graphs)
    assert len(graph.features) > 131, "there should be filler"
    values = tf.Variable(random.normal(size=(len(graph.features), 20)), dtype=tf.float32)
    bias = tf.Variable(random.normal(size=20), dtype=tf.float32)
    layer = GraphConvolution(30, 0.2)
    layer.build(values.shape)
    layer.set_weights(seeded_weights([w.shape for w in layer.weights]))

    def with_the_same_mask(inputs):
        layer.seeds.state.assign([1, 2])
        return layer(inputs, graph, training=True)

    with tf.GradientTape(persistent=True) as tape:
        left, done = Rectified(values * 1.0, bias * 1.0), tf.nn.relu(values + bias)
        means = [tf.reduce_mean(rows, axis=0) for rows in tf.split(done[:131], graph.sizes)]
        pairs = [
            (with_the_same_mask(left), with_the_same_mask(done)),
            (mean_pool(left, graph.sizes), tf.stack(means)),
            (mean_pool(done, graph.sizes), tf.stack(means)),
        ]
    for ours, expected in pairs:
        assert_same_with_gradients(tape, ours, expected, [values, bias])


def test_dropout_and_its_gradient_equal_the_dense_formula():
    random, size, rate = np.random.default_rng(0), 40, 0.2
    edges = list(nx.gnm_random_graph(size, 90, seed=0, directed=True).edges)
    adjacency = np.eye(size) + nx.to_numpy_array(nx.DiGraph(edges), range(size))
    matrix = adjacency / adjacency.sum(axis=1, keepdims=True)
    values = random.uniform(1, 2, (size, 500))
    graph = tensors([item(values, edges, directed=True, symmetric=False)])
    layer = GraphConvolution(500, rate, bias=False, kernel_initializer="identity")
    upstream, masks = random.normal(size=values.shape), []
    for _ in range(2):
        with tf.GradientTape() as tape:
            tape.watch(graph.features)
            output = layer(graph.features, graph, training=True)
        factors = np.linalg.solve(matrix, output.numpy()) / values
        masks.append(factors > 0.5)
        assert_allclose(factors, masks[-1] / (1 - rate), atol=1e-3)
        gradient = tape.gradient(output, graph.features, tf.constant(upstream, tf.float32))
        assert_allclose(gradient, matrix.T @ upstream * masks[-1] / (1 - rate), atol=1e-4)
    first, second = masks
    assert first.mean() == pytest.approx(0.8, abs=0.01)
    for a, b in (first, second), (first[1:], first[:-1]), (first[:, 1:], first[:, :-1]):
        assert (a & b).mean() == pytest.approx(0.64, abs=0.015)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_merging_leaves_changes_no_output_and_no_gradient(directed, symmetric):
    random, graphs = np.random.default_rng(0), []
    for size in 1, 2, 30, 80:
        # Few parents, some nodes with none or several, and two kinds of input.
        pairs = random.integers(0, [min(size, 4), size], (size, 2)).tolist()
        edges = {(a, b) if random.random() < 0.8 else (b, a) for a, b in pairs if a != b}
        features = random.normal(size=(2, 9))[random.integers(0, 2, size)]
        graphs.append(item(features, sorted(edges), directed, symmetric))
    merged = list(map(merge_leaves, graphs))
    assert len(merged[-1].kept) < 60
    every_node = [np.arange(graph.size, dtype=np.int32) for graph in graphs]
    whole = [Merged(*graph, nodes, nodes) for graph, nodes in zip(graphs, every_node, strict=True)]
    keras.utils.set_random_seed(0)
    network, outcomes = DGCNN(3, 40, 0.0), []
    for items in merged, whole:
        with tf.GradientTape() as tape:
            logits = network(tensors(items, batch_merged))
        outcomes.append([logits, *tape.gradient(logits, network.trainable_variables)])
    for ours, expected in zip(*outcomes, strict=True):
        assert_allclose(ours, expected, atol=1e-4)


def test_sort_pooling_puts_negative_keys_before_padding_and_ties_in_retweet_order():
    keys = tf.constant([-2.0, -1, 5, 7, 5, 5])
    pooled = sort_pool(tf.range(1.0, 7)[:, None], keys, tf.range(6), tf.constant([2, 4]), 3)
    assert pooled.numpy()[..., 0].tolist() == [[2, 1, 0], [4, 3, 5]]


def test_adam_decays_per_step_and_can_be_cut():
    weight = keras.Variable(1.0)
    optimizer = DecayingAdam([weight], 0.01)
    for rate, expected in (0.001, 0.990426), (0.0001, 0.989554):
        for _ in range(10):
            optimizer.apply([2 * weight], rate)
        assert float(weight) == pytest.approx(expected, abs=1e-6)


def test_plateau_cuts_then_stops():
    plateau = Plateau(neural.TrainingParams(patience=5, rate_patience=2, min_rate=0.05), 1.0)
    steps = [
        (plateau.improved(loss), plateau.rate, plateau.exhausted)
        for loss in (3, 4, 2, 2, 3, 3, 3, 3)
    ]
    improved, rates, exhausted = zip(*steps, strict=True)
    assert improved == (True, False, True, False, False, False, False, False)
    assert rates == (1, 1, 1, 1, 0.1, 0.1, 0.05, 0.05)
    assert exhausted.index(True) == 7


def test_training_stops_early_and_restores_the_best_weights(small):
    learner = configured("gcn", patience=3, learning_rate=0.02)
    examples = harness.Examples(
        tuple(learner.featurize(small.cascades)), small.labels, np.arange(100)
    )
    validation = examples.take(range(70, 100))
    fitted = learner.fit(examples.take(range(70)), validation, small.classes, 0)
    losses = fitted.curves["validation_loss"]
    assert len(losses) == np.argmin(losses) + 4 < 50
    predicted = learner.predict(fitted, validation.items)[range(30), validation.labels]
    assert -np.log(predicted).mean() == pytest.approx(min(losses), abs=1e-6)


def test_averaging_keeps_the_mean_of_the_later_epochs_whatever_the_validation_loss(small):
    def weights(held_labels=small.labels[70:], **settings):
        learner = configured("gcn", average=True, patience=1, rate_patience=1, **settings)
        labels = np.r_[small.labels[:70], held_labels]
        examples = harness.Examples(
            tuple(learner.featurize(small.cascades)), labels, np.arange(100)
        )
        parts = examples.take(range(70)), examples.take(range(70, 100))
        return learner.fit(*parts, small.classes, 0).state.weights["head.0.kernel"]

    second, second_and_third = weights(epochs=2), weights(epochs=3)
    # At a steady pace of one step an epoch, Adam moves a weight by about its rate.
    third = 2 * second_and_third - second
    assert np.abs(third - second).max() == pytest.approx(0.001, rel=0.05)
    assert (weights(epochs=6) == weights((small.labels[70:] + 1) % 3, epochs=6)).all()


def test_attention_lstm_follows_its_equations():
    variables, steps, units = 6, 11, 4
    rows = np.random.default_rng(0).normal(size=(variables, steps)).astype(np.float32)
    rows[2] = 0
    layer = AttentionLSTM(units, attention=True)
    layer(rows[None])
    assert layer.count_params() == 9 * steps * units + 5 * units**2 + 6 * units
    assert not layer.bias.numpy().any()
    layer.set_weights(weights := [3 * w for w in seeded_weights([w.shape for w in layer.weights])])
    w, r, b, k, wa, ua, ba, v = weights
    h = c = np.zeros(units)
    for x in np.delete(rows, 2, axis=0):
        z = softmax((np.tanh(rows @ wa + h @ ua + ba) @ v)[None])[0] @ rows
        gates = (x @ w + h @ r + z @ k + b).reshape(4, units)
        admit, forget, _, emit = np.clip(0.2 * gates + 0.5, 0, 1)
        c = forget * c + admit * np.tanh(gates[2])
        h = emit * np.tanh(c)
    assert_allclose(layer(rows[None])[0], h, atol=1e-5)


@pytest.mark.parametrize("width", [3, 5, 8])
@pytest.mark.parametrize("steps", [1, 3, 16, 18, 65])
def test_convolution_and_its_gradient_equal_keras(steps, width):
    random = np.random.default_rng(0)
    values = tf.Variable(random.normal(size=(3, steps, 6)), dtype=tf.float32)
    layer = keras.layers.Conv1D(7, width, padding="same", use_bias=False)
    layer.build(values.shape)
    layer.set_weights(seeded_weights([layer.kernel.shape]))
    with tf.GradientTape(persistent=True) as tape:
        expected = layer(values * 1.0)
        ours = tf.transpose(convolve(tf.transpose(values, (1, 0, 2)), layer.kernel), (1, 0, 2))
    assert_same_with_gradients(tape, ours, expected, [values, layer.kernel])


def test_fused_batch_normalisation_equals_keras():
    values = tf.constant(np.random.default_rng(0).normal(3, 2, (64, 16, 4)), tf.float32)
    block, plain = Block(5, 3, excite=False), keras.layers.BatchNormalization()
    by_step = tf.transpose(values, (1, 0, 2))
    block(by_step)
    for training in True, True, False:
        expected = tf.nn.relu(plain(block.convolution(values), training=training))
        # The fused operation, like Keras 2, tracks the unbiased variance: n / (n - 1) more.
        ours = tf.transpose(block(by_step, training=training), (1, 0, 2))
        assert_allclose(ours, expected, atol=1e-4, rtol=1e-3)
    assert_allclose(block.normalisation.get_weights(), plain.get_weights(), atol=1e-3)


def test_graph_attention_and_its_gradient_equal_the_dense_formula():
    graph = relations(cascade_of(4, [(0, 1), (1, 2), (2, 1)]), None, None)
    layer, batch = Attention(5), tensors([graph], batch_relations)
    layer(batch.features, batch)
    layer.set_weights(seeded_weights([w.shape for w in layer.weights]))
    sent = np.zeros((4, 4), int)
    sent[[0, 1, 2], [1, 2, 1]] = 1
    kinds = sent.T + 2 * sent + 4 * sent + 8 * sent.T
    with tf.GradientTape(persistent=True) as tape:
        messages = layer.message(batch.features)
        own, theirs = tf.unstack(layer.node_scores(messages), axis=1)
        scores = own[:, None] + theirs + tf.gather(layer.kind_scores * 1.0, kinds)
        scores = tf.where(kinds + np.eye(4) > 0, tf.maximum(scores, 0.2 * scores), -np.inf)
        dense = tf.nn.selu(tf.nn.softmax(scores) @ messages)
        ours = selu(layer(batch.features, batch))
    assert_same_with_gradients(tape, ours, dense, layer.weights)


@pytest.mark.parametrize("name", ["gcn", "dgcnn", "malstm_fcn", "gat"])
def test_separable_imbalanced_data_yields_every_class(name):
    # No two of them trees, since all trees have the same growth series.
    shapes = nx.complete_graph, nx.wheel_graph, nx.path_graph
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [9, 12, 45]))
    cascades = []
    for row, label in enumerate(labels):
        graph = shapes[label](6 + row % 4)
        one = cascade_of(len(graph), graph.edges)
        cascades.append(replace(one, times=one.times * (row + 1)))
    plugin = hooks(name, epochs=40, batch_size=8)
    _, state = fit(plugin, cascades[:40], labels[:40])
    right = predict(plugin, state, cascades[40:]).argmax(axis=1) == labels[40:]
    assert all(right[labels[40:] == label].mean() > 0.5 for label in range(3))
    assert_allclose(predict(plugin, state, [cascade_of(1, [])]).sum(), 1)


def test_networks_repeat_in_quiet_workers_whatever_they_trained_before(small, monkeypatch, capfd):
    params = {"epochs": 2, "time": True, "profile": True}
    here = evaluate("gcn", small, params=params)[0]
    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")
    assert (
        probabilities(evaluate("gcn", small, params=params, jobs=2)[0]) == probabilities(here)
    ).all()
    assert capfd.readouterr() == ("", "")


def test_richer_inputs_are_optional(small):
    cascade = small.cascades[0]
    (plain,) = neural.graph_items([cascade], neural.GraphInputs())
    (rich,) = neural.graph_items([cascade], neural.GraphInputs(time=True, profile=True))
    assert plain.inputs.rows.values.shape == (cascade.size, 9)
    assert_allclose(
        rich.inputs.rows.values[:, 9:].T, [cascade.times, cascade.friends, cascade.followers]
    )
    with pytest.raises(harness.InputError, match="needs friend and follower counts"):
        neural.graph_items([cascade_of(1, [])], neural.GraphInputs(profile=True))


def test_what_keras_was_loaded_without_can_still_be_imported(small):
    code = "import harness.neural.runtime, matplotlib, scipy.signal, sklearn"
    assert evaluate(write_plugin(old="time.sleep(params.pause)", new=code), small, folds=2)[
        0
    ].versions["matplotlib"]
