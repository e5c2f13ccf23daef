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
from sklearn.preprocessing import FunctionTransformer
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
SUPERVISED = [estimator for estimator in [*LINEAR, *KERNEL, MKFD()] if estimator.supervised]
SEPARATED = 0.95  # the accuracy at which classes count as kept apart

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


def noisy_classes(features=6):
    """Three classes of 24 that differ in two features, under larger noise along one other direction.

    The nearest neighbour by the raw features is often of another class, so only a learned map does well.
    """
    random = np.random.default_rng(0)
    y = np.repeat(np.arange(3), 24)
    X = 0.05 * random.normal(size=(len(y), features))
    X[:, :2] += np.array([[0, 0], [1, 0], [0, 1]])[y]
    # KDDA looks only along the differences of the class means, so the noise must not move those.
    # Rows i and i + 2 get opposite noise, which cancels among the even rows and among the odd ones.
    noise = 30 * random.normal(size=(len(y) // 4, 2))
    X[:, 2:] += np.hstack([noise, -noise]).reshape(-1, 1) / np.sqrt(features - 2)
    return X, y


HARD = {
    "more features than samples": lambda X, y: noisy_classes(features=200),
    "one sample in a class": lambda X, y: (X[22:], y[22:]),
    "two classes, -1 and 1": lambda X, y: (X[:48], 2 * y[:48] - 1),
    "duplicate rows": lambda X, y: (np.vstack([X, X]), np.tile(y, 2)),
    "constant features": lambda X, y: (np.hstack([X, np.full((len(X), 2), 0.1)]), y),
    "string labels": lambda X, y: (X, np.array(["b", "NA", "-1"])[y]),
    "float32": lambda X, y: (X.astype(np.float32), y),
    "tiny": lambda X, y: (X * 1e-6, y),
    "huge": lambda X, y: (X * 1e6, y),
    "far from the origin": lambda X, y: (X + 1e7, y),
}


def held_out_accuracy(transformer, X, y, fitted_on=None):
    """Train on the even rows and score the odd ones. The transformer may be given other labels."""
    fitted = clone(transformer).fit(X[::2], (y if fitted_on is None else fitted_on)[::2])
    classifier = KNeighborsClassifier(1).fit(fitted.transform(X[::2]), y[::2])
    return classifier.score(fitted.transform(X[1::2]), y[1::2])


@pytest.mark.parametrize("estimator", SUPERVISED, ids=str)
@pytest.mark.parametrize("case", HARD)
def test_hard_data_gives_templates_that_keep_classes_apart(estimator, case):
    X, y = HARD[case](*noisy_classes())
    if isinstance(estimator, KDDA):
        # In a Gaussian kernel's space, the noise does move the class means.
        estimator = KDDA(kernel="linear")
    assert held_out_accuracy(estimator, X, y) >= SEPARATED


@pytest.mark.parametrize("case", HARD)
def test_the_separation_check_fails_without_a_transform_or_with_shuffled_labels(case):
    X, y = HARD[case](*noisy_classes())
    shuffled = np.random.default_rng(0).permutation(y)
    assert held_out_accuracy(FunctionTransformer(), X, y) < SEPARATED
    assert held_out_accuracy(KLDA(), X, y, fitted_on=shuffled) < SEPARATED


@pytest.mark.parametrize("estimator", [KPCA(2), KLPP(2)], ids=str)
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda X: np.hstack([X, np.full((len(X), 200), 0.1)]), id="many constant features"),
        pytest.param(lambda X: X.astype(np.float32), id="float32"),
        pytest.param(lambda X: X * 1e-6, id="tiny"),
        pytest.param(lambda X: X * 1e6, id="huge"),
        pytest.param(lambda X: X + 1e7, id="far from the origin"),
    ],
)
def test_unsupervised_templates_do_not_depend_on_the_form_of_the_data(estimator, change):
    X, _ = noisy_classes()
    expected = distances(clone(estimator).fit_transform(X))
    assert_allclose(
        distances(clone(estimator).fit_transform(change(X))), expected, atol=1e-4 * expected.max()
    )


