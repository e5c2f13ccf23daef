"""Automatic choices, unlabelled data, landmarks and batches."""

import numpy as np
import pytest
from helpers import distances
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

from idspace.io import read_image
from idspace.io.sources import read_manifest
from idspace.subspace import KDDA, KLDA, KMFA, KSDA, MAKSDA, MKFD, MMC, PCALDA
from idspace.subspace.tuning import Validation

X, Y = load_digits(return_X_y=True)


def accuracy(fitted, known, test):
    return (
        KNeighborsClassifier(1, metric="cosine")
        .fit(fitted.transform(known[0]), known[1])
        .score(fitted.transform(test[0]), test[1])
    )


def test_closed_form_validation_is_leaving_each_recording_out():
    samples, labels, groups = X[:60], Y[:60], np.arange(60) % 30
    labels = labels[groups]
    validate, outputs = Validation(labels, groups), np.zeros((60, 10))
    ridge = 0.01 * 60 * samples.var(axis=0).sum()
    for group in range(30):
        rest, targets = samples[groups != group], np.eye(10)[labels[groups != group]]
        centred = rest - rest.mean(axis=0)
        weights = np.linalg.solve(centred.T @ centred + ridge * np.eye(64), centred.T @ targets)
        outputs[groups == group] = (
            (samples[groups == group] - rest.mean(axis=0)) @ weights + targets.mean(axis=0) - 0.1
        )
    assert validate(samples @ samples.T, 0.01).merit == pytest.approx(validate._merit(outputs))


def test_mkfd_weighs_the_block_of_features_that_tells_classes_apart():
    noise = np.random.default_rng(0).normal(0, 5, (300, 64))
    fitted = MKFD(kernels=[("gaussian", slice(0, 64)), ("gaussian", slice(64, None))]).fit(
        np.hstack([noise, X[:300]]), Y[:300]
    )
    assert fitted.weights_[1] > 0.7
    assert fitted.n_iter_ < 10


@pytest.mark.parametrize("estimator", [KSDA(unlabeled=-1), MAKSDA(unlabeled=-1)], ids=str)
def test_unlabelled_samples_remove_a_quarter_of_the_errors(estimator):
    known, test = (X[:20], Y[:20]), (X[1000:], Y[1000:])
    alone = accuracy(clone(estimator).fit(*known), known, test)
    helped = accuracy(estimator.fit(X[:500], np.where(np.arange(500) < 20, Y[:500], -1)), known, test)
    assert 1 - helped < 0.75 * (1 - alone)


@pytest.mark.parametrize("estimator", [KLDA(), KSDA(), KMFA(), MAKSDA(), MKFD()], ids=str)
def test_a_quarter_as_many_landmarks_costs_little(estimator):
    known, test = (X[:600], Y[:600]), (X[1000:], Y[1000:])
    few = clone(estimator).set_params(n_landmarks=150).fit(*known)
    assert len(few.projection_.basis) <= 150
    assert accuracy(few, known, test) > accuracy(estimator.fit(*known), known, test) - 0.05


@pytest.mark.parametrize("estimator", [MMC(), PCALDA(), MMC(ridge=1e-3, scaling="features")], ids=str)
def test_batches_with_new_classes_give_what_one_fit_gives(estimator):
    order, batched = np.argsort(-Y[:400], kind="stable"), clone(estimator)
    for batch in np.array_split(order, 13):
        batched.partial_fit(X[batch], Y[batch].astype(str))
    assert_allclose(
        distances(batched.transform(X[-20:])),
        distances(estimator.fit(X[:400], Y[:400]).transform(X[-20:])),
        rtol=1e-5,
    )


def test_defaults_on_the_raw_pixels_of_real_faces(shared):
    known, test = (
        (np.array([read_image(r.path).ravel() for r in recordings]), [r.person for r in recordings])
        for recordings in (
            read_manifest(shared("pie") / name) for name in ("enroll-fourteen.csv", "probe-fourteen-rest.csv")
        )
    )
    for estimator in (KLDA(), KSDA(), KMFA(), MAKSDA(), MKFD(), MMC(), KLDA(n_landmarks=238), KDDA()):
        assert accuracy(estimator.fit(*known), known, test) >= (0.8 if isinstance(estimator, KDDA) else 0.87)
