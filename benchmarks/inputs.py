"""Large inputs that are quick to make."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

import harness
from harness.metrics import METRICS, estimate
from harness.results.storage import SUFFIX, write_result


def write_copies(dataset: harness.Dataset, copies: int, path: Path) -> None:
    """A Parquet table of posts that holds each cascade so many times, with other accounts."""
    cascades = dataset.cascades
    sizes = [cascade.size for cascade in cascades]
    starts = np.zeros(len(sizes)) if dataset.starts is None else np.nan_to_num(dataset.starts)
    times = np.concatenate([c.times if c.has_times else np.zeros(c.size) for c in cascades])
    accounts = np.concatenate([cascade.accounts for cascade in cascades]) % 10**17
    row = np.repeat(np.arange(len(sizes)), sizes)
    columns = {
        "post": np.concatenate([np.arange(size) for size in sizes]) + 1,
        "parent": np.concatenate([_parents(cascade) for cascade in cascades]) + 1,
        "time": (starts[row] + times).astype(np.int64),
        "label": pa.array(dataset.classes).take(dataset.labels[row]),
    }
    tables = [
        pa.table(columns | {"cascade": row + copy * len(sizes), "account": accounts + copy})
        for copy in range(copies)
    ]
    pyarrow.parquet.write_table(pa.concat_tables(tables), path)


def _parents(cascade: harness.Cascade) -> np.ndarray:
    """An earlier node that each follows, or else the source. The source's own is -1."""
    parents = np.r_[-1, np.zeros(cascade.size - 1, np.int64)]
    child, parent = cascade.follows[cascade.follows[:, 0] > cascade.follows[:, 1]].T
    parents[child] = parent
    return parents


def write_results(like: harness.Result, count: int, folder: Path) -> None:
    """Results on the same folds, of made-up models from weak to good, with training curves."""
    random, rows = np.random.default_rng(0), like.predictions
    truth = np.eye(len(like.classes))[rows.labels]
    for number in range(count):
        odds = np.exp(random.normal(truth * (0.5 + number / count)))
        chances, predicted = odds / odds.sum(axis=1, keepdims=True), odds.argmax(axis=1)
        own = replace(rows, probabilities=chances, predicted=predicted)
        answers = {"probabilities": chances.tolist(), "predicted": predicted.tolist()}
        curves = {name: random.random(20).tolist() for name in ("loss", "validation_loss")}
        changes = {
            "model": like.model.model_copy(update={"params": {"variant": number}}),
            "rows": like.rows.model_copy(update=answers),
            "folds": [fold.model_copy(update={"curves": curves}) for fold in like.folds],
            "scores": {metric: estimate(own, metric) for metric in METRICS},
        }
        write_result(folder / f"{number}{SUFFIX}", like.model_copy(update=changes))


def trees(size: int) -> dict[str, harness.Cascade]:
    nodes = np.arange(size)
    shapes = {
        "chain": nodes[:-1],
        "star": np.zeros(size - 1),
        "random tree": np.random.default_rng(0).integers(nodes[1:]),
    }
    made = {}
    for name, parents in shapes.items():
        edges = np.column_stack((parents, nodes[1:])).astype(np.int32)
        made[name] = harness.Cascade(nodes, nodes * 1.0, None, None, edges[:, ::-1], edges)
    return made
