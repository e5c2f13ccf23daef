"""Many classes, and float32."""

import tracemalloc

import numpy as np
import pytest
from helpers import distances
from numpy.testing import assert_allclose
from sklearn.base import clone

from idspace.subspace import KDDA, KLDA, KLPP, KMFA, KPCA, KSDA, MAKSDA, MKFD, MMC, PCALDA, SDA
from idspace.subspace.kernels import BAND, Kernel, gram_matrix, kernel_sum

LINEAR = [MMC(), PCALDA(), SDA(), SDA(criterion="discrepancy")]
KERNEL = [
    KLDA(),
    KMFA(),
    KSDA(),
    MAKSDA(),
    KDDA(),
    MKFD(weights="equal"),
    MKFD(weights="equal", solver="direct"),
]


def people(n_classes, each, n_features, rank=None):
    random = np.random.default_rng(0)
    y = np.repeat(np.arange(n_classes), each)
    size = rank or n_features
    X = random.normal(size=(n_classes, size))[y] + 0.3 * random.normal(size=(len(y), size))
    return (X @ random.normal(size=(rank, n_features)) if rank else X), y


@pytest.mark.parametrize("estimator", LINEAR + KERNEL, ids=str)
@pytest.mark.slow
def test_many_classes_need_no_matrix_of_classes_squared(estimator):
    X, y = people(20_000, 2, 32)
    model = clone(estimator).set_params(ridge=1e-3, scaling="none")
    if "n_landmarks" in model.get_params():
        model.set_params(n_landmarks=50, width=4)
    tracemalloc.start()
    try:
        model.fit(X, y)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 8 * 20_000**2 / 4

    templates = model.transform(X[:400])
    same_class = np.linalg.norm(templates[::2] - templates[1::2], axis=1)
    assert same_class.mean() < 0.5 * distances(templates[::2]).mean()


@pytest.mark.parametrize("estimator", [*LINEAR, *KERNEL, KPCA(5), KLPP(5)], ids=str)
@pytest.mark.parametrize(("n_features", "rank"), [(80, None), (400, None), (400, 6)])
def test_float32_is_worked_in_float32_and_gives_the_same_templates(estimator, n_features, rank):
    X, y = people(10, 15, n_features, rank)
    X = (X + 100).astype(np.float32)
    model = clone(estimator).set_params(scaling="none")
    if "ridge" in model.get_params():
        model.set_params(ridge=1e-3)
    # Rounding can swap two neighbours that all but tie, which changes an edge of a graph.
    tolerance = 1e-2 if "n_neighbors" in model.get_params() else 2e-3
    expected = distances(model.fit(X.astype(float), y).transform(X + 0.1))
    assert_allclose(distances(model.fit(X, y).transform(X + 0.1)), expected, atol=tolerance * expected.max())
    projection = model.projection_
    assert (projection.basis if projection.kernels else projection.weights).dtype == np.float32


@pytest.mark.parametrize("estimator", [MMC(), KLDA(kernel="linear")], ids=str)
@pytest.mark.parametrize(("ridge", "scale"), [(0, 1), (1e-9, 1), (1e-3, 1e25), (1e-3, 1e-25)])
def test_float32_is_worked_in_float64_where_it_would_be_inaccurate(estimator, ridge, scale):
    X, y = people(5, 10, 100)
    X = (X * scale).astype(np.float32)
    model = clone(estimator).set_params(ridge=ridge, scaling="none")
    expected = model.fit_transform(X.astype(float), y)
    assert_allclose(model.fit_transform(X, y), expected, atol=1e-8)


@pytest.mark.parametrize("estimator", [MMC(), KLDA()], ids=str)
@pytest.mark.parametrize("n_features", [80, 400])
def test_a_ridge_that_is_chosen_does_not_rule_out_float32(estimator, n_features):
    X, y = people(10, 15, n_features)
    X = (X + np.random.default_rng(1).normal(0, 2, X.shape)).astype(np.float32)
    expected = distances(clone(estimator).fit(X.astype(float), y).transform(X))
    model = clone(estimator).fit(X, y)
    assert model.projection_.scaling.centre.dtype == np.float32
    assert_allclose(distances(model.transform(X)), expected, atol=2e-3 * expected.max())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("count", [BAND, BAND + 1, 2 * BAND])
def test_a_gram_matrix_made_in_bands_is_the_whole_one(count, dtype):
    X = people(count, 1, 6)[0].astype(dtype)
    kernels = [Kernel("gaussian", 0.1), Kernel("polynomial", 0.1, columns=[0, 2], weight=0.5)]
    assert_allclose(gram_matrix(kernels, X), kernel_sum(kernels, X, X), rtol=1e-4, atol=1e-6)
