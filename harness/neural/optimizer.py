"""The paper's optimizer."""

from collections.abc import Sequence
from typing import Any

from .runtime import tf

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7


class DecayingAdam:
    """Adam with Keras 2's `decay`, which Keras 3 ignores. A schedule could not also be cut.

    It takes one operation for each weight, where Keras 3 traces and runs about twenty.
    """

    def __init__(self, weights: Sequence[Any], decay: float) -> None:
        self._weights, self._decay = weights, decay
        self._steps = tf.Variable(0.0)
        self._moments = [[tf.Variable(tf.zeros(each.shape)) for _ in range(2)] for each in weights]

    def restart(self) -> None:
        self._steps.assign(0.0)
        for moments in self._moments:
            for moment in moments:
                moment.assign(tf.zeros(moment.shape))

    def apply(self, gradients: Sequence[Any], rate: Any) -> None:
        slowed = rate / (1 + self._decay * self._steps)
        steps = self._steps.assign_add(1.0)
        beta1_power, beta2_power = _BETA_1**steps, _BETA_2**steps
        for weight, (mean, square), gradient in zip(
            self._weights, self._moments, gradients, strict=True
        ):
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=mean.handle,
                v=square.handle,
                beta1_power=beta1_power,
                beta2_power=beta2_power,
                lr=slowed,
                beta1=_BETA_1,
                beta2=_BETA_2,
                epsilon=_EPSILON,
                grad=gradient,
            )
