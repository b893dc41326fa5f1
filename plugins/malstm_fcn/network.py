"""An attention LSTM beside three convolutional blocks, after Karim et al. (2019)."""

from harness.neural.layers import Module, Tensor, keras, tf

from . import SeriesBatch
from .convolution import convolve
from .lstm import AttentionLSTM


class MALSTMFCN(Module):
    def __init__(self, classes: int, units: int, attention: bool, dropout: float) -> None:
        super().__init__()
        self.recurrent = AttentionLSTM(units, attention)
        self.dropout = keras.layers.Dropout(dropout)
        self.blocks = [
            Block(128, 8, excite=True),
            Block(256, 5, excite=True),
            Block(128, 3, excite=False),
        ]
        self.classifier = keras.layers.Dense(classes)

    def call(self, series: SeriesBatch, training: bool = False) -> Tensor:
        # The LSTM steps through the variables, not through time.
        state = self.recurrent(tf.transpose(series.features, (0, 2, 1)))
        values = tf.transpose(series.features, (1, 0, 2))
        for block in self.blocks:
            values = block(values, training=training)
        branches = [self.dropout(state, training=training), tf.reduce_mean(values, axis=0)]
        return self.classifier(tf.concat(branches, axis=1))


class Block(Module):
    """Convolution, batch normalisation and ReLU, then squeeze-and-excite if asked for.

    Values have the shape (steps, batch, channels).
    """

    def __init__(self, filters: int, width: int, excite: bool) -> None:
        super().__init__()
        self.convolution = keras.layers.Conv1D(
            filters, width, padding="same", kernel_initializer="he_uniform"
        )
        self.normalisation = keras.layers.BatchNormalization()
        gates = ((filters // 16, "relu"), (filters, "sigmoid")) if excite else ()
        self.gates = [
            keras.layers.Dense(units, activation, use_bias=False, kernel_initializer="he_normal")
            for units, activation in gates
        ]

    def build(self, shape: tuple[int, int, int]) -> None:
        self.convolution.build(shape)

    def call(self, values: Tensor, training: bool = False) -> Tensor:
        values = tf.nn.bias_add(convolve(values, self.convolution.kernel), self.convolution.bias)
        values = tf.nn.relu(self._normalised(values, training))
        if not self.gates:
            return values
        squeeze, excite = self.gates
        return values * excite(squeeze(tf.reduce_mean(values, axis=0)))

    def _normalised(self, values: Tensor, training: bool) -> Tensor:
        """Keras 3's layer trains by a dozen passes over the values; the fused operation by few."""
        layer = self.normalisation
        if not training:
            return layer(values)
        normalised, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            tf.expand_dims(values, 1),
            layer.gamma,
            layer.beta,
            layer.moving_mean,
            layer.moving_variance,
            layer.epsilon,
            exponential_avg_factor=1 - layer.momentum,
        )
        layer.moving_mean.assign(mean)
        layer.moving_variance.assign(variance)
        return tf.squeeze(normalised, 1)
