"""Scatter matrices that are gathered a few classes at a time give what one fit gives."""

import tracemalloc

import numpy as np
import pytest
from helpers import distances
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone

from idspace.subspace import MMC, PCALDA, SDA
from idspace.subspace.scatters import Scatters


def classes_of(sizes, features, seed=0):
    random = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    return 3 + random.normal(size=(len(sizes), features))[y] + random.normal(size=(len(y), features)), y


@given(
    sizes=st.lists(st.integers(2, 9), min_size=3, max_size=12),
    features=st.sampled_from([4, 30]),
    batches=st.integers(1, 3),
    balanced=st.booleans(),
    estimator=st.sampled_from([MMC, PCALDA]),
    scaling=st.sampled_from(["none", "features"]),
)
def test_they_give_the_same_distances_as_fit(sizes, features, batches, balanced, estimator, scaling):
    X, y = classes_of(sizes, features)
    if scaling == "features" and features > len(X):
        X = X[:, :4]  # the Gram form standardises over samples, whatever `balanced` says
    whole = estimator(
        ridge=0.01, scaling=scaling, output="mahalanobis", whiten_between=0.2, balanced=balanced
    )
    scatters = Scatters(balanced)
    for batch in range(batches):
        scatters.add(X[y % batches == batch], y[y % batches == batch] // batches)
    streamed = clone(whole).fit_scatters(scatters)
    assert_allclose(distances(streamed.transform(X)), distances(whole.fit(X, y).transform(X)), rtol=1e-6)


def test_memory_does_not_grow_with_the_classes():
    def peak(batches):
        tracemalloc.start()
        scatters = Scatters()
        for seed in range(batches):
            scatters.add(*classes_of([2] * 100, 64, seed))
        MMC(ridge=0.01, scaling="none").fit_scatters(scatters)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100) < 1.2 * peak(10)


@pytest.mark.parametrize("estimator", [MMC(), MMC(ridge=0.1), SDA(ridge=0.1, scaling="none")])
def test_what_needs_samples_is_refused(estimator):
    scatters = Scatters()
    scatters.add(*classes_of([5, 5, 5], 4))
    with pytest.raises(ValueError, match="needs the samples"):
        estimator.fit_scatters(scatters)
