"""Pickled stacks of masks are read, and nothing else in a pickle is loaded or run."""

import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from helpers import filmed_from
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal

import idspace
from idspace import InputError
from idspace.io.pickles import read_pickled_array

NUMBERS = arrays(
    st.sampled_from(["u1", "?", "<i2", ">i4", "<f4", ">f8"]), array_shapes(min_dims=3, max_dims=3)
)


def read(folder, data):
    (folder / "a.pkl").write_bytes(data)
    return read_pickled_array(folder / "a.pkl")


@given(array=NUMBERS, axes=st.permutations(range(3)), protocol=st.integers(0, 5))
def test_every_protocol_type_and_memory_order(tmp_path, array, axes, protocol):
    array = array.transpose(axes)
    assert_array_equal(read(tmp_path, pickle.dumps(array, protocol)), array)


def test_the_names_of_numpy_1(tmp_path):
    data = pickle.dumps(np.eye(3), 2)
    assert b"numpy._core" in data
    assert_array_equal(read(tmp_path, data.replace(b"numpy._core", b"numpy.core")), np.eye(3))


def test_an_opengait_tree_gives_what_npy_files_give(tmp_path):
    masks = 255 * filmed_from(0, 0)
    (folder := tmp_path / "001" / "nm-01" / "090").mkdir(parents=True)
    (folder / "090.pkl").write_bytes(pickle.dumps(masks))
    (from_file,), (from_memory,) = idspace.inspect(tmp_path), idspace.inspect(masks)
    assert from_file["samples"] == from_memory["samples"] > 0


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_but_an_array_of_numbers_is_admitted(tmp_path):
    marker = tmp_path / "ran"
    for other in (Touch(marker), np.array([Touch(marker)]), np.array(["a"]), [np.eye(2)], {}, [[]] * 5_000):
        with pytest.raises(InputError, match="only a NumPy array of numbers"):
            read(tmp_path, pickle.dumps(other))
    assert not marker.exists()


@given(place=st.integers(0, 170), byte=st.integers(0, 255), cut=st.booleans())
def test_damage_gives_an_array_or_a_clear_error_in_little_memory(tmp_path, place, byte, cut):
    data = bytearray(pickle.dumps(np.ones((3, 4, 5), np.uint8)))
    data[place] = byte
    tracemalloc.start()
    try:
        assert read(tmp_path, data[:place] if cut else data).size == 60
    except InputError as error:
        assert "pickle" in error.cause or "empty" in error.cause
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 2**22
