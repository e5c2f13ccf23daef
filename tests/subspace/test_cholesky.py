"""The blocked Cholesky solver, against NumPy's general one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from idspace.subspace import cholesky
from idspace.subspace.cholesky import PANEL, solve_positive


def system(size, rank, seed=0):
    random = np.random.default_rng(seed)
    rows = random.standard_normal((size, rank))
    return rows @ rows.T, rank * random.uniform(0.1, 1, size), random.standard_normal((size, 3))


@given(st.integers(1, 3 * PANEL), st.integers(1, 300), st.sampled_from([np.float32, np.float64]))
def test_it_solves_systems_of_any_size_in_their_own_precision(size, rank, dtype):
    matrix, diagonal, targets = system(size, rank)
    expected = np.linalg.solve(matrix + np.diag(diagonal), targets)
    found = solve_positive(matrix.astype(dtype), diagonal, targets)
    assert found.dtype == dtype
    assert_allclose(found, expected, atol=1e4 * np.finfo(dtype).eps * np.abs(expected).max())


@pytest.mark.parametrize("scale", [1, 1e-60, 1e60])
def test_a_refined_solution_is_far_more_accurate_than_float32(scale, monkeypatch):
    monkeypatch.setattr(cholesky, "FEWEST_ROWS", 1)
    matrix, diagonal, targets = system(400, 50)
    expected = np.linalg.solve(matrix + np.diag(diagonal / 10), targets) / scale
    found = solve_positive(matrix * scale, diagonal / 10 * scale, targets)
    assert_allclose(found, expected, atol=1e-7 * np.abs(expected).max(), rtol=0)


def test_an_indefinite_matrix_is_refused():
    matrix, diagonal, targets = system(2 * PANEL, 5)
    matrix[-1, -1] = -100
    with pytest.raises(np.linalg.LinAlgError):
        solve_positive(matrix, diagonal, targets)
