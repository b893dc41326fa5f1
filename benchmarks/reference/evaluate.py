"""Cross-validate one of the paper's methods on its own stack. Runs on Python 3.8.

It is handed parsed, pruned cascades and the harness's folds, and computes features on every core.
With --probe it prints the machine's seconds per epoch instead, on stand-in features.
"""

import argparse
import multiprocessing
import os
import pickle
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

from tests.features import oracle


def featurize(options, cascade):
    times, edges = cascade
    if options.probe:
        return np.random.default_rng(0).random(
            (options.snapshots, 6) if options.model == "malstm_fcn" else (len(times), 9)
        )
    graph = nx.empty_graph(len(times))
    graph.add_edges_from(edges)
    if options.model == "malstm_fcn":
        return oracle.growth_series(graph, times, options.snapshots)
    return oracle.node_measures(graph)


def run_fold(options, data, tables, fold):
    import stellargraph as sg
    import tensorflow as tf

    from . import networks

    train, validation, test = fold
    rows = np.log1p(np.concatenate([tables[row] for row in train]))
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-9
    scaled = [((np.log1p(table) - mean) / spread).astype("float32") for table in tables]
    classes = max(data["labels"]) + 1
    targets = np.eye(classes, dtype="float32")[data["labels"]]
    size = 256 if options.model == "dgcnn" else 128

    if options.model == "malstm_fcn":
        model, series = (
            networks.malstm_fcn(options.snapshots, classes, options.units),
            np.array(scaled),
        )

        def flow(part, shuffle=False):
            pairs = tf.data.Dataset.from_tensor_slices((series[part], targets[part]))
            return (pairs.shuffle(len(part)) if shuffle else pairs).batch(size)
    else:
        graphs = [
            networks.stellar_graph(scaled[row], c[1]) for row, c in enumerate(data["cascades"])
        ]
        generator = sg.mapper.PaddedGraphGenerator(graphs)
        k = max(10, int(np.percentile([len(tables[row]) for row in train], 40)))
        is_gcn = options.model == "gcn"
        model = (
            networks.gcn(generator, classes) if is_gcn else networks.dgcnn(generator, classes, k)
        )

        def flow(part, shuffle=False):
            return generator.flow(
                part,
                targets[part],
                symmetric_normalization=is_gcn,
                batch_size=size,
                shuffle=shuffle,
            )

    decay = 0 if options.model == "malstm_fcn" else 0.01
    model.compile(tf.keras.optimizers.Adam(0.001, decay=decay), "categorical_crossentropy")
    ends = []
    callbacks = [
        tf.keras.callbacks.ReduceLROnPlateau(patience=10),
        tf.keras.callbacks.EarlyStopping(patience=options.epochs, restore_best_weights=True),
        tf.keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter())),
    ]
    model.fit(
        flow(train, True),
        validation_data=flow(validation),
        epochs=options.epochs,
        callbacks=callbacks,
        verbose=0,
    )
    return model.predict(flow(test)), np.median(np.diff(ends))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("cascades", type=Path)
    parser.add_argument("model")
    parser.add_argument("mode", choices=["threads", "processes"])
    for name in "epochs", "snapshots", "units":
        parser.add_argument(name, type=int)
    parser.add_argument("--probe", action="store_true")
    options = parser.parse_args()
    data = pickle.loads(options.cascades.read_bytes())
    workers = os.cpu_count() if options.mode == "processes" else 1
    if workers > 1:
        os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
    folds = data["folds"][:workers] if options.probe else data["folds"]
    with multiprocessing.Pool() as pool:
        tables = pool.map(partial(featurize, options), data["cascades"], chunksize=8)
        run = partial(run_fold, options, data, tables)
        outcomes = pool.map(run, folds, chunksize=1) if workers > 1 else list(map(run, folds))
    if options.probe:
        print(np.mean([epoch for _, epoch in outcomes]) / workers)
        return

    from sklearn.metrics import roc_auc_score

    labels = np.array(data["labels"])[np.concatenate([test for _, _, test in folds])]
    print(roc_auc_score(labels, np.concatenate([p for p, _ in outcomes]), multi_class="ovr"))


if __name__ == "__main__":
    main()
