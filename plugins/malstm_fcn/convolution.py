"""Keras's Conv1D with padding "same", in about half the multiplications, by Winograd's method.

A convolution is a product of polynomials, and polynomials multiply point by point once they are
evaluated at enough points. So four outputs of a filter of width 5 take 8 products of channels by
filters, in place of 20. See Lavin and Gray (2016), "Fast Algorithms for Convolutional Neural
Networks".
"""

import math

import numpy as np

from harness.neural.layers import Tensor, tf

# Steps whose outputs are computed together.
_TILE = 4
# Numerator and denominator of 0, infinity, ±1, ±2 and ±1/2. Further points would round too badly.
_POINTS = np.array([(0, 1), (1, 0), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (-1, 2)])
# Going to the points and back grows with the square of the steps, and past this it eats the gain.
_MOST_STEPS = 64


def convolve(values: Tensor, kernel: Tensor) -> Tensor:
    """From (steps, batch, channels) to (steps, batch, filters)."""
    steps, (width, channels, filters) = values.shape[0], kernel.shape
    count = _TILE + width - 1
    if count > len(_POINTS) or steps > _MOST_STEPS:
        # A 2-D convolution would need no transposing, but oneDNN's is very slow without AVX-512.
        by_cascade = tf.nn.conv1d(tf.transpose(values, (1, 0, 2)), kernel, 1, "SAME")
        return tf.transpose(by_cascade, (1, 0, 2))
    points = _POINTS[:count]
    to_points = _tiled(np.linalg.inv(_powers(points, count)).T, steps, padding=(width - 1) // 2)
    from_points = _tiled(_powers(points, _TILE), steps, padding=0).T

    inputs = tf.reshape(_mixed(to_points, values), (count, -1, channels))
    weights = tf.reshape(_mixed(_powers(points, width), kernel), (count, channels, filters))
    return tf.reshape(_mixed(from_points, inputs @ weights), (steps, -1, filters))


def _powers(points: np.ndarray, terms: int) -> np.ndarray:
    """The matrix that evaluates a polynomial of so many terms at each point, without dividing."""
    exponents = np.arange(terms)
    return points[:, :1] ** exponents * points[:, 1:] ** exponents[::-1]


def _tiled(matrix: np.ndarray, steps: int, padding: int) -> np.ndarray:
    """The matrix applied at every tile. A row for each point and tile, a column for each step."""
    (points, window), tiles = matrix.shape, math.ceil(steps / _TILE)
    padded = np.zeros((points, tiles, tiles * _TILE + window))
    for tile in range(tiles):
        padded[:, tile, tile * _TILE : tile * _TILE + window] = matrix
    return padded[:, :, padding : padding + steps].reshape(-1, steps)


def _mixed(matrix: np.ndarray, values: Tensor) -> Tensor:
    """The matrix times the values, taken as one long row for each of its columns."""
    return tf.matmul(matrix.astype(np.float32), tf.reshape(values, (matrix.shape[1], -1)))
