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
from .runtime import tf


class Sparse(NamedTuple):
    """A matrix of `height` rows, as its cells: each adds a weighted source row to a target row."""

    height: Tensor
    sources: Tensor
    targets: Tensor
    weights: Tensor


class Rectified(NamedTuple):
    """relu(values + bias), left for the next product to compute."""

    values: Tensor
    bias: Tensor


def product(matrix: Sparse, values: Tensor) -> Tensor:
    """matrix @ values"""

    @tf.custom_gradient
    def differentiable(values: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        transposed = Sparse(tf.shape(values)[0], matrix.targets, matrix.sources, matrix.weights)
        (out,) = in_numpy(_product, [*matrix, values], [(None, values.shape[1])])
        return out, lambda back: in_numpy(_product, [*transposed, back], [values.shape])[0]

    return differentiable(values)


def activated_product(
    matrix: Sparse, inputs: Tensor | Rectified, rate: float = 0.0, seed: Tensor = (0, 0)
) -> Tensor:
    """matrix @ dropout(inputs). The seed is two integers."""
    if isinstance(inputs, Rectified):
        (values, bias), floor = inputs, np.float32(0)
    else:
        values, bias, floor = inputs, tf.zeros(inputs.shape[1]), np.float32(-np.inf)

    def forward(values: Singles, bias: Singles, seed: Rows, *cells: Any) -> Singles:
        active = aligned(*values.shape)
        kernels.activate(active, values, bias, floor, rate, seed)
        return _product(*Sparse(*cells), active)

    def backward(back: Singles, values: Singles, bias: Singles, seed: Rows, *cells: Any) -> Any:
        _, sources, targets, weights = cells
        gradient = _product(len(values), targets, sources, weights, back)
        return gradient, kernels.activate_back(gradient, values, bias, floor, rate, seed)

    @tf.custom_gradient
    def differentiable(values: Tensor, bias: Tensor) -> tuple[Tensor, Callable[[Tensor], Any]]:
        arrays = [values, bias, tf.convert_to_tensor(seed), *matrix]
        (out,) = in_numpy(forward, arrays, [(None, values.shape[1])])
        return out, lambda back: in_numpy(backward, [back, *arrays], [values.shape, bias.shape])

    return differentiable(values, tf.convert_to_tensor(bias))


def _product(
    height: int, sources: Rows, targets: Rows, weights: Singles, values: Singles
) -> Singles:
    out = aligned(int(height), values.shape[1])
    out.fill(0)
    kernels.add_product(out, sources, targets, weights, values)
    return out
