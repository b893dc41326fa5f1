"""Time the harness beside the paper's stack and the fastest peers, in one run.

python -m benchmarks.speed CORPUS [--only features epochs onednn commands search]
"""

import argparse
import json
import pickle
import sys
import tempfile
from pathlib import Path

import harness
from harness import features
from harness.running.worker import WORKER_ENVIRONMENT
from harness.splits.experiment import Experiment
from tests.features import oracle

from .environments import python_of
from .measure import cold, command, epoch_on_every_core, row, seconds

EPOCHS, SNAPSHOTS, UNITS = 20, 16, 8
PROCESSORS: dict[str, dict[str, object]] = {
    "this processor": {},
    "oneDNN held to AVX2": {"ONEDNN_MAX_CPU_ISA": "AVX2"},
    "held to AVX2 and off": {"ONEDNN_MAX_CPU_ISA": "AVX2", "TF_ENABLE_ONEDNN_OPTS": 0},
}


def export(dataset: harness.Dataset, path: Path) -> None:
    folds = Experiment(harness.Spec.of({}, data=dataset)).folds
    plain = {
        "cascades": [(c.times.tolist(), c.edges.tolist()) for c in dataset.cascades],
        "labels": dataset.labels.tolist(),
        "folds": [(f.train.tolist(), f.validation.tolist(), f.test.tolist()) for f in folds],
    }
    path.write_bytes(pickle.dumps(plain, protocol=4))


def time_features(data: Path, exported: Path, sample: int) -> None:
    cascades = harness.load(data).cascades
    script = "import harness.features as f, harness, time; c = harness.simulate(3).cascades; "
    script += "t = time.time(); f.node_measures(c); f.growth_series(c); print(time.time() - t)"
    with tempfile.TemporaryDirectory() as empty:
        for label in "Compiling the kernels, once", "Loading them from the cache":
            row(
                label,
                float(command(sys.executable, "-c", script, env={"NUMBA_CACHE_DIR": empty}).output),
            )
    nodes = seconds(lambda: features.node_measures(cascades), 5)
    igraph = float(
        command(python_of("peers"), "-m", "benchmarks.peers.igraph_features", exported).output
    )
    row("Our nine node features; igraph's seven", nodes, igraph, igraph / nodes)

    # networkx can take hours, so both sides may be timed on an even sample by size.
    chosen = sorted(cascades, key=lambda cascade: len(cascade.edges))[sample // 2 :: sample]
    graphs = [cascade.to_networkx().to_undirected() for cascade in chosen]
    ours = seconds(lambda: features.node_measures(chosen), 5)
    theirs = seconds(lambda: list(map(oracle.node_measures, graphs)))
    row(f"Node features of {len(chosen)} cascades; networkx", ours, theirs, theirs / ours)
    ours = seconds(lambda: features.growth_series(chosen), 5)
    theirs = seconds(lambda: list(map(oracle.growth_series, graphs, (c.times for c in chosen))))
    row(
        f"Series of {len(chosen)} cascades, a snapshot per retweet; networkx",
        ours,
        theirs,
        theirs / ours,
    )


def our_epoch(data: Path, model: str, **variables: object) -> float:
    settings = (f"{key}={value}" for key, value in {**WORKER_ENVIRONMENT, **variables}.items())
    return epoch_on_every_core(
        "env", *settings, sys.executable, "-m", "benchmarks.epochs", data, model
    )


def time_onednn(data: Path, exported: Path, sample: int) -> None:
    for model in "gcn", "dgcnn", "gat", "malstm_fcn":
        for processor, variables in PROCESSORS.items():
            row(f"{model} epoch, {processor}", our_epoch(data, model, **variables))


def time_search(data: Path, exported: Path, sample: int) -> None:
    """A default evaluation, which chooses the LSTM's units in each fold."""
    cold("evaluate", "--plugin=malstm_fcn", "--folds=2", "--set=epochs=1", "--set=units=8")
    ours = cold("evaluate", "--plugin=malstm_fcn", "--data", data, "--json")
    result = json.loads(ours.output)["results"][0]
    scores = f"AUC {result['auc']:.3f}, MCC {result['mcc']:.3f}"
    row("evaluate malstm_fcn, default settings", ours.seconds, "", "", scores)


def time_epochs(data: Path, exported: Path, sample: int) -> None:
    for model in "gcn", "dgcnn":
        ours = our_epoch(data, model)
        theirs = epoch_on_every_core(
            python_of("peers"), "-m", "benchmarks.peers.pyg_epochs", exported, model
        )
        row(f"{model} epoch; PyTorch Geometric", ours, theirs, theirs / ours)


def time_commands(data: Path, exported: Path, sample: int) -> None:
    for model in "gcn", "dgcnn", "malstm_fcn":
        reference = python_of("reference"), "-m", "benchmarks.reference.evaluate", exported, model
        probes = {
            mode: float(command(*reference, mode, 4, SNAPSHOTS, UNITS, "--probe").output)
            for mode in ("threads", "processes")
        }
        mode = min(probes, key=probes.__getitem__)
        theirs = command(*reference, mode, EPOCHS, SNAPSHOTS, UNITS)
        settings = {"epochs": EPOCHS, "patience": EPOCHS}
        settings |= {"snapshots": SNAPSHOTS, "units": UNITS} if model == "malstm_fcn" else {}
        flags = [f"--set={key}={value}" for key, value in settings.items()]
        cold("evaluate", "--plugin", model, "--folds=2", "--set=epochs=1")  # Compiles the kernels.
        ours = cold("evaluate", "--plugin", model, "--data", data, "--json", *flags)
        aucs = json.loads(ours.output)["results"][0]["auc"], float(theirs.output)
        note = f"AUCs {aucs}; epochs {probes}"
        row(
            f"evaluate {model}; the reference on {mode}",
            ours.seconds,
            theirs.seconds,
            theirs.seconds / ours.seconds,
            note,
        )


def main() -> None:
    parts = {
        "features": time_features,
        "epochs": time_epochs,
        "onednn": time_onednn,
        "commands": time_commands,
        "search": time_search,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sample", type=int, default=1, help="time networkx on every Nth cascade")
    options = parser.parse_args()
    row("Work; compared with", "Harness (s)", "Other (s)", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        export(harness.load(options.data), exported := Path(scratch) / "cascades.pickle")
        for part in options.only:
            parts[part](options.data.resolve(), exported, options.sample)


if __name__ == "__main__":
    main()
