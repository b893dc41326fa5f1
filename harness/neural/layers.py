"""Graph convolution, attention and pooling over a `GraphBatch`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import attention, kernels
from .bridge import Tensor, aligned, in_numpy
from .graphs import GraphBatch, Singles
from .runtime import keras, tf
from .sparse import Rectified, Sparse, activated_product, product

__all__ = [
    "GraphConvolution",
    "Module",
    "Rectified",
    "Tensor",
    "attend",
    "keras",
    "mean_pool",
    "sort_pool",
    "tf",
]


class Module(keras.layers.Layer):
    """A network, or a part of one, whose layers are built by its first call."""

    def build(self, _: Any) -> None:
        """Without this Keras traces `call` to build them, which takes longer than an epoch."""


class GraphConvolution(keras.layers.Layer):
    """S @ dropout(H) @ W, as in StellarGraph. Its caller adds `dense.bias`, and activates."""

    def __init__(
        self,
        units: int,
        dropout: float = 0.0,
        bias: bool = True,
        kernel_initializer: str = "glorot_uniform",
    ) -> None:
        super().__init__()
        self.rate = dropout
        self.seeds = keras.random.SeedGenerator()
        self.dense = keras.layers.Dense(
            units,
            use_bias=bias,
            kernel_initializer=kernel_initializer,
            bias_initializer="glorot_uniform",
        )

    def build(self, values_shape: Any) -> None:
        is_rectified = isinstance(values_shape, Rectified)
        self.dense.build(values_shape.values if is_rectified else values_shape)

    def call(self, values: Tensor | Rectified, graph: GraphBatch, training: bool = False) -> Tensor:
        kernel = self.dense.kernel
        matrix = Sparse(tf.shape(graph.features)[0], graph.sources, graph.targets, graph.weights)
        if training and self.rate:
            seed = keras.random.randint((2,), 0, 2**31 - 1, seed=self.seeds)
            return activated_product(matrix, values, self.rate, seed) @ kernel
        if isinstance(values, Rectified):
            return activated_product(matrix, values) @ kernel
        if self.dense.units < values.shape[1]:
            # The product is associative, and the narrower side is cheaper to send along the edges.
            return product(matrix, values @ kernel)
        return product(matrix, values) @ kernel


def attend(messages: Tensor, node_terms: Tensor, kind_terms: Tensor, *pairs: Tensor) -> Tensor:
    """Each node's mean of its sources' messages, weighted by a softmax. See `attention`."""

    def forward(*arrays: Any) -> tuple[Singles, ...]:
        out = aligned(arrays[0].shape)
        return out, attention.attend(out, *arrays)

    def backward(*arrays: Any) -> tuple[Singles, ...]:
        out = aligned(arrays[0].shape)
        return out, *attention.attend_back(out, *arrays)

    @tf.custom_gradient
    def weighted_mean(*inputs: Tensor) -> tuple[Tensor, Callable[[Tensor], list[Tensor]]]:
        out, weights = in_numpy(forward, [*inputs, *pairs], [messages, tf.TensorSpec((None,))])
        return out, lambda back: in_numpy(backward, [back, weights, *inputs, *pairs], [*inputs])

    return weighted_mean(messages, node_terms, kind_terms)


def mean_pool(values: Tensor | Rectified, sizes: Tensor) -> Tensor:
    nodes = tf.range(tf.reduce_sum(sizes))
    graph_of = tf.searchsorted(tf.cumsum(sizes), nodes, side="right")
    summing = Sparse(tf.size(sizes), nodes, graph_of, tf.ones_like(nodes, tf.float32))
    multiply = activated_product if isinstance(values, Rectified) else product
    return multiply(summing, values) / tf.cast(sizes[:, None], tf.float32)


def sort_pool(values: Tensor, keys: Tensor, stand_ins: Tensor, sizes: Tensor, count: int) -> Tensor:
    """Each graph's `count` nodes with the highest keys, then zero rows; ties keep retweet order.

    `stand_ins` gives each node's row of `values` and `keys`.
    """

    def top_rows(keys: Singles, stand_ins: Any, sizes: Any) -> Any:
        nodes = kernels.top_rows(keys[stand_ins], sizes, count)
        return np.append(stand_ins, np.int32(len(keys)))[nodes]

    inputs = [tf.stop_gradient(keys), stand_ins, sizes]
    (rows,) = in_numpy(top_rows, inputs, [tf.TensorSpec((None, count), tf.int32)])
    return tf.gather(tf.pad(values, [(0, 1), (0, 0)]), rows)
