"""Each printed form against a direct, slow transcription of its paper's equations.

MMC and PCA+LDA follow Balazia and Sojka (2016), KDDA and MKFD follow Liu and Feng (2013), and the others
follow Wang et al. (2013). Names are the papers' symbols.
"""

import numpy as np
import pytest
from helpers import distances
from numpy.testing import assert_allclose
from scipy import linalg
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import KernelPCA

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

random = np.random.default_rng(3)
Y = np.repeat([0, 1, 2, 3], [7, 5, 6, 4])
X = random.normal(size=(22, 7)) + 1.5 * random.normal(size=(4, 7))[Y]
NEW = random.normal(size=(6, 7))
PARTLY = np.where(np.arange(22) % 4 == 1, -1, Y)
GAMMA = 0.05


def gaussian(a, b):
    return np.exp(-GAMMA * cdist(a, b, "sqeuclidean"))


def assert_same_up_to_scale(found, expected):
    assert_allclose(
        distances(found) / distances(found).max(), distances(expected) / distances(expected).max(), atol=1e-5
    )


def assert_same_directions(found, expected):
    """Each component is a multiple of its counterpart."""
    assert_allclose(
        [abs(np.corrcoef(a, b)[0, 1]) for a, b in zip(found.T, expected.T, strict=True)], 1, atol=1e-5
    )


def leading(a, b, count):
    values, vectors = linalg.eig(a, b)
    return vectors[:, np.argsort(-np.nan_to_num(values.real, posinf=-1))[:count]].real


def laplacian(weights):
    weights = np.maximum(weights, weights.T)
    return np.diag(weights.sum(axis=1)) - weights


def neighbours(k, allowed=lambda i, j: True):
    weights = np.zeros((22, 22))
    for i in range(22):
        weights[i, [j for j in np.argsort(cdist(X, X)[i]) if j != i and allowed(i, j)][:k]] = 1
    return np.maximum(weights, weights.T)


def mfa_laplacians(y, k1, k2):
    penalty = np.zeros((22, 22))
    for c in range(4):
        pairs = [(i, j) for i in range(22) for j in range(22) if y[i] == c and y[j] not in (c, -1)]
        for pair in sorted(pairs, key=cdist(X, X).__getitem__)[:k2]:
            penalty[pair] = 1
    return laplacian(neighbours(k1, lambda i, j: y[i] == y[j] != -1)), laplacian(penalty)


def class_matrices(y):
    """W of equation 8 and the identity, on the labelled samples and centred."""
    known = y >= 0
    w = np.array([[(a == b != -1) / np.sum(y == a) for b in y] for a in y])
    mean = np.outer(known, known) / known.sum()
    return w - mean, np.diag(known * 1.0) - mean


def adaptive(y, a, b):
    intrinsic, penalty = mfa_laplacians(y, 2, 5)
    root = np.real(linalg.sqrtm(np.linalg.pinv(penalty, 1e-9, hermitian=True) + 1e-18 * np.eye(22)))
    m = root.T @ intrinsic @ root
    correction = np.linalg.inv(np.eye(22) + m @ gaussian(X, X)) @ m
    return gaussian(a, b) - gaussian(a, X) @ correction @ gaussian(X, b)


def mahalanobis(phi, samples, new):
    return pdist(new @ phi, "mahalanobis", VI=np.linalg.inv(np.cov(samples @ phi, rowvar=False, bias=True)))


@pytest.mark.parametrize("extra", [0, 40])
def test_mmc_is_algorithm_1_with_mahalanobis_distance(extra):
    samples = np.hstack([X, random.normal(size=(len(X), extra))])
    new = np.hstack([NEW, random.normal(size=(len(NEW), extra))])
    upsilon = np.array([samples[c == Y].mean(axis=0) - samples.mean(axis=0) for c in range(4)]).T
    omega, roots, _ = np.linalg.svd((samples - samples.mean(axis=0)).T / np.sqrt(22), full_matrices=False)
    white = omega[:, roots > 1e-9] / roots[roots > 1e-9]
    psi = white @ np.linalg.svd(white.T @ upsilon, full_matrices=False)[0]
    delta = np.diag(psi.T @ upsilon @ upsilon.T @ psi)
    fitted = MMC(**MMC.PRINTED).fit(samples, Y)
    assert_allclose(fitted.eigenvalues_, delta[delta >= 0.5])
    assert_allclose(distances(fitted.transform(new)), mahalanobis(psi[:, delta >= 0.5], samples, new))


