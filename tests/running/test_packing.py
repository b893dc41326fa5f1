"""Packed items come back as a pickle would give them, and no job can change another's."""

import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy.sparse import csr_array

from harness.running.packing import pack, unpack
from harness.running.sharing import share

VIEWS = [lambda a: a, lambda a: a.T, lambda a: a[::2] if a.ndim else a]
# Pickle keeps another byte order for some arrays and not for others.
DTYPES = arrays.scalar_dtypes().map(lambda dtype: dtype.newbyteorder("="))
ANY_ARRAY = arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0))


def as_a_job_gets_it(bulk):
    return unpack(pickle.loads(pickle.dumps(bulk)))


@given(st.lists(st.tuples(ANY_ARRAY, st.sampled_from(VIEWS)), max_size=4))
def test_arrays_keep_their_values_type_and_order(drawn):
    items = [view(array) for array, view in drawn]
    for found, item in zip(as_a_job_gets_it(share(pack(items))), items, strict=True):
        np.testing.assert_array_equal(found, item)
        # A pickle keeps the byte order of some arrays only.
        assert found.dtype.newbyteorder("=") == item.dtype.newbyteorder("=")
        assert found.shape == item.shape
        assert found.flags.aligned and found.flags.writeable
        assert found.flags.f_contiguous or not item.flags.f_contiguous


def test_other_objects_keep_their_arrays_and_what_they_share():
    common, frame = np.arange(5), pd.DataFrame({"a": [1.5, 2], "b": ["x", "y"]})
    common.setflags(write=False)
    masked = np.ma.array([1, 2], mask=[True, False])
    first, second = unpack(pack([(common, csr_array(np.eye(3))), (common, frame, masked)]))
    assert first[0] is second[0] and not first[0].flags.writeable
    assert np.array_equal(first[1].toarray(), np.eye(3))
    assert second[1].equals(frame) and second[2].tolist() == [None, 2]


@pytest.mark.parametrize("travel", [share, bytes])
def test_what_one_job_writes_reaches_no_other(travel):
    bulk = travel(pack([SimpleNamespace(values=np.zeros(3))]))
    (earlier,), (writer,) = as_a_job_gets_it(bulk), as_a_job_gets_it(bulk)
    writer.values += 1
    (later,) = as_a_job_gets_it(bulk)
    assert [each.values.sum() for each in (earlier, writer, later)] == [0, 3, 0]


@pytest.mark.parametrize("view", VIEWS)
def test_large_arrays_come_back_beside_small_ones(view):
    items = [np.ones(3, bool), view(np.arange(60_000.0).reshape(-1, 3)), np.arange(5)]
    for found, item in zip(unpack(pack(items)), items, strict=True):
        assert np.array_equal(found, item)
        assert found.flags.aligned
