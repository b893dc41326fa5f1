"""Print a plugin's seconds per epoch on the first fold, on one thread, validation included."""

import sys
import time

import numpy as np

import harness
from harness.splits.experiment import Experiment
from harness.training.configure import configure

dataset, name = harness.load(sys.argv[1]), sys.argv[2]
params = {"epochs": int(sys.argv[3]), "patience": 1_000} | (
    {"units": 8} if name == "malstm_fcn" else {}
)
learner = configure([name], params, cached=False)[0].learner
fold = Experiment(dataset, "multiclass", "stratified", None, 10, 1, 0).folds[0]
examples = harness.Examples(
    tuple(learner.featurize(dataset.cascades)), dataset.labels, np.arange(len(dataset.ids))
)
ends: list[float] = []
learner.plugin.call(
    "fit",
    train=examples.take(fold.train),
    validation=examples.take(fold.validation),
    classes=dataset.classes,
    params=learner.params,
    seed=0,
    log=lambda **_: ends.append(time.perf_counter()),
)
print(np.median(np.diff(ends)))