def test_pcalda_is_algorithm_2():
    offsets = [X[c == Y].mean(axis=0) - X.mean(axis=0) for c in range(4)]
    between = sum(np.outer(offset, offset) for offset in offsets)
    within = sum(np.cov(X[c == Y], rowvar=False, bias=True) for c in range(4))
    pca = leading(between + within, None, 4)
    phi = pca @ leading(np.linalg.inv(pca.T @ within @ pca) @ pca.T @ between @ pca, None, 3)
    assert_allclose(distances(PCALDA(**PCALDA.PRINTED).fit(X, Y).transform(NEW)), mahalanobis(phi, X, NEW))


@pytest.mark.parametrize("criterion", ["ratio", "discrepancy"])
def test_sda_is_equations_12_and_15(criterion):
    between, total, rough = (X.T @ m @ X for m in (*class_matrices(PARTLY), laplacian(neighbours(5))))
    u = (
        leading(between, total + rough, 3)
        if criterion == "ratio"
        else leading(between - total - rough, None, 3)
    )
    assert_same_directions(
        SDA(criterion=criterion, unlabeled=-1, **SDA.PRINTED).fit(X, PARTLY).transform(NEW), NEW @ u
    )


def test_the_adaptive_kernel_is_equation_35_also_inside_another_estimator():
    kernel = ManifoldAdaptiveKernel(k1=2, k2=5, gamma=GAMMA)
    inside = KLDA(kernel=kernel, ridge=0.01).fit(X, Y).transform(NEW)
    assert_same_up_to_scale(
        inside,
        KLDA(kernel="precomputed", ridge=0.01).fit(adaptive(Y, X, X), Y).transform(adaptive(Y, NEW, X)),
    )
    assert_allclose(
        kernel.set_params(unlabeled=-1).fit(X, PARTLY)(NEW, NEW[:3]),
        adaptive(PARTLY, NEW, NEW[:3]),
        atol=1e-6,
    )


def test_maksda_is_equation_36():
    k = adaptive(PARTLY, X, X)
    w, identity = class_matrices(PARTLY)
    alpha = linalg.eigh(k @ (w - identity - laplacian(neighbours(5))) @ k, (k + k.T) / 2)[1][:, ::-1][:, :3]
    fitted = MAKSDA(k1=2, k2=5, gamma=GAMMA, unlabeled=-1, **MAKSDA.PRINTED).fit(X, PARTLY)
    assert_allclose(distances(fitted.transform(NEW)), distances(adaptive(PARTLY, NEW, X) @ alpha), rtol=1e-4)


def test_kpca_is_scikit_learns():
    expected = KernelPCA(4, kernel="rbf", gamma=GAMMA).fit(X).transform(NEW)
    assert_allclose(distances(KPCA(4, gamma=GAMMA).fit(X).transform(NEW)), distances(expected))


@pytest.mark.parametrize(("estimator", "y", "beta"), [(KLDA(), Y, 0), (KSDA(unlabeled=-1), PARTLY, 1)])
def test_klda_and_ksda_solve_their_ratio(estimator, y, beta):
    k = gaussian(X, X)
    w, identity = class_matrices(y)
    ridge = 0.01 * np.trace(identity @ k)
    alpha = leading(k @ w @ k, k @ (identity + beta * laplacian(neighbours(5))) @ k + ridge * k, 3)
    estimator.set_params(**estimator.PRINTED | {"gamma": GAMMA, "ridge": 0.01})
    assert_same_directions(estimator.fit(X, y).transform(NEW), gaussian(NEW, X) @ alpha)


