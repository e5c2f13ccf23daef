"""Automatic choices, unlabelled data, landmarks and batches."""

import numpy as np
import pytest
from helpers import distances
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer

from idspace.io import read_image
from idspace.io.manifests import read_manifest
from idspace.subspace import KDDA, KLDA, KMFA, KSDA, MAKSDA, MKFD, MMC, PCALDA
from idspace.subspace.tuning import Validation

X, Y = load_digits(return_X_y=True)


def accuracy(fitted, known, test):
    """Of the nearest neighbour by cosine. `known` and `test` are each a pair of samples and labels."""
    known_samples, known_labels = known
    test_samples, test_labels = test
    classifier = KNeighborsClassifier(1, metric="cosine").fit(fitted.transform(known_samples), known_labels)
    return classifier.score(fitted.transform(test_samples), test_labels)


@pytest.mark.parametrize("recordings", [30, 40, 60])  # of two samples, of one or two, and of one
def test_closed_form_validation_is_leaving_each_recording_out(recordings):
    samples = X[:60]
    groups = np.arange(60) % recordings
    labels = Y[groups]
    targets = np.eye(10)[labels]
    targets -= targets.mean(axis=0)
    ridge = 0.01 * len(samples) * samples.var(axis=0).sum()
    outputs = np.zeros_like(targets)
    for group in range(recordings):
        out = groups == group
        outputs[out] = Ridge(ridge).fit(samples[~out], targets[~out]).predict(samples[out])
    validate = Validation(labels, groups)
    assert validate(samples @ samples.T, 0.01).merit == pytest.approx(validate._merit(outputs))


def test_the_ridge_is_chosen_on_more_samples_than_the_width():
    searched = KLDA().fit(X[:1000], Y[:1000])
    given_width = KLDA(width=searched.width_, scaling=searched.scaling_).fit(X[:1000], Y[:1000])
    assert searched.ridge_ == given_width.ridge_


def test_mkfd_weighs_the_block_of_features_that_tells_classes_apart():
    noise = np.random.default_rng(0).normal(0, 5, (300, 64))
    fitted = MKFD(kernels=[("gaussian", slice(0, 64)), ("gaussian", slice(64, None))]).fit(
        np.hstack([noise, X[:300]]), Y[:300]
    )
    assert fitted.weights_[1] > 0.7
    assert fitted.n_iter_ < 10


@pytest.mark.parametrize("estimator", [KSDA(unlabeled=-1), MAKSDA(unlabeled=-1)], ids=str)
def test_unlabelled_samples_remove_a_quarter_of_the_errors(estimator):
    known = X[:20], Y[:20]
    test = X[1000:], Y[1000:]
    alone = accuracy(clone(estimator).fit(*known), known, test)
    helped = accuracy(estimator.fit(X[:500], np.where(np.arange(500) < 20, Y[:500], -1)), known, test)
    assert 1 - helped < 0.75 * (1 - alone)


@pytest.mark.parametrize("estimator", [KLDA(), KSDA(), KMFA(), MAKSDA(), MKFD()], ids=str)
def test_a_quarter_as_many_landmarks_costs_little(estimator):
    known = X[:600], Y[:600]
    test = X[1000:], Y[1000:]
    few = clone(estimator).set_params(n_landmarks=150).fit(*known)
    assert len(few.projection_.basis) <= 150
    assert accuracy(few, known, test) > accuracy(estimator.fit(*known), known, test) - 0.05


@pytest.mark.parametrize("estimator", [MMC(), PCALDA(), MMC(ridge=1e-3, scaling="features")], ids=str)
def test_batches_with_new_classes_give_what_one_fit_gives(estimator):
    order = np.argsort(-Y[:400], kind="stable")
    batched = clone(estimator)
    for batch in np.array_split(order, 13):
        batched.partial_fit(X[batch], Y[batch].astype(str))
    assert_allclose(
        distances(batched.transform(X[-20:])),
        distances(estimator.fit(X[:400], Y[:400]).transform(X[-20:])),
        rtol=1e-5,
    )


@pytest.mark.slow
def test_defaults_on_the_raw_pixels_of_real_faces(shared):
    def faces(manifest):
        recordings = read_manifest(shared("pie") / manifest)
        pixels = np.array([read_image(recording.path).ravel() for recording in recordings])
        return pixels, [recording.person for recording in recordings]

    known = faces("enroll-fourteen.csv")
    test = faces("probe-fourteen-rest.csv")
    assert accuracy(FunctionTransformer(), known, test) < 0.8
    for estimator in (KLDA(), KSDA(), KMFA(), MAKSDA(), MKFD(), MMC(), KLDA(n_landmarks=238), KDDA()):
        assert accuracy(estimator.fit(*known), known, test) >= (0.8 if isinstance(estimator, KDDA) else 0.87)
