"""A seed gives the same folds with any release of a library, and on any processor.

The digests were recorded, not derived. If one changes, stored results no longer share their folds
with new ones, which needs an upgrade step in the changelog.
"""

from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest

from harness.splits.assignment import assign_folds

from ..helpers import experiment


def digest(arrays):
    return sha256(repr([each.tolist() for each in arrays]).encode()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"split": "stratified", "repeats": 2}, "66586938d5c5"),
        ({"split": "event", "seed": 5}, "52beccb9822f"),
        ({"split": "event", "train_size": 0.5}, "4e4c3fef92cf"),
    ],
)
def test_the_rows_of_each_fold_and_their_order(small, settings, expected):
    dataset = replace(small, events=[f"e{row**2 % 53}" for row in range(len(small.ids))])
    folds = experiment(dataset, **settings).folds
    assert digest(rows for f in folds for rows in (f.train, f.validation, f.test)) == expected


def test_many_small_groups_which_leave_folds_tied():
    random = np.random.RandomState(0)
    drawn = (
        assign_folds(random.randint(3, size=300), random.randint(120, size=300), 10, seed)
        for seed in range(20)
    )
    assert digest(drawn) == "85408a73ab5d"
