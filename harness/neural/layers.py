"""Graph convolution, attention and pooling over a `GraphBatch`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import attention, kernels
from .graphs import GraphBatch, Singles
from .runtime import keras, tf

__all__ = [
    "GraphConvolution",
    "Module",
    "Tensor",
    "attend",
    "keras",
    "mean_pool",
    "sort_pool",
    "tf",
]

Tensor = Any
_ALIGNMENT = 64


class Module(keras.layers.Layer):
    """A network, or a part of one, whose layers are built by its first call."""

    def build(self, _: Any) -> None:
        """Without this Keras traces `call` to build them, which takes longer than an epoch."""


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
        return _in_numpy(run, inputs, [values.shape])[0]

    @tf.custom_gradient
    def product(matrix: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        return apply(kernels.propagate, matrix), lambda back: apply(kernels.propagate_back, back)

    return product(values)


def attend(messages: Tensor, node_terms: Tensor, kind_terms: Tensor, *pairs: Tensor) -> Tensor:
    """Each node's mean of its sources' messages, weighted by a softmax. See `attention`."""

    def forward(*arrays: Any) -> tuple[Singles, ...]:
        out = _aligned_like(arrays[0])
        return out, attention.attend(out, *arrays)

    def backward(*arrays: Any) -> tuple[Singles, ...]:
        out = _aligned_like(arrays[0])
        return out, *attention.attend_back(out, *arrays)

    @tf.custom_gradient
    def weighted_mean(*inputs: Tensor) -> tuple[Tensor, Callable[[Tensor], list[Tensor]]]:
        out, weights = _in_numpy(forward, [*inputs, *pairs], [messages.shape, (None,)])
        shapes = [each.shape for each in inputs]
        return out, lambda back: _in_numpy(backward, [back, weights, *inputs, *pairs], shapes)

    return weighted_mean(messages, node_terms, kind_terms)


def _in_numpy(function: Callable[..., Any], inputs: list[Tensor], shapes: list[Any]) -> Any:
    """The function's float results, which have these shapes."""
    results = tf.numpy_function(function, inputs, [tf.float32] * len(shapes), stateful=False)
    results = tf.nest.flatten(results)
    for result, shape in zip(results, shapes, strict=True):
        result.set_shape(shape)
    return results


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


def sort_pool(values: Tensor, keys: Tensor, stand_ins: Tensor, sizes: Tensor, count: int) -> Tensor:
    """Each graph's `count` nodes with the highest keys, then zero rows; ties keep retweet order.

    `stand_ins` gives each node's row of `values` and `keys`.
    """

    def top_rows(keys: Singles, stand_ins: Any, sizes: Any) -> Any:
        nodes = kernels.top_rows(keys[stand_ins], sizes, count)
        return np.append(stand_ins, np.int32(len(keys)))[nodes]

    inputs = [tf.stop_gradient(keys), stand_ins, sizes]
    rows = tf.numpy_function(top_rows, inputs, tf.int32, stateful=False)
    rows.set_shape((None, count))
    return tf.gather(tf.pad(values, [(0, 1), (0, 0)]), rows)
