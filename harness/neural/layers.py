"""Graph convolution and pooling over a `GraphBatch`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import kernels
from .graphs import GraphBatch, Singles
from .runtime import keras, tf

__all__ = ["GraphConvolution", "Tensor", "keras", "mean_pool", "sort_pool", "tf"]

Tensor = Any
_ALIGNMENT = 64


class GraphConvolution(keras.layers.Layer):
    """activation(S @ dropout(H) @ W + b), as in StellarGraph."""

    def __init__(
        self,
        units: int,
        activation: str,
        dropout: float = 0.0,
        bias: bool = True,
        kernel_initializer: str = "glorot_uniform",
    ) -> None:
        super().__init__()
        self.rate = dropout
        self.seeds = keras.random.SeedGenerator()
        self.dense = keras.layers.Dense(
            units,
            activation,
            use_bias=bias,
            kernel_initializer=kernel_initializer,
            bias_initializer="glorot_uniform",
        )

    def build(self, values_shape: tuple[int, int]) -> None:
        self.dense.build(values_shape)

    def call(self, values: Tensor, graph: GraphBatch, training: bool = False) -> Tensor:
        dense = self.dense
        if training and self.rate:
            seed = keras.random.randint((2,), 0, 2**31 - 1, seed=self.seeds)
            return dense(_propagate(values, graph, self.rate, seed))
        if dense.units >= values.shape[1] or dense.use_bias:
            return dense(_propagate(values, graph))
        # The product is associative, and the narrower side is cheaper to send along the edges.
        return dense.activation(_propagate(tf.matmul(values, dense.kernel), graph))


def _propagate(
    values: Tensor, graph: GraphBatch, rate: float = 0.0, seed: Tensor = (0, 0)
) -> Tensor:
    def apply(kernel: Callable[..., None], matrix: Tensor) -> Tensor:
        def run(matrix: Singles, fan_out: Any, targets: Any, weights: Any, seed: Any) -> Singles:
            out = _aligned_like(matrix)
            kernel(out, matrix, fan_out, targets, weights, rate, seed)
            return out

        inputs = [matrix, graph.fan_out, graph.targets, graph.weights, tf.convert_to_tensor(seed)]
        result = tf.numpy_function(run, inputs, tf.float32, stateful=False)
        result.set_shape(values.shape)
        return result

    @tf.custom_gradient
    def product(matrix: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        return apply(kernels.propagate, matrix), lambda back: apply(kernels.propagate_back, back)

    return product(values)


def _aligned_like(matrix: Singles) -> Singles:
    """TensorFlow adopts an aligned array as it is, and copies any other."""
    memory = np.empty(matrix.nbytes + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + matrix.nbytes].view(np.float32).reshape(matrix.shape)


def mean_pool(values: Tensor, sizes: Tensor) -> Tensor:
    # Filler rows make up one more graph, which is left out.
    graph_of = tf.searchsorted(tf.cumsum(sizes), tf.range(tf.shape(values)[0]), side="right")
    totals = tf.math.segment_sum(values, graph_of)[: tf.size(sizes)]
    return totals / tf.cast(sizes[:, None], values.dtype)


def sort_pool(values: Tensor, keys: Tensor, sizes: Tensor, count: int) -> Tensor:
    """Each graph's `count` rows with the highest keys, then zero rows; ties keep retweet order."""
    rows = tf.numpy_function(
        lambda keys, sizes: kernels.top_rows(keys, sizes, count),
        [tf.stop_gradient(keys), sizes],
        tf.int32,
        stateful=False,
    )
    rows.set_shape((None, count))
    return tf.gather(tf.pad(values, [(0, 1), (0, 0)]), rows)
