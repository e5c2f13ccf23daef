"""Stored arrays come back as NumPy's own reader gives them."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_array_equal

from idspace.io.packing import pack, unpack

DTYPES = st.sampled_from(["?", "u1", "<i8", ">i2", "<f4", ">f8", "<U7"]).map(np.dtype)
ARRAYS = hnp.arrays(DTYPES, hnp.array_shapes(min_dims=0, max_dims=4, min_side=0))


@given(ARRAYS, st.booleans())
def test_arrays_of_every_shape_type_and_order_come_back(array, compress):
    data = pack({"plain": array, "block0.transposed": array.T}, compress)
    expected, found = np.load(io.BytesIO(data)), unpack(data)
    assert list(found) == list(expected)
    for name in expected:
        assert_array_equal(found[name], expected[name], strict=True)


def test_pickled_objects_are_refused():
    np.savez(file := io.BytesIO(), objects=np.array([{}, []], object))
    with pytest.raises(ValueError, match=r"(?i)object"):
        unpack(file.getvalue())
