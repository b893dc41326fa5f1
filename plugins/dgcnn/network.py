"""Four graph convolutions, SortPooling, two Conv1D layers and two dense layers."""

from harness.neural.layers import GraphConvolution, Module, Tensor, keras, sort_pool, tf

from .leaves import MergedBatch

UNITS = (128, 128, 128, 3)


class DGCNN(Module):
    def __init__(self, classes: int, k: int, dropout: float) -> None:
        super().__init__()
        self.k = k
        self.convolutions = [GraphConvolution(units, bias=False) for units in UNITS]
        self.per_node = keras.layers.Conv1D(16, sum(UNITS), strides=sum(UNITS))
        self.per_node.build((None, k * sum(UNITS), 1))
        self.head = [
            keras.layers.MaxPool1D(2),
            keras.layers.Conv1D(32, 5, activation="relu"),
            keras.layers.Flatten(),
            keras.layers.Dense(128, "relu"),
            keras.layers.Dropout(dropout),
            keras.layers.Dense(classes),
        ]

    def call(self, graph: MergedBatch, training: bool = False) -> Tensor:
        # The first Conv1D sees one node at a time, so it can run before the sort, layer by layer.
        # Then 16 channels are moved instead of 387.
        values, projected = graph.features, []
        kernels = tf.split(self.per_node.kernel[:, 0], UNITS)
        for convolution, kernel in zip(self.convolutions, kernels, strict=True):
            values = tf.tanh(convolution(values, graph))
            projected.append(values @ kernel)
        pooled = sort_pool(tf.add_n(projected), values[:, -1], graph.stand_ins, graph.sizes, self.k)
        values = tf.nn.relu(pooled + self.per_node.bias)
        for layer in self.head:
            values = layer(values, training=training)
            if isinstance(layer, keras.layers.Flatten):
                values = tf.concat([values, graph.context], axis=1)
        return values
