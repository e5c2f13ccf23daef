"""`balanced` and `whiten_between`, against the scatters written out."""

import numpy as np
import pytest
from helpers import distances
from numpy.testing import assert_allclose
from scipy import linalg
from sklearn.base import clone

from idspace.subspace import KDDA, KLDA, KMFA, KSDA, MAKSDA, MKFD, MMC, PCALDA, SDA

SIZES = [4, 30, 9, 15, 6]
SUPERVISED = [
    MMC(),
    PCALDA(),
    SDA(),
    SDA(criterion="discrepancy"),
    KLDA(),
    KMFA(),
    KSDA(),
    MAKSDA(),
    KDDA(),
    MKFD(),
]


def classes_of(sizes, n_features):
    random = np.random.default_rng(0)
    y = np.repeat(np.arange(len(sizes)), sizes)
    centres = random.normal(size=(len(sizes), n_features))
    return 3 + centres[y] + random.normal(size=(len(y), n_features)), y


def scatters(X, y, balanced):
    """S_w and S_b."""
    members = [X[y == label] for label in np.unique(y)]
    priors = np.ones(len(members)) if balanced else np.bincount(y)
    within = np.average([np.cov(rows.T, bias=True) for rows in members], axis=0, weights=priors)
    means = np.array([rows.mean(axis=0) for rows in members])
    return within, np.cov(means.T, bias=True, aweights=priors)


def assert_same_distances(found, expected, tolerance=1e-6):
    assert_allclose(distances(found), distances(expected), atol=tolerance * distances(expected).max())


@pytest.mark.parametrize(
    "estimator", [MMC(), SDA(beta=0), KLDA(kernel="linear"), KSDA(kernel="linear", beta=0)], ids=str
)
@pytest.mark.parametrize("n_features", [8, 64, 150])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-8), (np.float32, 1e-3)])
def test_balanced_fits_solve_the_sums_over_classes(estimator, n_features, dtype, tolerance):
    X, y = classes_of(SIZES, n_features)
    within, between = scatters(X, y, balanced=True)
    ridge = 0.05 / len(SIZES) * np.trace(within + between) * np.eye(n_features)
    directions = linalg.eigh(between, within + 0.1 * between + ridge)[1][:, -3:]

    fitted = clone(estimator).set_params(
        n_components=3, ridge=0.05, balanced=True, whiten_between=0.1, scaling="none", output="mahalanobis"
    )
    fitted.fit(X.astype(dtype), y)
    new = np.random.default_rng(1).normal(3, 1, (20, n_features))
    assert_same_distances(fitted.transform(new.astype(dtype)), new @ directions, tolerance)
    assert fitted.ridge_ == 0.05


@pytest.mark.parametrize(
    "estimator",
    [
        MMC(),
        PCALDA(),
        KLDA(gamma=0.05),
        KDDA(gamma=0.05),
        KLDA(kernel="linear", n_landmarks=30),
        MKFD(**MKFD.PRINTED | {"width": 1, "gamma": 0.05, "max_iter": 2}),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:Newton")
def test_repeating_a_class_changes_only_a_fit_that_is_not_balanced(estimator):
    X, y = classes_of(SIZES, 8)
    repeated = np.concatenate([np.arange(len(y)), np.tile(np.flatnonzero(y == 0), 10)])

    def change(balanced):
        model = clone(estimator).set_params(ridge=0.01, scaling="none", balanced=balanced)
        before = distances(model.fit(X, y).transform(X))
        after = distances(model.fit(X[repeated], y[repeated]).transform(X))
        return np.abs(after - before).max() / before.max()

    assert change(balanced=True) < 1e-5
    assert change(balanced=False) > 1e-2


@pytest.mark.parametrize("estimator", SUPERVISED, ids=str)
def test_with_classes_of_one_size_balancing_only_changes_the_unit_of_the_ridge(estimator):
    X, y = classes_of([10] * 4, 8)
    by_sample = clone(estimator).fit(X, y)
    by_class = clone(estimator).set_params(balanced=True).fit(X, y)
    assert by_class.ridge_ == pytest.approx(4 * by_sample.ridge_)
    assert_same_distances(by_class.transform(X), by_sample.transform(X))


@pytest.mark.parametrize("estimator", SUPERVISED, ids=str)
@pytest.mark.parametrize("balanced", [False, True])
def test_the_output_whitens_the_scatter_that_whiten_between_names(estimator, balanced):
    X, y = classes_of(SIZES, 8)
    model = clone(estimator).set_params(ridge=0, output="mahalanobis", balanced=balanced)
    if "beta" in model.get_params():
        model.set_params(beta=0)
    usual = model.fit_transform(X, y)
    templates = model.set_params(whiten_between=0.2).fit_transform(X, y)
    within, between = scatters(templates, y, balanced)
    assert_allclose(within + 0.2 * between, np.eye(len(within)), atol=1e-4)
    assert linalg.subspace_angles(usual, templates).max() < 1e-4


@pytest.mark.parametrize("estimator", [MMC(), PCALDA()], ids=str)
def test_weighted_output_shrinks_the_whitened_components_by_their_between_class_share(estimator):
    X, y = classes_of([10] * 4, 8)
    model = clone(estimator).set_params(ridge=0, whiten_between=0.2)
    within, between = scatters(model.fit_transform(X, y), y, balanced=False)
    shares = between.diagonal() / (within + between).diagonal()
    whitened = (within + 0.2 * between).diagonal()
    assert_allclose(whitened / whitened[0], shares / shares[0])


@pytest.mark.parametrize(
    ("split", "tolerance"), [("by class", 1e-8), ("in proportion", 1e-8), ("at random", 0.05)]
)
def test_balanced_batches_give_what_one_fit_gives(split, tolerance):
    X, y = classes_of([30, 300, 90, 150], 8)
    batches = {
        "by class": y,
        "in proportion": np.arange(len(y)) % 3,
        "at random": np.random.default_rng(0).integers(3, size=len(y)),
    }[split]
    model = MMC(ridge=0.05, scaling="none", balanced=True)
    for batch in np.unique(batches):
        model.partial_fit(X[batches == batch], y[batches == batch])
    assert_same_distances(model.transform(X), clone(model).fit_transform(X, y), tolerance)
