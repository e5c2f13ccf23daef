"""Quick ways give what the plain ones give."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

from idspace.arrays import powers
from idspace.demo.walkers import simulate
from idspace.io.recordings import Recording
from idspace.kinds import ReadOptions, get_kind
from idspace.kinds.motion.axes import LEFT
from idspace.kinds.motion.marker_sets import joint_products, on_joints
from idspace.kinds.motion.normalisation import centred, in_phase
from idspace.work import threaded_map


@given(hnp.arrays(np.float32, 40, elements=st.floats(0, 1e4, width=32)), st.sampled_from([0.5, 0.6, 1.5]))
def test_powers_are_those_of_the_operator(values, exponent):
    assert_allclose(powers(values, exponent), values**exponent, rtol=1e-5, atol=1e-30, strict=True)


@pytest.mark.parametrize("handedness", [1, -1])
def test_cycles_on_their_own_joints_are_centred_and_in_phase(handedness):
    (observation,) = get_kind("motion").observe(Recording(simulate(0, 0).motion()), ReadOptions())
    walk = observation.samples
    mirrored = walk.cycles.copy()
    mirrored[..., LEFT] *= handedness
    stored = replace(walk, cycles=in_phase(centred(mirrored)))
    found = on_joints(stored, walk.joints, joint_products([walk], walk.joints))
    assert_allclose(found, in_phase(centred(walk.cycles)), atol=1e-5)


def test_threads_keep_the_order_and_only_the_caller_draws_the_items():
    """The items may come from an SQLite connection, which belongs to one thread."""
    drawn_by = set()

    def items():
        for item in range(100):
            drawn_by.add(threading.current_thread())
            yield item

    with threadpool_limits(2):
        assert threaded_map(lambda item: item**2, items()) == [item**2 for item in range(100)]
    assert drawn_by == {threading.current_thread()}


def test_threads_keep_to_the_limit_that_is_set_for_blas():
    def worker(_):
        time.sleep(0.01)
        return threading.current_thread()

    with threadpool_limits(1):
        assert len(set(threaded_map(worker, range(8)))) == 1


def test_an_error_on_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threaded_map(lambda item: 1 / item, [2, 1, 0, 3])
