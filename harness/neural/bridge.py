"""Calling numba's kernels from inside a TensorFlow graph."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .graphs import Singles
from .runtime import tf

Tensor = Any
_ALIGNMENT = 64


def in_numpy(function: Callable[..., Any], inputs: list[Tensor], shapes: list[Any]) -> Any:
    """The function's float results, which have these shapes."""
    results = tf.numpy_function(function, inputs, [tf.float32] * len(shapes), stateful=False)
    results = tf.nest.flatten(results)
    for result, shape in zip(results, shapes, strict=True):
        result.set_shape(shape)
    return results


def aligned(rows: int, columns: int) -> Singles:
    """An empty table that TensorFlow adopts as it is. It would copy any other."""
    length = 4 * rows * columns
    memory = np.empty(length + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + length].view(np.float32).reshape(rows, columns)
