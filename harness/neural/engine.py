"""A Keras network with its traced steps. Tracing takes many epochs' time, so folds share it."""

import random
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..data.cascade import Floats, Integers
from .graphs import Singles
from .optimizer import DecayingAdam
from .runtime import tf
from .weights import read_weights, write_weights

_ENGINES_KEPT = 8

Batch = Any


class Engine:
    def __init__(self, build: Callable[[], Any], sample: Batch, decay: float) -> None:
        self._build, self._sample, self._signature = build, sample, _signature(sample)
        self.network = self._new_network()
        with tf.device("CPU"):
            self._optimizer = DecayingAdam(self.network.trainable_variables, decay)

    def _new_network(self) -> Any:
        with tf.device("CPU"):
            network = self._build()
            network(self._sample._make(map(tf.constant, self._sample)))
        return network

    def restart(self, seed: int) -> None:
        """Take over a new network's initial weights and dropout seeds, and forget Adam's state."""
        # Keras seeds each new layer from Python's generator. Its own set_random_seed would also
        # throw away TensorFlow's compiled kernels.
        random.seed(seed)
        fresh = self._new_network()
        for variable, initial in zip(self.network.variables, fresh.variables, strict=True):
            variable.assign(initial)
        self._optimizer.restart()

    def weights(self) -> dict[str, Singles]:
        return read_weights(self.network)

    def set_weights(self, values: Mapping[str, Singles]) -> None:
        write_weights(self.network, values)

    def step(self, batch: Batch, labels: Integers, rate: float) -> float:
        """Learn from one batch, and return its loss."""
        return float(self._step(*map(tf.constant, (np.float32(rate), labels, *batch))))

    def log_probabilities(self, batches: Iterable[Batch]) -> Floats:
        return np.concatenate([self._forward(*map(tf.constant, batch)) for batch in batches])

    @cached_property
    def _step(self) -> Callable[..., Any]:
        def step(rate: Any, labels: Any, *arrays: Any) -> Any:
            with tf.GradientTape() as tape:
                logits = self.network(self._signature._make(arrays), training=True)
                loss = tf.reduce_mean(
                    tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
                )
            weights = self.network.trainable_variables
            gradients = tape.gradient(loss, weights, unconnected_gradients="zero")
            self._optimizer.apply(gradients, rate)
            return loss

        rate, labels = tf.TensorSpec((), tf.float32), tf.TensorSpec((None,), tf.int64)
        return _traced(step, rate, labels, *self._signature)

    @cached_property
    def _forward(self) -> Callable[..., Any]:
        def forward(*arrays: Any) -> Any:
            logits = self.network(self._signature._make(arrays), training=False)
            return tf.nn.log_softmax(tf.cast(logits, tf.float64))

        return _traced(forward, *self._signature)


def _traced(function: Callable[..., Any], *signature: Any) -> Any:
    def on_cpu(*tensors: Any) -> Any:
        # The sparse kernels run there, and a GPU's sums would not repeat exactly.
        with tf.device("CPU"):
            return function(*tensors)

    return tf.function(on_cpu, autograph=False).get_concrete_function(*signature)


def _signature(sample: Batch) -> Batch:
    return sample._make(tf.TensorSpec((None, *part.shape[1:]), part.dtype) for part in sample)


_engines: dict[object, Engine] = {}


def shared_engine(
    network: Callable[..., Any], arguments: tuple[Any, ...], sample: Batch, decay: float
) -> Engine:
    key = network, arguments, _signature(sample), decay
    # Inserting it again keeps the engines in order of last use.
    engine = _engines.pop(key, None) or Engine(lambda: network(*arguments), sample, decay)
    _engines[key] = engine
    if len(_engines) > _ENGINES_KEPT:
        del _engines[next(iter(_engines))]
    return engine
