"""Two ways to weigh MKFD's base kernels. Equation numbers are those of Liu and Feng (2013)."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from idspace.arrays import Array
from idspace.subspace.criteria import MIN_WITHIN_SCATTER
from idspace.subspace.eigen import positive_part
from idspace.subspace.moments import class_priors
from idspace.subspace.tuning import Trial, Validation

# The gain in merit for which the search takes another step. It was chosen by comparing variants on the
# sets of docs/results.md.
STEP_GAIN = 0.001


def validated_weights(
    grams: list[Array], validate: Validation, ridge: float | None, max_iter: int
) -> tuple[Array, float, int]:
    """Search by leave-one-out. Returns the weights, the best ridge for them, and the number of steps.

    The search starts from the best of equal weights and each kernel alone. Each step moves halfway to
    whichever kernel helps most. A step must gain a fixed amount of a bounded merit, so the search ends.
    """

    def best_of(candidates: Array) -> tuple[Array, Trial]:
        trials = [validate(_weighted_sum(candidate, grams), ridge) for candidate in candidates]
        index = int(np.argmax([trial.merit for trial in trials]))
        return candidates[index], trials[index]

    single_kernels = np.eye(len(grams))
    equal_weights = single_kernels.mean(axis=0)
    weights, best = best_of(np.vstack([equal_weights, single_kernels]))
    for step in range(2, max_iter + 1):
        next_weights, trial = best_of((weights + single_kernels) / 2)
        if not trial.merit > best.merit + STEP_GAIN:
            return weights, best.ridge, step
        weights = next_weights
        best = trial
    return weights, best.ridge, max_iter


def newton_weights(
    grams: list[Array], labels: Array, balanced: bool, tol: float, max_iter: int
) -> tuple[Array, int]:
    """The procedure of section 3.5. Returns the weights gamma^2 and the number of steps."""
    n_kernels = len(grams)
    p, q = _scatter_factors(grams, labels, balanced)
    gamma = np.full(n_kernels, 1 / n_kernels)
    multiplier = 0.0
    for step in range(1, max_iter + 1):
        traces = _traces(p, q, gamma)
        if step == 1:
            multiplier = -2 * traces.sum() / n_kernels**4
        change = _newton_step(traces, gamma, multiplier)
        gamma = gamma - change[:-1]
        multiplier = multiplier - change[-1]
        if np.linalg.norm(change) <= tol:
            return gamma**2, step
    warnings.warn(f"Newton's scheme did not converge in {max_iter} steps", ConvergenceWarning, stacklevel=5)
    return gamma**2, max_iter


def _weighted_sum(weights: Array, matrices: Array | list[Array]) -> Array:
    return np.tensordot(weights, matrices, axes=1)


def _scatter_factors(grams: list[Array], labels: Array, balanced: bool) -> tuple[Array, Array]:
    """P = Phi_b' Phi_b and Q = Phi_b' Phi_w of each base kernel, stacked (equations 11 and 12)."""
    membership = (np.unique(labels)[:, None] == labels).astype(float)  # (classes, samples)
    counts = membership.sum(axis=1)
    priors = class_priors(counts, balanced)
    # The rows of these matrices are combinations of the samples.
    class_means = membership / counts[:, None]
    sample_weights = priors @ class_means
    between = np.sqrt(priors)[:, None] * (class_means - sample_weights)

    with_samples = between @ np.array(grams)
    with_own_class_means = with_samples @ class_means.T @ membership
    p = with_samples @ between.T
    q = (with_samples - with_own_class_means) * np.sqrt(sample_weights)
    return p, q


def _traces(p: Array, q: Array, gamma: Array) -> Array:
    """tr_{m,k} of equation 15, for every pair of base kernels."""
    g = _diagonaliser(_weighted_sum(gamma**2, p), _weighted_sum(gamma**2, q))
    between = (g.T @ p).reshape(len(gamma), -1)
    within = (g.T @ q).reshape(len(gamma), -1)
    return np.asarray(2 * (between @ between.T - within @ within.T))


def _diagonaliser(p: Array, q: Array) -> Array:
    """G of equation 10, which diagonalises S_b and whitens S_w."""
    values, vectors = positive_part(p)
    whitening = vectors / values
    spreads, rotation = np.linalg.eigh(whitening.T @ q @ q.T @ whitening)
    return np.asarray(whitening @ rotation / np.sqrt(spreads.clip(MIN_WITHIN_SCATTER)))


def _newton_step(traces: Array, gamma: Array, multiplier: float) -> Array:
    """What equation 20 subtracts from gamma and, in the last place, from the Lagrange multiplier."""
    slopes = 2 * traces @ gamma**2
    residuals = np.append(gamma * slopes + multiplier, gamma.sum() - 1)  # equation 19
    jacobian = np.ones((len(residuals), len(residuals)))
    jacobian[:-1, :-1] = np.diag(slopes) + 4 * np.outer(gamma, gamma) * traces
    jacobian[-1, -1] = 0
    return np.asarray(np.linalg.lstsq(jacobian, residuals, rcond=0)[0])
