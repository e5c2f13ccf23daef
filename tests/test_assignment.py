import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linear_sum_assignment

from idspace.vision.assignment import NO_MATCH, best_pairs


@given(
    arrays(
        float, array_shapes(min_dims=2, max_dims=2, max_side=4), elements=st.floats(0, 3) | st.just(NO_MATCH)
    )
)
def test_the_shortcuts_pair_as_cheaply_as_the_full_assignment(costs):
    pairs, wanted = best_pairs(costs.tolist()), costs[linear_sum_assignment(costs)]
    assert len(set(pairs.values())) == len(pairs) == np.count_nonzero(wanted < NO_MATCH)
    assert sum(costs[pair] for pair in pairs.items()) == pytest.approx(
        wanted[wanted < NO_MATCH].sum(), abs=1e-6
    )
