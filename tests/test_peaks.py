"""Peak picking, against SciPy's and against parabolas whose vertex is known."""

import numpy as np
import pytest
from scipy import signal

from idspace.peaks import local_maxima, parabolic_offset


@pytest.mark.parametrize("seed", range(20))
def test_peaks_are_those_of_scipy_along_any_axis(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=random.integers(1, 12, size=3))
    for axis in (0, 1, 2, -1):
        np.testing.assert_array_equal(local_maxima(values, axis).nonzero(), signal.argrelmax(values, axis))


@pytest.mark.parametrize("seed", range(20))
def test_a_flat_peak_is_marked_at_its_right_edge(seed):
    values = np.random.default_rng(seed).integers(0, 4, size=200)
    right_edges = signal.find_peaks(values, plateau_size=1)[1]["right_edges"]
    marked = np.flatnonzero(local_maxima(values))
    assert set(right_edges) <= set(marked)
    # Unlike SciPy, we also mark the end of a flat stretch on the way down.
    for index in set(marked) - set(right_edges):
        assert values[index - 1] == values[index] > values[index + 1]


def test_the_ends_and_the_neighbours_of_nan_are_not_peaks():
    assert not local_maxima([5, 0, 1, np.nan, 1, 0, 5]).any()
    assert local_maxima([]).shape == (0,)


def test_the_offset_is_the_vertex_of_a_parabola_that_opens_either_way():
    random = np.random.default_rng(0)
    vertices, heights = random.uniform(-0.5, 0.5, (2, 100))
    curvatures = random.choice([-1, 1], 100) * random.uniform(0.1, 10, 100)
    samples = [heights + curvatures * (position - vertices) ** 2 for position in (-1, 0, 1)]
    np.testing.assert_allclose(parabolic_offset(*samples), vertices, atol=1e-12)


@pytest.mark.filterwarnings("error")
def test_a_straight_line_has_no_vertex():
    assert not np.isfinite(parabolic_offset([1, 1], [1, 2], [1, 3])).any()
