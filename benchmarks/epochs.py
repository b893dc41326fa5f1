"""Print a plugin's seconds per epoch on the first fold, on one thread, validation included."""

import sys
import time

import numpy as np

import harness
from harness.plugin.finding import find
from harness.plugin.importing import load_plugin
from harness.splits.experiment import Experiment

MOST_EPOCHS, FEWEST_EPOCHS, ENOUGH_SECONDS = 12, 3, 3


def log(**_: float) -> bool:
    """Ends the fit once there is enough to go by. The first epoch, which traces, is not timed."""
    ends.append(time.perf_counter())
    return len(ends) > FEWEST_EPOCHS and ends[-1] - ends[0] > ENOUGH_SECONDS


dataset, name = harness.load(sys.argv[1]), sys.argv[2]
plugin = load_plugin(find(name))
settled = plugin.params(epochs=MOST_EPOCHS, patience=MOST_EPOCHS)
items = plugin.call("featurize", cascades=dataset.cascades, params=settled)
fold = Experiment(harness.Spec.of({}, data=dataset)).folds[0]
examples = harness.Examples(tuple(items), dataset.labels, np.arange(len(dataset.ids)))
ends: list[float] = []
plugin.call(
    "fit",
    train=examples.take(fold.train),
    validation=examples.take(fold.validation),
    classes=dataset.classes,
    params=settled,
    seed=0,
    log=log,
)
print(np.median(np.diff(ends)))
