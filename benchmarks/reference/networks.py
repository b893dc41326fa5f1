"""The paper's three networks on its own stack: StellarGraph 1.2.1 and TensorFlow 2.4."""

import pandas as pd
import stellargraph as sg
import tensorflow as tf
from tensorflow.keras import Input, Model, layers


def stellar_graph(features, edges, directed=False):
    pairs = sorted({tuple(edge if directed else sorted(edge)) for edge in edges})
    table = pd.DataFrame(pairs, columns=["source", "target"], dtype=int)
    return (sg.StellarDiGraph if directed else sg.StellarGraph)(pd.DataFrame(features), table)


def gcn(generator, classes):
    inputs, values = sg.layer.GCNSupervisedGraphClassification(
        [128] * 3, ["relu"] * 3, generator, dropout=0.2, kernel_initializer="orthogonal"
    ).in_out_tensors()
    for units in 128, 32, 16:
        values = layers.Dense(units, "relu", kernel_initializer="orthogonal")(values)
    return Model(inputs, layers.Dense(classes, "softmax")(values))


def dgcnn(generator, classes, k):
    units = [128, 128, 128, 3]
    inputs, values = sg.layer.DeepGraphCNN(
        units, ["tanh"] * 4, k, generator, bias=False
    ).in_out_tensors()
    for layer in (
        layers.Conv1D(16, sum(units), strides=sum(units), activation="relu"),
        layers.MaxPool1D(2),
        layers.Conv1D(32, 5, activation="relu"),
        layers.Flatten(),
        layers.Dense(128, "relu"),
        layers.Dropout(0.2),
        layers.Dense(classes, "softmax"),
    ):
        values = layer(values)
    return Model(inputs, values)


class AttentionCell(layers.Layer):
    def __init__(self, units):
        super().__init__()
        self.state_size = [units, units]
        self.gates = layers.Dense(4 * units)
        self.recurrent = layers.Dense(4 * units, use_bias=False, kernel_initializer="orthogonal")
        self.context = layers.Dense(4 * units, use_bias=False, kernel_initializer="orthogonal")
        self.key = layers.Dense(units, kernel_initializer="orthogonal")
        self.query = layers.Dense(units, use_bias=False, kernel_initializer="orthogonal")
        self.score = layers.Dense(1, use_bias=False, kernel_initializer="zeros")

    def call(self, row, states, constants):
        (state, memory), (rows,) = states, constants
        scores = self.score(tf.tanh(self.key(rows) + self.query(state)[:, None]))
        context = tf.reduce_sum(tf.nn.softmax(scores, axis=1) * rows, axis=1)
        gates = self.gates(row) + self.recurrent(state) + self.context(context)
        admit, forget, candidate, emit = tf.split(gates, 4, axis=1)
        squash = tf.keras.activations.hard_sigmoid
        memory = squash(forget) * memory + squash(admit) * tf.tanh(candidate)
        state = squash(emit) * tf.tanh(memory)
        return state, [state, memory]


def malstm_fcn(snapshots, classes, units):
    series = values = Input((snapshots, 6))
    rows = layers.Permute((2, 1))(series)
    state = layers.RNN(AttentionCell(units))(layers.Masking()(rows), constants=[rows])
    for filters, width, excite in (128, 8, True), (256, 5, True), (128, 3, False):
        values = layers.Conv1D(filters, width, padding="same", kernel_initializer="he_uniform")(
            values
        )
        values = layers.ReLU()(layers.BatchNormalization()(values))
        if excite:
            gate = layers.GlobalAveragePooling1D()(values)
            for size, activation in (filters // 16, "relu"), (filters, "sigmoid"):
                gate = layers.Dense(size, activation, False, "he_normal")(gate)
            values = values * gate[:, None]
    both = layers.concatenate([layers.Dropout(0.8)(state), layers.GlobalAveragePooling1D()(values)])
    return Model(series, layers.Dense(classes, "softmax")(both))
