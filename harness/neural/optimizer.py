"""The paper's optimizer."""

from typing import Any

from .runtime import keras, tf


class DecayingAdam(keras.optimizers.Adam):
    """Adam with Keras 2's `decay`, which Keras 3 ignores. A schedule could not also be cut."""

    def __init__(self, learning_rate: float, decay: float) -> None:
        super().__init__(learning_rate)
        self.step_decay = decay

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        slowed = learning_rate / (1 + self.step_decay * tf.cast(self.iterations, tf.float32))
        super().update_step(gradient, variable, slowed)
