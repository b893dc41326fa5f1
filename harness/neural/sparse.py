"""A sparse matrix times a table, with its gradient.

These steps take as long as moving their numbers through memory does. So a bias, a ReLU and dropout
before the product share one pass, where TensorFlow would make five.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import kernels
from .bridge import Tensor, aligned, in_numpy
from .graphs import Rows, Singles
from .kernels import Flags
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
    """matrix @ dropout(inputs). The seed is two integers."""
    if isinstance(inputs, Rectified):
        (values, bias), floor = inputs, np.float32(0)
    else:
        values, bias, floor = inputs, tf.zeros(inputs.shape[1]), np.float32(-np.inf)

    def forward(values: Singles, bias: Singles, seed: Rows, *cells: Any) -> tuple[Singles, Flags]:
        active, passed = aligned(values.shape), aligned(values.shape, np.bool_)
        kernels.activate(active, passed, values, bias, floor, rate, seed)
        return _product(active, *cells), passed

    def backward(back: Singles, passed: Flags, *cells: Any) -> tuple[Singles, Singles]:
        gradient = _product(back, *cells)
        return gradient, kernels.activate_back(gradient, passed, rate)

    @tf.custom_gradient
    def differentiable(values: Tensor, bias: Tensor) -> tuple[Tensor, Callable[[Tensor], Any]]:
        likes = [_as_wide_as(values), tf.TensorSpec(values.shape, tf.bool)]
        out, passed = in_numpy(forward, [values, bias, tf.convert_to_tensor(seed), *matrix], likes)
        transposed = matrix.transposed(values)
        return out, lambda back: in_numpy(backward, [back, passed, *transposed], [values, bias])

    return differentiable(values, tf.convert_to_tensor(bias))


def _as_wide_as(values: Tensor) -> Any:
    return tf.TensorSpec((None, values.shape[1]))


def _product(
    values: Singles, height: int, sources: Rows, targets: Rows, weights: Singles
) -> Singles:
    out = aligned((int(height), values.shape[1]))
    out.fill(0)
    kernels.add_product(out, sources, targets, weights, values)
    return out
