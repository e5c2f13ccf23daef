"""Training data as points of a feature space, in which every method of this package is linear.

An estimator states its criterion in a space's scatters and gets directions. The space turns those into a
Projection. Scatters are weighted means over the labelled samples, so the papers' sums differ by one factor.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from idspace.arrays import Array, squared_distances
from idspace.subspace.eigen import (
    NEGLIGIBLE_AFTER_SOLVE,
    fewest_rows,
    low_rank_leading,
    positive_part,
    solve_ridge,
)
from idspace.subspace.graphs import gram_distances, laplacian, manifold_graph
from idspace.subspace.kernels import Scaling, feature_spread
from idspace.subspace.moments import Moments, class_priors, class_sums
from idspace.subspace.projection import Projection
from idspace.subspace.scatters import Scatters

# Eigenvalues below these shares of the largest are taken for rounding errors.
NEGLIGIBLE_IN_GRAM = 1e-13  # some hundred times the precision of float64
NEGLIGIBLE_FISHER_FLOAT32 = 1e-5  # some hundred times the precision of float32
# Rounding moves the eigenvalues of a float32 Gram matrix by up to this, times sqrt(n_samples) * variance.
GRAM_NOISE_FLOAT32 = 8 * float(np.finfo(np.float32).eps)


class Fisher(NamedTuple):
    """The solution of a Fisher criterion. Its components whiten the criterion's denominator."""

    values: Array
    projection: Projection
    class_means: Array  # (classes, components)


class Space(ABC):
    """The scatters and the graph nodes of the training data.

    The nodes are the samples. In a large fit they are a subset of them, or the landmarks.
    """

    balanced: bool  # whether every class weighs alike, and not every sample
    counts: Array  # the labelled samples of each class
    means: Array  # (classes, dimensions), less the mean
    total: Array  # the total scatter S_t
    variance: float  # the trace of S_t, to which every ridge is relative
    nodes: Array  # (nodes, dimensions), less the mean
    labels: Array  # the class of each node, or -1 if it is unlabelled
    distances: Array  # squared, between nodes

    @abstractmethod
    def project(self, directions: Array) -> Projection:
        """The map of a sample, less the mean, onto `directions` of shape (dimensions, components)."""

    @property
    def priors(self) -> Array:
        """The weight of each class in the scatters."""
        return class_priors(self.counts, self.balanced)

    @property
    def between_rows(self) -> Array:
        """B with S_b = B'B."""
        return np.asarray(self.means * np.sqrt(self.priors)[:, None])

    @property
    def between(self) -> Array:
        """The between-class scatter S_b."""
        rows = self.between_rows
        return np.asarray(rows.T @ rows)

    @property
    def balancing_weights(self) -> Array:
        """A weight for each node that gives every class the same sum. The weights average 1."""
        labelled = self.labels >= 0
        sizes = np.bincount(self.labels[labelled])
        mean_size = sizes.sum() / np.count_nonzero(sizes)
        weights = np.ones(len(self.labels))
        weights[labelled] = mean_size / sizes[self.labels[labelled]]
        return weights

    def weighted(self, graph: sparse.csr_array) -> sparse.csr_array:
        """The graph, with each edge weighted by the geometric mean of its ends' weights if `balanced`."""
        if not self.balanced:
            return graph
        roots = sparse.diags_array(np.sqrt(self.balancing_weights))
        return roots @ graph @ roots

    def scatter(self, matrix: sparse.csr_array | Array) -> Array:
        """X M X' for a matrix M over the nodes, such as a graph's Laplacian."""
        return np.asarray(self.nodes.T @ (matrix @ self.nodes) / np.count_nonzero(self.labels >= 0))

    def roughness(self, n_neighbors: int, graph: str) -> Array:
        """J = X L X', over the neighbour graph of all nodes (Wang et al., 2013, equation 9)."""
        edges = manifold_graph(self.distances, self.labels, n_neighbors, graph)
        return self.scatter(laplacian(self.weighted(edges)))

    def fisher(self, weights: Array, ridge: float, count: int, penalty: Array | None = None) -> Fisher:
        """Maximise the scatter of the class means, each with its weight, over S_t + penalty + ridge."""
        rows = fewest_rows(self.means * np.sqrt(weights)[:, None])
        denominator = self.total if penalty is None else self.total + penalty
        solved = solve_ridge(denominator, ridge * self.variance, rows.T)
        values, directions = low_rank_leading(rows @ solved, solved, count)
        return Fisher(values, self.project(directions), self.means @ directions)


