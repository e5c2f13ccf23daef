"""The eigenproblems. Vectors are columns, and eigenvalues come largest first."""

import numpy as np
from scipy import linalg

from idspace.arrays import Array

NEGLIGIBLE = 1e-11  # relative to the largest eigenvalue


def positive_part(matrix: Array, negligible: float = NEGLIGIBLE) -> tuple[Array, Array]:
    """The eigenpairs on the range of a symmetric matrix. Negative ones, of an indefinite kernel, go too."""
    values, vectors = np.linalg.eigh(matrix)
    keep = np.flatnonzero(values > negligible * np.abs(values).max(initial=0))[::-1]
    return values[keep], vectors[:, keep]


def whitener(matrix: Array) -> Array:
    """W with W' matrix W = I, on the matrix's range."""
    values, vectors = positive_part(matrix)
    return np.asarray(vectors / np.sqrt(values))


def plus_ridge(matrix: Array, ridge: float) -> Array:
    result = matrix.copy()
    result.flat[:: len(result) + 1] += ridge
    return result


def leading(numerator: Array, denominator: Array | None, count: int) -> tuple[Array, Array]:
    """The `count` leading solutions of N u = value D u, with u' D u = 1. A singular D keeps to its range."""
    if denominator is not None:
        white = whitener(denominator)
        values, vectors = leading(white.T @ numerator @ white, None, count)
        return values, white @ vectors
    values, vectors = np.linalg.eigh(numerator)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def solve_ridge(matrix: Array, ridge: float, targets: Array) -> Array:
    """(matrix + ridge I)^-1 targets: by Cholesky, or on the positive part where that cannot be trusted."""
    if ridge > NEGLIGIBLE * matrix.trace():
        try:
            factor = linalg.cho_factor(
                plus_ridge(matrix, ridge).T, lower=True, overwrite_a=True, check_finite=False
            )
            return np.asarray(linalg.cho_solve(factor, targets, check_finite=False))
        except linalg.LinAlgError:
            pass
    values, vectors = positive_part(matrix)
    return np.asarray(vectors / (values + ridge) @ (vectors.T @ targets))


def low_rank_leading(
    products: Array, solved: Array, count: int, negligible: float = 1e-9
) -> tuple[Array, Array]:
    """`leading(B'B, D, count)` for a B of few rows, from `solved` = D^-1 B' and `products` = B D^-1 B'."""
    values, vectors = positive_part((products + products.T) / 2, negligible)
    if not values.size:
        raise ValueError("the classes have the same mean, so no direction tells them apart")
    return values[:count], solved @ (vectors / np.sqrt(values))[:, :count]
