"""Boosted trees, grown by LightGBM and kept in its text format.

The text is read here, because it may come from a stranger's model file. LightGBM's own reader is
native code that trusts the sizes and indices that it finds, whereas NumPy checks every one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..data.cascade import Floats, Integers
from .logistic import class_probabilities

_SILENT_AND_REPEATABLE = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
_ROWS_PER_BATCH = 128
_ROWS_PER_TREE = 10_000
_LEAST_RELEVANCE = 0.1


@dataclass(frozen=True)
class BoostedTrees:
    """Rows must be finite. `lightgbm.Booster(model_str=text)` opens the trees too."""

    text: str
    present: Integers
    class_count: int
    gains: Floats
    """By column, how much its splits lowered the loss."""

    @classmethod
    def fit(cls, rows: Floats, labels: Integers, class_count: int, rounds: int, seed: int) -> Self:
        import lightgbm

        present, targets = np.unique(labels, return_inverse=True)
        booster = lightgbm.train(
            _settings(len(rows), len(present), seed) | _SILENT_AND_REPEATABLE,
            lightgbm.Dataset(rows, targets),
            num_boost_round=rounds,
            keep_training_booster=True,
        )
        gains = booster.feature_importance("gain")
        return cls(booster.model_to_string(), present, class_count, gains)

    def reweigh(self, shares: Floats) -> Floats:
        """Columns' parts in a distance, moved to those that the trees found useful. They sum to 1.

        Otherwise the many columns that say nothing on a corpus would drown the few that do.
        """
        relevance = self.gains / (self.gains.mean() or 1) + _LEAST_RELEVANCE
        return shares * relevance / (shares @ relevance)

    def predict(self, rows: Floats) -> Floats:
        # Each round grows a tree per class. Of two classes, only the second has trees.
        scored = len(self.present) if len(self.present) > 2 else 1
        scores = np.zeros((len(rows), len(self.present)))
        for start in range(0, len(rows), _ROWS_PER_BATCH):
            batch = slice(start, start + _ROWS_PER_BATCH)
            values = _leaf_values(self._forest, rows[batch])
            scores[batch, -scored:] = values.reshape(len(values), -1, scored).sum(axis=1)
        return class_probabilities(scores, self.present, self.class_count)

    @cached_property
    def _forest(self) -> "_Forest":
        return _read(self.text)


def _settings(rows: int, classes: int, seed: int) -> dict[str, Any]:
    """Every split must stay a plain threshold, which is all that `_read` knows."""
    objective: dict[str, Any] = {"objective": "binary"}
    if classes > 2:
        objective = {"objective": "multiclass", "num_class": classes}
    return objective | {
        "learning_rate": 0.05,
        "lambda_l2": 8,
        "max_depth": 8,
        "num_leaves": 48,
        "max_bin": 32,
        "min_data_in_leaf": 5,
        # The signal is weak and spread over many columns. Random thresholds on a sample of the
        # columns give a smoother sum than the best ones would.
        "extra_trees": True,
        "feature_fraction": 0.15,
        "bagging_fraction": min(0.8, _ROWS_PER_TREE / rows),
        "bagging_freq": 1,
        "bin_construct_sample_cnt": _ROWS_PER_TREE,
        "seed": seed % 2**31,
    }


class _Forest(NamedTuple):
    """The nodes of all trees. A leaf is its own child, so a row that reaches one stays there."""

    roots: Integers
    columns: Integers
    thresholds: Floats
    children: Integers
    """Node n's left child is at 2n, and its right child at 2n + 1."""
    values: Floats
    most_splits: int


def _read(text: str) -> _Forest:
    roots, trees, first, most_splits = [], [], 0, 0
    for block in text.partition("end of trees")[0].split("\nTree=")[1:]:
        fields = dict(line.split("=") for line in block.splitlines() if "=" in line)
        columns, left, right = (
            np.array(fields[name].split(), np.int64)
            for name in ("split_feature", "left_child", "right_child")
        )
        thresholds, values = (
            np.array(fields[name].split(), float) for name in ("threshold", "leaf_value")
        )
        splits, leaves = len(columns), np.arange(len(values))
        # The text calls leaf i "~i". Here the leaves are numbered after the splits.
        children = np.column_stack([np.append(left, ~leaves), np.append(right, ~leaves)]).ravel()
        trees.append(
            (
                np.append(columns, np.zeros_like(leaves)),
                np.append(thresholds, np.zeros_like(values)),
                first + np.where(children < 0, splits + ~children, children),
                np.append(np.zeros(splits), values),
            )
        )
        roots.append(first)
        first += splits + len(leaves)
        most_splits = max(most_splits, splits)
    columns, thresholds, children, values = map(np.concatenate, zip(*trees, strict=True))
    return _Forest(np.array(roots), columns, thresholds, children, values, most_splits)


def _leaf_values(forest: _Forest, rows: Floats) -> Floats:
    """By row and tree, the value of the leaf that the row falls in."""
    nodes = np.tile(forest.roots, (len(rows), 1))
    row_starts = np.arange(len(rows))[:, None] * rows.shape[1]
    for _ in range(forest.most_splits):
        goes_right = rows.take(row_starts + forest.columns[nodes]) > forest.thresholds[nodes]
        nodes, before = forest.children[2 * nodes + goes_right], nodes
        if np.array_equal(nodes, before):
            break
    return forest.values[nodes]
