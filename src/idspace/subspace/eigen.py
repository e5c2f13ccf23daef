"""The eigenproblems. Vectors are columns, and eigenvalues come largest first."""

from contextlib import suppress

import numpy as np

from idspace.arrays import Array
from idspace.subspace.cholesky import solve_positive

# Eigenvalues below these shares of the largest are taken for rounding errors of float64, whose precision is
# 2e-16. The second bound is for matrices that come out of a linear solve, which magnifies the errors.
NEGLIGIBLE = 1e-11
NEGLIGIBLE_AFTER_SOLVE = 1e-9


def positive_part(matrix: Array, negligible: float = NEGLIGIBLE) -> tuple[Array, Array]:
    """The eigenvalues of a symmetric matrix that are clearly above zero, and their eigenvectors."""
    values, vectors = np.linalg.eigh(matrix.astype(float, copy=False))
    cutoff = negligible * np.abs(values).max(initial=0)
    kept = np.flatnonzero(values > cutoff)[::-1]
    return values[kept], vectors[:, kept]


def whitener(matrix: Array) -> Array:
    """W with W' matrix W = I, on the range of the matrix."""
    values, vectors = positive_part(matrix)
    return np.asarray(vectors / np.sqrt(values))


def plus_ridge(matrix: Array, ridge: float) -> Array:
    """matrix + ridge I, as a new array."""
    result = matrix.copy()
    result[np.diag_indices_from(result)] += ridge
    return result


def fewest_rows(rows: Array) -> Array:
    """R with R'R = rows' rows, and with no more rows than columns.

    With more classes than dimensions, this avoids a matrix with a row and a column for every class.
    """
    if len(rows) <= rows.shape[1]:
        return rows
    return np.asarray(np.linalg.qr(rows, mode="r"))


def leading(numerator: Array, denominator: Array | None, count: int) -> tuple[Array, Array]:
    """The `count` leading solutions of N u = value D u, with u' D u = 1.

    D is the identity if `denominator` is None. If D is singular, the solutions lie in its range.
    """
    if denominator is None:
        values, vectors = np.linalg.eigh(numerator)
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    whitening = whitener(denominator)
    values, vectors = leading(whitening.T @ numerator @ whitening, None, count)
    return values, whitening @ vectors


def solve_ridge(matrix: Array, ridge: float, targets: Array) -> Array:
    """(matrix + ridge I)^-1 targets, for a symmetric matrix.

    If the ridge does not make the matrix safely positive definite, only its positive part is inverted.
    """
    if ridge > NEGLIGIBLE * matrix.trace():
        with suppress(np.linalg.LinAlgError):  # the matrix is indefinite, as a sigmoid kernel's can be
            return solve_positive(matrix, ridge, targets)
    values, vectors = positive_part(matrix)
    return np.asarray(vectors / (values + ridge) @ (vectors.T @ targets))


def low_rank_leading(
    products: Array, solved: Array, count: int, negligible: float = NEGLIGIBLE_AFTER_SOLVE
) -> tuple[Array, Array]:
    """`leading(B'B, D, count)` for a B of few rows, from `solved` = D^-1 B' and `products` = B D^-1 B'."""
    values, vectors = positive_part((products + products.T) / 2, negligible)
    if not values.size:
        raise ValueError("the classes have the same mean, so no direction tells them apart")
    return values[:count], solved @ (vectors / np.sqrt(values))[:, :count]
