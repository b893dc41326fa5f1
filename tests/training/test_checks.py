import numpy as np
import pytest

import harness
from harness.plugin import registry
from harness.training.checks import CHECKS

from ..helpers import plugin, softmax

sound = plugin()
MEMORY = {}


def remember(train, classes):
    MEMORY.update(zip((item.tobytes() for item in train.items), train.labels, strict=True))
    return len(classes)


def standardised(cascades):
    items = np.array(sound.featurize(cascades))
    return list(items - items.mean(axis=0))


FAULTY = {
    "hook_signatures": plugin(fit=lambda train, seed=0: 1),
    "output_shape": plugin(predict=lambda state, items: sound.predict(state, items).squeeze()),
    "repeatable": plugin(fit=lambda classes: np.random.default_rng().random((len(classes), 2))),
    "order_independent": plugin(
        predict=lambda state, items: sound.predict(state, sorted(items, key=sum))
    ),
    "batch_independent": plugin(
        predict=lambda state, items: sound.predict(state, items - np.mean(items, axis=0))
    ),
    "featurize_learns_nothing": plugin(featurize=standardised),
    "tiny_cascades": plugin(
        featurize=lambda cascades: [np.array([1 / len(c.edges), 0]) for c in cascades]
    ),
    "two_and_three_classes": plugin(predict=lambda items: softmax(np.ones((len(items), 3)))),
    "columns_follow_classes": plugin(
        fit=lambda train, classes: sound.fit(train, classes)[np.argsort(classes)]
    ),
    "chance_on_shuffled_labels": plugin(
        featurize=lambda cascades: [c.accounts for c in cascades],
        fit=remember,
        predict=lambda state, items: np.eye(state)[
            [MEMORY.get(item.tobytes(), 0) for item in items]
        ],
    ),
}


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_catches_its_faulty_plugin_and_passes_a_sound_one(name):
    assert [(c.name, c.passed) for c in harness.check(FAULTY[name], only=[name])] == [(name, False)]
    assert [c.passed for c in harness.check(sound, only=[name])] == [True]


@pytest.mark.parametrize(
    "name", [e.name for e in registry.installed() if e.dist.name == "cascade-harness"]
)
def test_bundled_plugins_pass(name):
    params = {} if name in ("prior", "structure", "audience") else {"epochs": 2}
    params |= {"units": 8} if name == "malstm_fcn" else {}
    assert [check for check in harness.check(name, params=params) if not check.passed] == []
