"""Print a plugin's seconds per epoch on the first fold, on one thread, validation included."""

import sys
import time

import numpy as np

import harness
from harness.plugin.finding import find
from harness.plugin.importing import load_plugin
from harness.splits.experiment import Experiment

dataset, name = harness.load(sys.argv[1]), sys.argv[2]
params = {"epochs": int(sys.argv[3]), "patience": 1_000} | (
    {"units": 8} if name == "malstm_fcn" else {}
)
plugin = load_plugin(find(name))
settled = plugin.params(**params)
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
    log=lambda **_: ends.append(time.perf_counter()),
)
print(np.median(np.diff(ends)))