@every
@pytest.mark.parametrize("case", ["one sample in each class", "a disconnected graph", "duplicate rows"])
def test_degenerate_training_data_still_tells_new_samples_apart(estimator, case):
    X, y = blobs()
    if case == "a disconnected graph":
        X = X + 100 * np.eye(6)[y]
    known = {
        "one sample in each class": np.arange(0, 24, 8),
        "a disconnected graph": np.arange(24)[np.arange(24) % 8 < 7],
        "duplicate rows": np.tile(np.arange(0, 24, 2), 2),
    }[case]
    new = np.setdiff1d(np.arange(24), known)
    model = clone(estimator).fit(X[known], y[known])
    classifier = KNeighborsClassifier(1).fit(model.transform(X[known]), y[known])
    assert classifier.score(model.transform(X[new]), y[new]) >= 0.9


@pytest.mark.parametrize("estimator", KERNEL, ids=str)
@pytest.mark.parametrize(
    "kernel", [{"kernel": "sigmoid", "width": 0.2}, {"kernel": "polynomial", "degree": 0.5, "gamma": 1}]
)
def test_an_indefinite_kernel_still_tells_new_samples_apart(estimator, kernel):
    X, y = blobs(each=16)
    assert held_out_accuracy(clone(estimator).set_params(n_components=2, **kernel), X, y) >= 0.9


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
    new, _ = blobs(features=features, seed=seed + 1)
    found = distances(clone(kernel).set_params(kernel="linear", **fixed).fit(X, y).transform(new))
    expected = distances(clone(linear).set_params(**fixed).fit(X, y).transform(new))
    assert_allclose(found / found.max(), expected / expected.max(), atol=1e-6)


@pytest.mark.parametrize("estimator", KERNEL, ids=str)
def test_named_callable_and_precomputed_kernels_agree(estimator):
    X, y = blobs()
    new, _ = blobs(seed=1)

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
    table = pd.DataFrame(X)
    with sklearn.config_context(enable_metadata_routing=True):
        steps = make_pipeline(clone(estimator).set_fit_request(groups=True), KNeighborsClassifier(1))
        steps.set_output(transform="pandas")
        name, _ = steps.steps[0]
        search = GridSearchCV(steps, {f"{name}__n_components": [1, 2]}, cv=GroupKFold(2), error_score="raise")
        search.fit(table, y, groups=np.arange(24) // 2)
    assert search.best_estimator_[0].transform(table).columns[0] == f"{name}0"


@pytest.mark.parametrize("estimator", [MMC(), KLDA()], ids=str)
def test_routed_groups_reach_the_estimator_on_request(estimator):
    X, y = load_digits(return_X_y=True)
    groups = np.repeat(np.arange(80), 2)  # Each sample comes twice, which misleads plain leave-one-out.
    X = X[groups]
    y = y[groups]
    with sklearn.config_context(enable_metadata_routing=True):
        requested = make_pipeline(clone(estimator).set_fit_request(groups=True), KNeighborsClassifier(1))
        requested.fit(X, y, groups=groups)
    assert requested[0].ridge_ == clone(estimator).fit(X, y, groups).ridge_
    assert requested[0].ridge_ > clone(estimator).fit(X, y).ridge_


@pytest.mark.parametrize("estimator", MAIN, ids=str)
@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits])
def test_defaults_keep_up_with_lda_on_ordinary_tables(estimator, load):
    X, y = load(return_X_y=True)
    X = X[:600]
    y = y[:600]
    assert accuracy(estimator, X, y) >= accuracy(LinearDiscriminantAnalysis(), X, y) - 0.03


@pytest.mark.parametrize(
    "estimator", [KLDA(), KSDA(), KMFA(), MAKSDA(), MKFD(), KLDA(n_landmarks=40)], ids=str
)
def test_kernel_defaults_make_circles_linearly_separable(estimator):
    X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    linear = LinearDiscriminantAnalysis()
    assert cross_val_score(linear, X, y, cv=3).mean() < 0.7
    assert cross_val_score(make_pipeline(estimator, linear), X, y, cv=3).mean() > 0.98


@pytest.mark.parametrize(
    ("estimator", "change", "cause"),
    [
        (KLDA(), lambda X, y: (X, 0 * y), "1 class"),
        (MMC(), lambda X, y: (0 * X, y), "all samples are the same"),
        (KLDA(kernel="cubic"), lambda X, y: (X, y), "kernel must be one of"),
        (MAKSDA(k1=0), lambda X, y: (X, y), "k1 must be a whole number"),
        (MMC(balanced="yes"), lambda X, y: (X, y), "balanced must be True or False"),
        (KLDA(whiten_between=-1), lambda X, y: (X, y), "whiten_between must be a number from 0"),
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
