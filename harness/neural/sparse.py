"""A sparse matrix times a table, with its gradient.

These steps take as long as moving their numbers through memory does. So a bias, a ReLU and dropout
before the product share one pass, where TensorFlow would make five.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..features.graph import Flags
from . import kernels
from .bridge import Tensor, aligned, in_numpy
from .graphs import Rows, Singles
from .runtime import tf


class Sparse(NamedTuple):
    """A matrix of `height` rows, as its cells: each adds a weighted source row to a target row."""

    height: Tensor
    sources: Tensor
    targets: Tensor
    weights: Tensor

    def transposed(self, values: Tensor) -> "Sparse":
        """The way back to the rows of these values."""
        return Sparse(tf.shape(values)[0], self.targets, self.sources, self.weights)


class Rectified(NamedTuple):
    """relu(values + bias), left for the next product to compute."""

    values: Tensor
    bias: Tensor


def product(matrix: Sparse, values: Tensor) -> Tensor:
    """matrix @ values"""

    @tf.custom_gradient
    def differentiable(values: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        (out,) = in_numpy(_product, [values, *matrix], [_as_wide_as(values)])
        transposed = matrix.transposed(values)
        return out, lambda back: in_numpy(_product, [back, *transposed], [values])[0]

    return differentiable(values)


def activated_product(
    matrix: Sparse, inputs: Tensor | Rectified, rate: float = 0.0, seed: Tensor = (0, 0)
) -> Tensor:
    """matrix @ dropout(inputs), for cells in order of source. The seed is two integers."""
    if isinstance(inputs, Rectified):
        (values, bias), floor = inputs, np.float32(0)
    else:
        values, bias, floor = inputs, tf.zeros(inputs.shape[1]), np.float32(-np.inf)

    height, *cells = matrix

    def forward(
        height: int, values: Singles, bias: Singles, seed: Rows, *cells: Any
    ) -> tuple[Singles, Flags]:
        out, passed = _zeros(height, values), aligned(values.shape, np.bool_)
        kernels.add_activated_product(out, passed, values, bias, floor, rate, seed, *cells)
        return out, passed

    def backward(back: Singles, passed: Flags, *cells: Any) -> tuple[Singles, Singles]:
        gradient = aligned(passed.shape)
        return gradient, kernels.activated_product_back(gradient, back, passed, rate, *cells)

    @tf.custom_gradient
    def differentiable(values: Tensor, bias: Tensor) -> tuple[Tensor, Callable[[Tensor], Any]]:
        inputs = [height, values, bias, tf.convert_to_tensor(seed), *cells]
        likes = [_as_wide_as(values), tf.TensorSpec(values.shape, tf.bool)]
        out, passed = in_numpy(forward, inputs, likes)
        return out, lambda back: in_numpy(backward, [back, passed, *cells], [values, bias])

    return differentiable(values, tf.convert_to_tensor(bias))


def _as_wide_as(values: Tensor) -> Any:
    return tf.TensorSpec((None, values.shape[1]))


def _product(
    values: Singles, height: int, sources: Rows, targets: Rows, weights: Singles
) -> Singles:
    out = _zeros(height, values)
    kernels.add_product(out, sources, targets, weights, values)
    return out


def _zeros(height: int, like: Singles) -> Singles:
    out = aligned((int(height), like.shape[1]))
    out.view(np.uint8).fill(0)  # Bytes are cleared several times as fast as numbers.
    return out
