"""Calls the hooks of a bundled plugin directly."""

from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import numpy as np

import harness


def hooks(name, **settings):
    """Calls a plugin's hooks with the arguments that each names."""
    module = import_module(f"harness_plugins.{name}")
    params = getattr(module, "Params", harness.Params).model_construct(**settings)

    def call(hook, **given):
        function, given = getattr(module, hook), given | {"params": params}
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        return function(*(given[name] for name in names))

    return SimpleNamespace(call=call, module=module)


def fit(plugin, cascades, labels, classes=("false", "true", "unverified")):
    """The items and the state. The last quarter is for validation."""
    items = plugin.call("featurize", cascades=cascades)
    examples = harness.Examples(tuple(items), labels, np.arange(len(items)))
    held = np.arange(len(items)) >= 0.75 * len(items)
    parts = {"train": examples.take(~held), "validation": examples.take(held)}
    return items, plugin.call("fit", **parts, classes=tuple(classes), seed=0, log=lambda **_: None)


def predict(plugin, state, cascades):
    return plugin.call("predict", state=state, items=plugin.call("featurize", cascades=cascades))


def with_features(cascades):
    """Numbers and vectors of any sign and scale, and gaps in them and in the profile counts."""
    random = np.random.default_rng(0)

    def gappy(values):
        return np.where(random.random(np.shape(values)) < 0.2, np.nan, values)

    return [
        replace(
            one,
            followers=gappy(one.followers),
            node_features={
                "tone": gappy(1e7 * random.normal(size=one.size)),
                "text": gappy(random.normal(size=(one.size, 5))),
            },
            cascade_features={"length": gappy(random.normal()), "topic": random.random(3)},
        )
        for one in cascades
    ]