def test_klpp_and_kmfa_solve_their_graph_ratios():
    """With a linear kernel, under which the unregularised problems are not singular."""
    centred = X - X.mean(axis=0)
    weights = neighbours(5)
    u = leading(centred.T @ weights @ centred, centred.T * weights.sum(axis=1) @ centred, 3)
    assert_same_directions(KLPP(3, kernel="linear", **KLPP.PRINTED).fit(X).transform(NEW), NEW @ u)
    intrinsic, penalty = mfa_laplacians(Y, 6, 15)
    u = leading(X.T @ penalty @ X, X.T @ intrinsic @ X, 3)
    assert_same_directions(KMFA(kernel="linear", **KMFA.PRINTED).fit(X, Y).transform(NEW), NEW @ u)


def base_kernels(a, b):
    sigma = cdist(X, X).sum() / (22 * 21)
    return [
        (a + 5) @ (b + 5).T,
        np.exp(-cdist(a, b, "sqeuclidean") / (2 * sigma**2)),
        np.sqrt((a + 5) @ (b + 5).T + 1),
    ]


def kdda_parts(k):
    """P, Q and G of equations 7-12, and the coefficients of Phi_b."""
    a = (Y[:, None] == np.arange(4)) / np.bincount(Y)
    h = a @ (a > 0).T
    ones = np.ones((22, 4))
    d = np.diag(np.sqrt(np.bincount(Y)))
    p = d @ (a.T @ k @ a - a.T @ k @ ones / 22 - ones.T @ k @ a / 22 + ones.T @ k @ ones / 22**2) @ d / 22
    q = d @ (a.T @ k - a.T @ k @ h - ones.T @ k / 22 + ones.T @ k @ h / 22) / 22
    values, vectors = np.linalg.eigh(p)
    white = vectors[:, 1:] / values[1:]
    spreads, z = np.linalg.eigh(white.T @ q @ q.T @ white)
    return p, q, white @ z / np.sqrt(spreads), (a - ones / 22) @ d / np.sqrt(22)


def test_kdda_is_equation_8():
    *_, g, phi_b = kdda_parts(base_kernels(X, X)[1])
    assert_allclose(
        distances(KDDA(**KDDA.PRINTED).fit(X + 5, Y).transform(NEW + 5)),
        distances(base_kernels(NEW, X)[1] @ phi_b @ g),
    )


@pytest.mark.filterwarnings("ignore:Newton")
def test_mkfd_takes_the_newton_steps_of_section_3_5():
    grams = base_kernels(X, X)
    state = np.array([1 / 3, 1 / 3, 1 / 3, 0])  # gamma, and the Lagrange multiplier
    parts = [kdda_parts(k)[:2] for k in grams]
    for step in range(3):
        g = kdda_parts(np.tensordot(state[:3] ** 2, grams, 1))[2]
        tr = np.array(
            [
                [np.trace(g.T @ (p @ r.T + r @ p.T - q @ s.T - s @ q.T) @ g) for r, s in parts]
                for p, q in parts
            ]
        )
        state[3] = state[3] if step else -2 / 3**4 * tr.sum()

        def equations(v, tr=tr):
            return np.append(2 * v[:3] * (tr @ v[:3] ** 2) + v[3], v[:3].sum() - 1)

        # Differentiate by a complex step, which is exact to rounding.
        jacobian = np.array([equations(state + 1e-20j * e).imag / 1e-20 for e in np.eye(4)]).T
        state -= np.linalg.solve(jacobian, equations(state))
    fitted = MKFD(**MKFD.PRINTED, max_iter=3).fit(X + 5, Y)
    assert_allclose(fitted.weights_, state[:3] ** 2, rtol=1e-5)
    *_, g, phi_b = kdda_parts(np.tensordot(fitted.weights_, grams, 1))
    assert_same_up_to_scale(
        fitted.transform(NEW + 5), np.tensordot(fitted.weights_, base_kernels(NEW, X), 1) @ phi_b @ g
    )
