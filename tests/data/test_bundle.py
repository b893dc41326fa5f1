"""A bundle of cascades unpickles as the cascades would one by one."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import harness
from harness.data.bundle import Bundle
from harness.data.cascade import seen_digest
from harness.data.pruning import first_posts
from harness.data.untimed import NO_TIMES

EDITS = {
    "none": lambda one: one,
    "lone post": lambda one: first_posts(one, 1),
    "no times": lambda one: replace(one, times=NO_TIMES, has_accounts=False),
    "no counts": lambda one: replace(one, friends=None, followers=None),
    "other type": lambda one: replace(one, friends=one.friends.astype(np.float32)),
    "other shape": lambda one: replace(one, edges=np.array([], np.int32)),
    "features": lambda one: replace(
        one, node_features={"text": np.ones((one.size, 3))}, cascade_features={"length": 2.0}
    ),
}


def described(one):
    arrays = one.accounts, one.times, one.friends, one.followers, one.follows, one.edges
    layouts = [(a.dtype, a.shape, a.flags.writeable) for a in arrays if isinstance(a, np.ndarray)]
    return seen_digest(one), one.has_times, layouts


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("edited", [1, 6])
def test_cascades_come_back_as_they_were(edit, edited):
    cascades = harness.simulate(9).cascades[:6]
    cascades = (*map(EDITS[edit], cascades[:edited]), *cascades[edited:])
    found = pickle.loads(pickle.dumps(Bundle(cascades)))
    assert type(found) is tuple
    assert [*map(described, found)] == [*map(described, cascades)]


def test_a_dataset_without_a_test_part_comes_back():
    data = harness.simulate(30)
    data = data.subset(data.ids)
    found = pickle.loads(pickle.dumps(data))
    assert (found.digest, found.test_cascades) == (data.digest, ())
