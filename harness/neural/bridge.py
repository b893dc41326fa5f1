"""Calling numba's kernels from inside a TensorFlow graph."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .runtime import tf

Tensor = Any
_ALIGNMENT = 64


def in_numpy(function: Callable[..., Any], inputs: list[Tensor], likes: list[Any]) -> Any:
    """The function's results, each with the shape and type of a tensor or spec in `likes`."""
    results = tf.numpy_function(function, inputs, [like.dtype for like in likes], stateful=False)
    results = tf.nest.flatten(results)
    for result, like in zip(results, likes, strict=True):
        result.set_shape(like.shape)
    return results


def aligned(shape: tuple[int, ...], kind: type = np.float32) -> NDArray[Any]:
    """An empty array that TensorFlow adopts as it is. It would copy any other."""
    length = np.dtype(kind).itemsize * math.prod(shape)
    memory = np.empty(length + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + length].view(kind).reshape(shape)
