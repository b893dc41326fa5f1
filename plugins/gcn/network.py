"""Three graph convolutions, mean pooling and three dense layers."""

from harness.neural import GraphBatch
from harness.neural.layers import GraphConvolution, Module, Rectified, Tensor, keras, mean_pool, tf


class GCN(Module):
    def __init__(self, classes: int, dropout: float) -> None:
        super().__init__()
        self.convolutions = [
            GraphConvolution(128, dropout, kernel_initializer="orthogonal") for _ in range(3)
        ]
        self.head = [
            *(
                keras.layers.Dense(units, "relu", kernel_initializer="orthogonal")
                for units in (128, 32, 16)
            ),
            keras.layers.Dense(classes),
        ]

    def call(self, graph: GraphBatch, training: bool = False) -> Tensor:
        values: Tensor = graph.features
        for convolution in self.convolutions:
            values = Rectified(
                convolution(values, graph, training=training), convolution.dense.bias
            )
        values = tf.concat([mean_pool(values, graph.sizes), graph.context], axis=1)
        for layer in self.head:
            values = layer(values)
        return values
