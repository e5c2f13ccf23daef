"""Two ways to weigh MKFD's base kernels."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from idspace.arrays import Array
from idspace.subspace.criteria import MIN_WITHIN_SCATTER
from idspace.subspace.eigen import positive_part
from idspace.subspace.moments import class_priors
from idspace.subspace.tuning import CLEAR_GAIN, Validation


def validated_weights(
    grams: list[Array], validate: Validation, ridge: float | None, most: int
) -> tuple[Array, float, int]:
    """Weights, ridge and steps. From the best of equal weights and each kernel alone, move halfway to
    whichever kernel helps most. Every step gains a fixed amount of a bounded merit, so it ends.
    """
    corners = np.eye(len(grams))
    candidates, weights, best = [corners.mean(axis=0), *corners], None, None
    for step in range(1, most + 1):
        trials = [validate(np.tensordot(candidate, grams, 1), ridge) for candidate in candidates]
        index = int(np.argmax([trial.merit for trial in trials]))
        if weights is not None and best is not None and not trials[index].merit > best.merit + CLEAR_GAIN / 3:
            return weights, best.ridge, step
        weights, best = candidates[index], trials[index]
        candidates = list((weights + corners) / 2)
    assert weights is not None and best is not None
    return weights, best.ridge, most


def newton_weights(
    grams: list[Array], labels: Array, balanced: bool, tol: float, most: int
) -> tuple[Array, int]:
    """Section 3.5 of the MKFD paper: the weights gamma^2, and the steps taken."""
    members = (np.unique(labels)[:, None] == labels) * 1.0
    means, count = members / members.sum(axis=1, keepdims=True), len(grams)
    priors = class_priors(members.sum(axis=1), balanced)
    shares = priors @ means
    between = np.sqrt(priors)[:, None] * (means - shares)
    rows = between @ np.array(grams)
    p, q = rows @ between.T, (rows - rows @ means.T @ members) * np.sqrt(shares)  # equations 11 and 12
    gamma, multiplier = np.full(count, 1 / count), 0.0
    for step in range(1, most + 1):
        g = _diagonaliser(np.tensordot(gamma**2, p, 1), np.tensordot(gamma**2, q, 1))
        gp, gq = (g.T @ p).reshape(count, -1), (g.T @ q).reshape(count, -1)
        traces = 2 * (gp @ gp.T - gq @ gq.T)  # equation 15
        multiplier = multiplier if step > 1 else -2 * traces.sum() / count**4
        jacobian = np.ones((count + 1, count + 1))
        jacobian[:-1, :-1] = np.diag(2 * traces @ gamma**2) + 4 * np.outer(gamma, gamma) * traces
        jacobian[-1, -1] = 0
        change = np.linalg.lstsq(
            jacobian, [*(2 * gamma * (traces @ gamma**2) + multiplier), gamma.sum() - 1], rcond=0
        )[0]
        gamma, multiplier = gamma - change[:-1], multiplier - change[-1]  # equation 20
        if np.linalg.norm(change) <= tol:
            return gamma**2, step
    warnings.warn(f"Newton's scheme did not converge in {most} steps", ConvergenceWarning, stacklevel=5)
    return gamma**2, most


def _diagonaliser(p: Array, q: Array) -> Array:
    """G of equation 10."""
    values, vectors = positive_part(p)
    white = vectors / values
    spreads, turn = np.linalg.eigh(white.T @ q @ q.T @ white)
    return np.asarray(white @ turn / np.sqrt(spreads.clip(MIN_WITHIN_SCATTER)))
