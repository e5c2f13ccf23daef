"""What holds for every estimator."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from helpers import distances
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, load_wine, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from idspace.subspace import (
    KDDA,
    KLDA,
    KLPP,
    KMFA,
    KPCA,
    KSDA,
    MAKSDA,
    MKFD,
    MMC,
    PCALDA,
    SDA,
    ManifoldAdaptiveKernel,
)
from idspace.subspace.projection import Projection

LINEAR = [MMC(), PCALDA(), SDA(), SDA(criterion="discrepancy")]
KERNEL = [KPCA(), KLDA(), KLPP(), KMFA(), KSDA(), MAKSDA(), KDDA()]
MAIN = [KLDA(), KSDA(), KMFA(), MAKSDA(), MKFD(), MMC()]
every = pytest.mark.parametrize("estimator", [*LINEAR, *KERNEL, MKFD()], ids=str)


def blobs(each=8, features=6, classes=3, seed=0):
    random = np.random.default_rng(seed)
    y = np.repeat(np.arange(classes), each)
    return random.normal(size=(len(y), features)) + 4 * random.normal(size=(classes, features))[y], y


def accuracy(estimator, X, y):
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return cross_val_score(
        make_pipeline(estimator, KNeighborsClassifier(1)), X, y, cv=folds, error_score="raise"
    ).mean()


@parametrize_with_checks([*LINEAR, *KERNEL, MKFD(), KLDA(kernel="precomputed"), ManifoldAdaptiveKernel()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


HARD = {
    "more features than samples": lambda X, y: blobs(features=200),
    "one sample in a class": lambda X, y: (X[7:], y[7:]),
    "one sample in each class": lambda X, y: (X[::8], y[::8]),
    "two classes, -1 and 1": lambda X, y: (X[:16], 2 * y[:16] - 1),
    "duplicate rows": lambda X, y: (np.vstack([X, X]), np.tile(y, 2)),
    "constant features": lambda X, y: (np.hstack([X, np.full((24, 2), 0.1)]), y),
    "string labels": lambda X, y: (X, np.array(["b", "NA", "-1"])[y]),
    "float32": lambda X, y: (X.astype(np.float32), y),
    "tiny": lambda X, y: (X * 1e-6, y),
    "huge": lambda X, y: (X * 1e6, y),
    "far from the origin": lambda X, y: (X + 1e7, y),
    "a disconnected graph": lambda X, y: (X + 100 * np.eye(6)[y], y),
}


@every
@pytest.mark.parametrize("case", HARD)
def test_hard_data_gives_templates_that_keep_classes_apart(estimator, case):
    X, y = HARD[case](*blobs())
    fitted = clone(estimator).fit(X, y)
    templates = fitted.transform(X)
    near = fitted.transform(X + 0.01 * X.std(axis=0))
    assert KNeighborsClassifier(1).fit(templates, y).score(near, y) == 1
    assert_allclose(fitted.transform(X[2:3]), templates[2:3], atol=1e-6 * np.abs(templates).max())


@pytest.mark.parametrize("estimator", KERNEL, ids=str)
@pytest.mark.parametrize(
    "kernel", [{"kernel": "sigmoid", "width": 0.2}, {"kernel": "polynomial", "degree": 0.5, "gamma": 1}]
)
def test_an_indefinite_kernel_gives_finite_templates(estimator, kernel):
    X, y = blobs()
    assert np.isfinite(clone(estimator).set_params(**kernel).fit_transform(X, y)).all()


@every
@settings(max_examples=4)
@given(seed=st.integers(0, 99))
def test_row_order_and_label_names_do_not_matter(estimator, seed):
    X, y = blobs(seed=seed)
    order = np.random.default_rng(seed).permutation(len(y))
    other = clone(estimator).fit(X[order], np.array(["z", "a", "m"])[y[order]])
    expected = distances(clone(estimator).fit_transform(X, y))
    assert_allclose(distances(other.transform(X)), expected, atol=1e-4 * expected.max())


@pytest.mark.parametrize(
    ("kernel", "linear"),
    [(KLDA(), MMC()), (KSDA(), SDA()), (MAKSDA(deformation=0), SDA(criterion="discrepancy"))],
    ids=str,
)
@settings(max_examples=6)
@given(seed=st.integers(0, 99), features=st.sampled_from([5, 40]))
def test_a_linear_kernel_gives_the_linear_method(kernel, linear, seed, features):
    X, y = blobs(features=features, seed=seed)
    fixed = {"ridge": 1e-3, "scaling": "none"}
    first, second = (
        distances(e.set_params(**fixed).fit(X, y).transform(X + 1))
        for e in (clone(kernel).set_params(kernel="linear"), clone(linear))
    )
    assert_allclose(first / first.max(), second / second.max(), atol=1e-6)


@pytest.mark.parametrize("estimator", KERNEL, ids=str)
def test_named_callable_and_precomputed_kernels_agree(estimator):
    (X, y), new = blobs(), blobs(seed=1)[0]

    def kernel(a, b):
        return rbf_kernel(a, b, gamma=0.01)

    expected = distances(clone(estimator).set_params(gamma=0.01).fit(X, y).transform(new))
    called = clone(estimator).set_params(kernel=kernel).fit(X, y).transform(new)
    given_ = clone(estimator).set_params(kernel="precomputed").fit(kernel(X, X), y).transform(kernel(new, X))
    assert_allclose([distances(called), distances(given_)], [expected] * 2, rtol=1e-4)


@every
def test_a_fitted_estimator_comes_down_to_plain_arrays(estimator):
    X, y = blobs()
    fitted = clone(estimator).fit(X, y)
    arrays = fitted.projection_.to_arrays()
    assert all(array.dtype != object for array in arrays.values())
    assert_allclose(Projection.from_arrays(arrays)(X), fitted.transform(X))


@every
def test_grid_search_with_routed_groups_and_pandas_output(estimator):
    X, y = blobs()
    with sklearn.config_context(enable_metadata_routing=True):
        steps = make_pipeline(
            clone(estimator).set_fit_request(groups=True), KNeighborsClassifier(1)
        ).set_output(transform="pandas")
        name = steps.steps[0][0]
        search = GridSearchCV(steps, {f"{name}__n_components": [1, 2]}, cv=GroupKFold(2)).fit(
            pd.DataFrame(X), y, groups=np.arange(24) // 2
        )
    assert search.best_score_ > 0.8
    assert search.best_estimator_[0].transform(pd.DataFrame(X)).columns[0] == f"{name}0"


@pytest.mark.parametrize("estimator", MAIN, ids=str)
@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits])
def test_defaults_keep_up_with_lda_on_ordinary_tables(estimator, load):
    X, y = (part[:600] for part in load(return_X_y=True))
    assert accuracy(estimator, X, y) >= accuracy(LinearDiscriminantAnalysis(), X, y) - 0.03


@pytest.mark.parametrize("estimator", [*MAIN[:-1], KLDA(n_landmarks=40)], ids=str)
def test_kernel_defaults_separate_circles(estimator):
    assert accuracy(estimator, *make_circles(200, noise=0.05, factor=0.5, random_state=0)) > 0.98


@pytest.mark.parametrize(
    ("estimator", "change", "cause"),
    [
        (KLDA(), lambda X, y: (X, 0 * y), "1 class"),
        (MMC(), lambda X, y: (0 * X, y), "all samples are the same"),
        (KLDA(kernel="cubic"), lambda X, y: (X, y), "kernel must be one of"),
        (MAKSDA(k1=0), lambda X, y: (X, y), "k1 must be a whole number"),
        (MMC(threshold=99), lambda X, y: (X, y), "no direction"),
        (MKFD(weights=[1]), lambda X, y: (X, y), "weights must be"),
        (KLDA(n_landmarks=None), lambda X, y: (np.tile(X, (50_000, 1)), np.tile(y, 50_000)), "GiB of memory"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_cause(estimator, change, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(*change(*blobs()))


@pytest.mark.parametrize("estimator", [*LINEAR, *KERNEL, MKFD(), ManifoldAdaptiveKernel()], ids=str)
def test_routed_groups_may_be_meant_for_the_splitter_alone(estimator):
    X, y = blobs()
    steps = make_pipeline(estimator, KNeighborsClassifier(1))
    groups = np.arange(len(y)) % 4
    expected = cross_val_score(steps, X, y, cv=list(GroupKFold(2).split(X, y, groups)))
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_val_score(steps, X, y, cv=GroupKFold(2), params={"groups": groups}, error_score="raise")
    assert_allclose(found, expected)


@pytest.mark.parametrize("estimator", LINEAR, ids=str)
def test_partial_fit_takes_the_classes_that_may_come(estimator):
    X, y = blobs()
    model = clone(estimator).partial_fit(X[:16], y[:16], classes=[0, 1, 2, 3])
    with pytest.raises(ValueError, match=r"not in classes: \[2\]"):
        model.partial_fit(X[16:], y[16:], classes=[0, 1])
    model.partial_fit(X[16:], y[16:])
    assert model.classes_.tolist() == [0, 1, 2]
    assert_allclose(model.transform(X), clone(estimator).fit_transform(X, y), atol=1e-6)
