import subprocess
import sys
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import harness
from harness.spec import Spec
from harness.splits.experiment import Experiment
from harness.training.assembly import assemble
from harness.training.catalogue import Catalogue
from harness.training.configure import configure

ROOT = Path(__file__).parent.parent
HARNESS = [sys.executable, "-m", "harness"]

# Scores depend on the cascade, the labels and the seed, with no library to import.
PLUGIN_FILE = """
import os, time
from pathlib import Path
import numpy as np
import harness

class Params(harness.Params):
    pause: float = 0
    journal: str = ""

@harness.hookimpl
def featurize(cascades):
    return [np.log1p(len(c.edges) / c.size) for c in cascades]

@harness.hookimpl
def fit(train, classes, params, seed):
    if params.journal:
        with Path(params.journal).open("a") as journal:
            print(os.getpid(), file=journal)
    time.sleep(params.pause)
    items = np.array(train.items)
    centres = [items[train.labels == label].mean() for label in range(len(classes))]
    return centres + np.random.default_rng(seed).normal(0, 0.001, len(classes))

@harness.hookimpl
def predict(state, items):
    scores = np.exp(-np.abs(np.array(items)[:, None] - state))
    return scores / scores.sum(axis=1, keepdims=True)
"""


def write_plugin(path="model.py", old="", new="", declares=()):
    assert old in PLUGIN_FILE
    declarations = "".join(f"{name} = True\n" for name in declares)
    Path(path).write_text((PLUGIN_FILE.replace(old, new) if old else PLUGIN_FILE) + declarations)
    return f"./{path}"


def plugin(name="test", **replacements):
    """A sound nearest-centre plugin, with any hooks or attributes replaced."""

    def featurize(cascades):
        return [np.array([np.log1p(len(c.edges) / c.size), np.log(c.size) / 9]) for c in cascades]

    def fit(train, classes):
        items = np.array(train.items)
        return np.array([items[train.labels == k].mean(axis=0) for k in range(len(classes))])

    def predict(state, items):
        return softmax(-((np.array(items)[:, None] - state) ** 2).sum(axis=2))

    parts = {"featurize": featurize, "fit": fit, "predict": predict} | replacements
    for hook in parts.keys() & {"featurize", "fit", "predict", "save", "load"}:
        parts[hook] = harness.hookimpl(parts[hook])
    return SimpleNamespace(name=name, **parts)


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def evaluate(plugins, data, **settings):
    return harness.evaluate(plugins, data, **{"folds": 3, "jobs": 1, "out": None} | settings)


def models(plugins, **params):
    """Described in this process, which is quicker than asking workers."""
    return [each.model for each in configure(Catalogue(True), plugins, Spec(params=params))]


def configured(plugin, **params):
    """A learner whose hooks run in this process."""
    return assemble(models([plugin], **params)[0])


def probabilities(result):
    return result.predictions.probabilities


def experiment(data, **settings):
    return Experiment(Spec.of(settings, data=data))


def cascade_of(size, edges):
    """Node i retweets at time i, and every edge is kept."""
    import networkx as nx

    graph = nx.DiGraph(edges)
    graph.add_nodes_from((node, {"time": node}) for node in range(size))
    return harness.from_networkx({1: graph}, edges="spread").pruned("none").test_cascades[0]


def tree_of(parents):
    """Node i + 1 answers `parents[i]` at time i + 1, from an account of its own."""
    nodes = np.arange(len(parents) + 1)
    edges = np.column_stack([parents, nodes[1:]]).astype(np.int32)
    return harness.Cascade(nodes, nodes * 1.0, None, None, edges[:, ::-1].copy(), edges)


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Path(path)


def run(*words, **options):
    return subprocess.run([*map(str, words)], capture_output=True, text=True, **options)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def journal(path="journal"):
    """The process id behind each fit that has started."""
    return [int(word) for word in Path(path).read_text().split()] if Path(path).exists() else []
