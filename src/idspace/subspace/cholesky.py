"""Solving a positive definite system by a blocked Cholesky factorisation, in NumPy's matrix products.

NumPy's own solvers work in float64 alone, and have none for triangular matrices. SciPy's come with a second
pool of BLAS threads, and each change between the two pools stalls for longer than most of these solves take.
"""

from contextlib import suppress

import numpy as np

from idspace.arrays import Array

# Both were chosen by timing.
PANEL = 192  # rows that are factorised at once
MOST_ROWS_FOR_LAPACK = 48

# A float64 system is factorised in float32, at twice the speed, and its solution is then refined, if it has:
FEWEST_ROWS, FEWEST_ROWS_PER_TARGET = 2_000, 20  # so that factorising takes far longer than refining
WORST_CONDITION = 1e5  # so that each refinement gains two digits or more
REFINED_ERROR = 1e-7  # as a share of the solution
MOST_REFINEMENTS = 5


def solve_positive(matrix: Array, diagonal: Array | float, targets: Array) -> Array:
    """Solve (matrix + diag(diagonal)) X = targets, in the precision of the symmetric `matrix`.

    Raises `LinAlgError` if that sum is not positive definite.
    """
    diagonal = np.broadcast_to(diagonal, len(matrix))
    is_large = len(matrix) >= max(FEWEST_ROWS, FEWEST_ROWS_PER_TARGET * targets.shape[1])
    if matrix.dtype == np.float64 and is_large and matrix.trace() < WORST_CONDITION * diagonal.min():
        # Values beyond the range of float32 leave no usable factor.
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            return _refined(matrix, diagonal, targets)
    return _Factor(matrix, diagonal, matrix.dtype).solve(targets)


def _refined(matrix: Array, diagonal: Array, targets: Array) -> Array:
    """Iterative refinement, with a float32 factor and float64 residuals."""
    factor = _Factor(matrix, diagonal, np.dtype(np.float32))
    solution = factor.solve(targets).astype(float)
    last_size = size = np.linalg.norm(solution)
    for _ in range(MOST_REFINEMENTS):
        correction = factor.solve(targets - matrix @ solution - diagonal[:, None] * solution)
        solution += correction
        # Corrections shrink at a steady rate, so the next one, which is the error that is left, is known.
        correction_size = np.linalg.norm(correction.astype(float))
        if correction_size**2 / last_size < REFINED_ERROR * size:
            return solution
        last_size = correction_size
    raise np.linalg.LinAlgError("the refinement does not converge")


class _Factor:
    """The upper triangular U with U'U = matrix + diag(diagonal). Its diagonal blocks are kept inverted."""

    def __init__(self, matrix: Array, diagonal: Array, dtype: np.dtype[np.floating]) -> None:
        self._panels = [slice(start, start + PANEL) for start in range(0, len(matrix), PANEL)]
        self._upper = upper = np.empty(matrix.shape, dtype)
        for panel in self._panels:
            before, onward, after = slice(panel.start), slice(panel.start, None), slice(panel.stop, None)
            rows = upper[before, panel].T @ upper[before, onward]
            np.subtract(matrix[panel, onward], rows, out=rows)
            square, rest = np.hsplit(rows, [PANEL])
            inverse = _inverse_factor(square + np.diag(diagonal[panel])).astype(dtype)
            upper[panel, panel] = inverse
            np.matmul(inverse.T, rest, out=upper[panel, after])

    def solve(self, targets: Array) -> Array:
        """Substitute forward through U', and then back through U."""
        upper = self._upper
        rows = targets.astype(upper.dtype, order="C")
        for panel in self._panels:
            before = slice(panel.start)
            rows[panel] = upper[panel, panel].T @ (rows[panel] - upper[before, panel].T @ rows[before])
        for panel in reversed(self._panels):
            after = slice(panel.stop, None)
            rows[panel] = upper[panel, panel] @ (rows[panel] - upper[panel, after] @ rows[after])
        return rows


def _inverse_factor(matrix: Array) -> Array:
    """The inverse of the upper triangular U with U'U = matrix, by halves."""
    if len(matrix) <= MOST_ROWS_FOR_LAPACK:
        return np.linalg.inv(np.linalg.cholesky(matrix, upper=True))
    first, second = slice(len(matrix) // 2), slice(len(matrix) // 2, None)
    inverse = np.zeros_like(matrix)
    inverse[first, first] = _inverse_factor(matrix[first, first])
    corner = inverse[first, first].T @ matrix[first, second]
    inverse[second, second] = _inverse_factor(matrix[second, second] - corner.T @ corner)
    inverse[first, second] = -inverse[first, first] @ corner @ inverse[second, second]
    return inverse
