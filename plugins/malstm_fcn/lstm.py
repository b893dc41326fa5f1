"""Karim et al.'s attention LSTM."""

from harness.neural.layers import Tensor, keras, tf


def hard_sigmoid(values: Tensor) -> Tensor:
    """Keras 2's, with slope 0.2. Keras 3's has slope 1/6."""
    # This is 0.2x + 0.5 clipped to [0, 1], by the operation with the quickest gradient.
    return tf.nn.relu6(1.2 * values + 3) * (1 / 6)


class AttentionLSTM(keras.layers.Layer):
    """Maps (batch, variables, steps) to the last state. A variable that is all zero is skipped."""

    def __init__(self, units: int, attention: bool) -> None:
        super().__init__()
        self.units, self.attention = units, attention

    def build(self, shape: tuple[int, int, int]) -> None:
        steps, units = shape[-1], self.units
        self.kernel = self.add_weight((steps, 4 * units), "glorot_uniform")
        self.recurrent_kernel = self.add_weight((units, 4 * units), "orthogonal")
        # The plain LSTM starts with its forget gate open; the attention cell never did.
        self.bias = self.add_weight((4 * units,), "zeros")
        if not self.attention:
            self.bias.assign(tf.repeat([0.0, 1.0, 0.0, 0.0], units))
            return
        self.context_kernel = self.add_weight((steps, 4 * units), "orthogonal")
        self.key_kernel = self.add_weight((steps, units), "orthogonal")
        self.query_kernel = self.add_weight((units, units), "orthogonal")
        self.key_bias = self.add_weight((units,), "zeros")
        self.score_vector = self.add_weight((units,), "zeros")

    def call(self, rows: Tensor) -> Tensor:
        state = memory = tf.zeros((tf.shape(rows)[0], self.units))
        inputs = tf.unstack(rows @ self.kernel + self.bias, axis=1)
        present = tf.unstack(tf.reduce_any(rows != 0, axis=2, keepdims=True), axis=1)
        keys = rows @ self.key_kernel + self.key_bias if self.attention else None
        for gates, keep in zip(inputs, present, strict=True):
            gates += state @ self.recurrent_kernel
            if self.attention:
                matches = tf.tanh(keys + (state @ self.query_kernel)[:, None])
                weights = tf.nn.softmax(tf.reduce_sum(matches * self.score_vector, axis=2))
                gates += tf.reduce_sum(weights[:, :, None] * rows, axis=1) @ self.context_kernel
            admit, forget, _, emit = tf.split(hard_sigmoid(gates), 4, axis=1)
            candidate = tf.tanh(gates[:, 2 * self.units : 3 * self.units])
            updated = forget * memory + admit * candidate
            state = tf.where(keep, emit * tf.tanh(updated), state)
            memory = tf.where(keep, updated, memory)
        return state
