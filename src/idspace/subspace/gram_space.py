"""The span of the training samples, for a kernel or for more features than samples."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from idspace.arrays import Array
from idspace.subspace.cholesky import solve_positive
from idspace.subspace.eigen import NEGLIGIBLE, NEGLIGIBLE_AFTER_SOLVE, low_rank_leading, positive_part
from idspace.subspace.kernels import gram_distances
from idspace.subspace.moments import class_sums
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import Fisher, Space

# Eigenvalues below these shares of the largest are taken for rounding errors.
NEGLIGIBLE_IN_GRAM = 1e-13  # some hundred times the precision of float64
NEGLIGIBLE_FISHER_FLOAT32 = 1e-5  # some hundred times the precision of float32
# Rounding moves the eigenvalues of a float32 Gram matrix by up to this, times sqrt(n_samples) * variance.
GRAM_NOISE_FLOAT32 = 8 * float(np.finfo(np.float32).eps)


class GramSpace(Space):
    """The span of the training samples, known by their Gram matrix.

    `feature_map` holds the scaling, the kernels and the scaled samples that gave the matrix. Coordinates
    cost an eigendecomposition, so they are made only when a criterion asks for them.
    """

    def __init__(self, gram: Array, labels: Array, feature_map: Projection, balanced: bool) -> None:
        self.balanced = balanced
        self.labels = labels
        self.counts = np.bincount(labels[labels >= 0])
        self._gram = gram
        self._feature_map = feature_map
        self._from_float32 = feature_map.basis.dtype == np.float32
        # Each sample's weight in the mean and the scatters.
        self._weights = np.where(labels >= 0, (self.priors / self.counts)[labels], 0)
        # The inner products of the class means, and of the overall mean, with each sample.
        self._class_products = self._class_means(gram)
        self._mean_products = self.priors @ self._class_products
        self.variance = float(self._weights @ (gram.diagonal() - self._mean_products))

    @cached_property
    def _eigenpairs(self) -> tuple[Array, Array]:
        values, vectors = positive_part(self._gram, NEGLIGIBLE_IN_GRAM)
        if self._from_float32:
            above_noise = values > GRAM_NOISE_FLOAT32 * np.sqrt(len(self._gram)) * self.variance
            return values[above_noise], vectors[:, above_noise]
        return values, vectors

    @cached_property
    def nodes(self) -> Array:  # type: ignore[override]
        values, vectors = self._eigenpairs
        return np.asarray((vectors - self._weights @ vectors) * np.sqrt(values))

    @cached_property
    def means(self) -> Array:  # type: ignore[override]
        return self._class_means(self.nodes)

    @cached_property
    def total(self) -> Array:  # type: ignore[override]
        rows = self.nodes * np.sqrt(self._weights)[:, None]
        return np.asarray(rows.T @ rows)

    @cached_property
    def distances(self) -> Array:  # type: ignore[override]
        return gram_distances(self._gram.astype(float, copy=False))

    def project(self, directions: Array) -> Projection:
        values, vectors = self._eigenpairs
        return self._project_on_combinations(vectors @ (directions / np.sqrt(values)[:, None]))

    def fisher(self, weights: Array, ridge: float, count: int, penalty: Array | None = None) -> Fisher:
        """Solve in the dual where possible: there one Cholesky solve replaces the eigendecomposition."""
        if penalty is not None or (self.labels < 0).any() or ridge <= NEGLIGIBLE:
            return super().fisher(weights, ridge, count, penalty)
        class_roots = np.sqrt(weights)
        try:
            solved = self._discriminants(ridge * self.variance) * class_roots
        except np.linalg.LinAlgError:  # the matrix is indefinite, as a sigmoid kernel's can be
            return super().fisher(weights, ridge, count, penalty)

        class_products = self._class_products - self._mean_products
        products = class_roots[:, None] * (class_products @ solved)
        negligible = NEGLIGIBLE_FISHER_FLOAT32 if self._from_float32 else NEGLIGIBLE_AFTER_SOLVE
        values, coefficients = low_rank_leading(products, solved, count, negligible)
        return Fisher(values, self._project_on_combinations(coefficients), class_products @ coefficients)

    def _discriminants(self, ridge: float) -> Array:
        """(S_t + ridge)^-1 (m_c - m) for each class c, as a column of coefficients of the samples.

        That is weighted ridge regression, with an intercept b, onto the indicator e of the class over its
        prior p. With the samples' weights in the diagonal matrix W, the coefficients a sum to zero and solve
        (K + ridge W^-1) a = e / p + b. So the Gram matrix K need not be centred.
        """
        indicators = self.labels[:, None] == np.arange(len(self.counts))
        solved = solve_positive(self._gram, ridge / self._weights, indicators).astype(float, copy=False)
        for_intercept = solved.sum(axis=1)  # the indicators add up to 1
        solved -= np.outer(for_intercept, solved.sum(axis=0) / for_intercept.sum())
        return np.asarray(solved / self.priors)

    def _class_means(self, rows: Array) -> Array:
        return np.asarray(class_sums(rows, self.labels, len(self.counts)) / self.counts[:, None])

    def _project_on_combinations(self, coefficients: Array) -> Projection:
        """The map onto directions that are combinations of the samples, of shape (samples, components)."""
        offset = -self._mean_products @ coefficients
        if self._feature_map.kernels:
            return replace(self._feature_map, weights=coefficients, offset=offset)
        # Without a kernel the directions can be written out, and the samples need not be kept.
        samples = self._feature_map.basis
        weights = (coefficients.T.astype(samples.dtype) @ samples).T
        return Projection(self._feature_map.scaling, weights, offset.astype(samples.dtype))