class FeatureSpace(Space):
    """The space of the features themselves, known by their moments. `samples` are its nodes."""

    def __init__(
        self,
        moments: Moments | Scatters,
        standardise: bool,
        samples: Array,
        labels: Array,
        dtype: type[np.floating],
    ) -> None:
        self.balanced = moments.balanced
        self.counts = moments.counts
        self.labels = labels
        self._samples = samples
        self._dtype = dtype
        self._origin = moments.origin
        self._mean, self.means, self.total = moments.statistics(dtype)

        # Constant features are no dimensions of the space.
        spread = feature_spread(np.sqrt(self.total.diagonal()), self._origin + self._mean)
        self._varying = np.isfinite(spread)
        if not self._varying.all():
            self.means = self.means[:, self._varying]
            self.total = self.total[np.ix_(self._varying, self._varying)]

        self._units = np.ones(len(self.total))
        if standardise:
            self._units = spread[self._varying]
            self.means = self.means / self._units
            self.total = self.total / np.outer(self._units, self._units)
        self.variance = float(self.total.trace())

    @cached_property
    def nodes(self) -> Array:  # type: ignore[override]
        centred = self._samples - (self._origin + self._mean)
        return np.asarray(centred[:, self._varying] / self._units)

    @cached_property
    def distances(self) -> Array:  # type: ignore[override]
        return squared_distances(self.nodes, self.nodes)

    def project(self, directions: Array) -> Projection:
        weights = np.zeros((len(self._varying), directions.shape[1]))
        weights[self._varying] = directions / self._units[:, None]
        offset = -self._mean @ weights
        return Projection(Scaling(self._origin), weights.astype(self._dtype), offset.astype(self._dtype))


class GramSpace(Space):
    """The span of the training samples, known by their Gram matrix.

    `feature_map` holds the scaling, the kernels and the scaled samples that gave the matrix. Coordinates
    cost an eigendecomposition, so they are made only when a criterion asks for them.
    """

    def __init__(self, gram: Array, labels: Array, feature_map: Projection, balanced: bool) -> None:
        self.balanced = balanced
        self.labels = labels
        self.counts = np.bincount(labels[labels >= 0])
        self._gram = gram.astype(float, copy=False)
        self._feature_map = feature_map
        self._from_float32 = feature_map.basis.dtype == np.float32
        # Each sample's weight in the mean and the scatters, and its inner product with that mean.
        self._weights = np.where(labels >= 0, (self.priors / self.counts)[labels], 0)
        self._mean_products = self._weights @ self._gram
        self.variance = float(self._weights @ (self._gram.diagonal() - self._mean_products))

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
        return gram_distances(self._gram)

    def project(self, directions: Array) -> Projection:
        values, vectors = self._eigenpairs
        return self._project_on_combinations(vectors @ (directions / np.sqrt(values)[:, None]))

    def fisher(self, weights: Array, ridge: float, count: int, penalty: Array | None = None) -> Fisher:
        """Solve in the dual where possible: there one Cholesky solve replaces the eigendecomposition.

        With the centred samples as the rows of X, their weights in the diagonal matrix W and K = X X',
        (S_t + ridge)^-1 X' c = X' W^1/2 (W^1/2 K W^1/2 + ridge)^-1 W^-1/2 c.
        """
        if penalty is not None or (self.labels < 0).any():
            return super().fisher(weights, ridge, count, penalty)
        centred = self._gram - self._mean_products
        centred -= (self._mean_products - self._weights @ self._mean_products)[:, None]
        class_products = self._class_means(centred)
        # This mean is zero but for rounding errors, which a small ridge would magnify.
        class_products -= self.priors @ class_products

        # Column c gives the mean of class c, less the overall mean, as a combination of the samples.
        is_member = self.labels[:, None] == np.arange(len(self.counts))
        contrasts = is_member / self.counts - self._weights[:, None]

        sample_roots = np.sqrt(self._weights)[:, None]
        class_roots = np.sqrt(weights)
        centred *= sample_roots
        centred *= sample_roots.T
        targets = contrasts * class_roots / sample_roots
        solved = sample_roots * solve_ridge(centred, ridge * self.variance, targets)
        # Turn combinations of the centred samples into combinations of the samples as they are.
        solved -= np.outer(self._weights, solved.sum(axis=0))

        products = class_roots[:, None] * (class_products @ solved)
        negligible = NEGLIGIBLE_FISHER_FLOAT32 if self._from_float32 else NEGLIGIBLE_AFTER_SOLVE
        values, coefficients = low_rank_leading(products, solved, count, negligible)
        return Fisher(values, self._project_on_combinations(coefficients), class_products @ coefficients)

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
