"""A network's weights under names that come from our code, not from Keras's order or naming."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .graphs import Singles
from .runtime import keras

# Where Keras's own layers show their weights.
_LAYER_WEIGHTS = ("kernel", "bias", "gamma", "beta", "moving_mean", "moving_variance")


def read_weights(network: Any) -> dict[str, Singles]:
    return {name: np.array(weight.numpy()) for name, weight in _by_name(network).items()}


def write_weights(network: Any, values: Mapping[str, Singles]) -> None:
    for name, weight in _by_name(network).items():
        weight.assign(values[name])


def _by_name(network: Any) -> dict[str, Any]:
    """A name is a path of attributes, like `head.0.kernel`; model files hold it, so it must stay.

    A weight that no path reaches, in some other plugin's network, goes by its position.
    """
    paths = {id(weight): ".".join(path) for path, weight in _walk(network, ())}
    weights = enumerate(network.weights)
    return {paths.get(id(weight), str(position)): weight for position, weight in weights}


def _walk(part: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(part, keras.Variable):
        yield path, part
    elif isinstance(part, list):
        for position, entry in enumerate(part):
            yield from _walk(entry, (*path, str(position)))
    elif isinstance(part, keras.Layer):
        ours = not type(part).__module__.startswith("keras.")
        for name in list(vars(part)) if ours else _LAYER_WEIGHTS:
            if not name.startswith("_"):
                yield from _walk(getattr(part, name, None), (*path, name))
