"""The curve that is fitted to the highest impostor scores."""

import numpy as np
import pytest

from idspace.recognition.thresholds import measure_tail


def test_a_few_chance_scores_among_millions_do_not_tilt_the_curve():
    scores = np.random.default_rng(0).standard_normal(10_000_000, np.float32)
    scores[:4] = 7
    location, spread = measure_tail(scores, lambda each: each, gallery_size=100_000)
    one_in_ten_million = 5.2  # standard deviations
    assert location + one_in_ten_million * spread == pytest.approx(one_in_ten_million, abs=0.3)
