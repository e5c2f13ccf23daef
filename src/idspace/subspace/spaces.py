"""Training data as points of a feature space, where every method here is linear.

An estimator states its criterion in a space's scatters and gets directions; the space turns those into a
Projection. Scatters are means over the labelled samples, so the papers' sums differ by one factor.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from idspace.arrays import Array, squared_distances
from idspace.subspace.eigen import low_rank_leading, positive_part, solve_ridge
from idspace.subspace.graphs import gram_distances, laplacian, manifold_graph
from idspace.subspace.moments import Moments, membership
from idspace.subspace.projection import Projection


class Space(ABC):
    labels: Array  # of the nodes: the samples, or the landmarks that stand for them
    counts: Array  # labelled samples in each class
    nodes: Array  # (nodes, dimensions), less the mean
    means: Array  # (classes, dimensions), less the mean
    total: Array  # S_t
    variance: float  # its trace, to which every ridge is relative
    distances: Array  # squared, between nodes

    @abstractmethod
    def project(self, directions: Array) -> Projection:
        """The map of a sample, less the mean, onto `directions` (dimensions, components)."""

    @property
    def priors(self) -> Array:
        return np.asarray(self.counts / self.counts.sum())

    @property
    def between_rows(self) -> Array:
        """B with S_b = B'B."""
        return np.asarray(self.means * np.sqrt(self.priors)[:, None])

    @property
    def between(self) -> Array:
        return np.asarray((rows := self.between_rows).T @ rows)

    def scatter(self, matrix: sparse.csr_array | Array) -> Array:
        """X M X' for a matrix over the nodes, such as a graph's Laplacian."""
        return np.asarray(self.nodes.T @ (matrix @ self.nodes) / np.count_nonzero(self.labels >= 0))

    def roughness(self, neighbours: int, graph: str) -> Array:
        """J = X L X', over the neighbour graph of all nodes (MAKSDA paper, equation 9)."""
        return self.scatter(laplacian(manifold_graph(self.distances, self.labels, neighbours, graph)))

    def fisher(
        self, weights: Array, ridge: float, count: int, penalty: Array | None = None
    ) -> tuple[Array, Projection]:
        """Maximise the `weights`-weighted scatter of the class means over S_t + penalty + ridge."""
        rows = self.means * np.sqrt(weights)[:, None]
        solved = solve_ridge(
            self.total if penalty is None else self.total + penalty, ridge * self.variance, rows.T
        )
        values, directions = low_rank_leading(rows @ solved, solved, count)
        return values, self.project(directions)


class MomentSpace(Space):
    """A space known by streamed moments of inputs: the features, or kernel values at landmarks.

    `to_space` (inputs, dimensions) gives coordinates, and `inputs` holds the nodes' inputs.
    """

    def __init__(
        self, moments: Moments, to_space: Array, shell: Projection, inputs: Array, labels: Array
    ) -> None:
        self._mean, means, total = moments.statistics()
        self._to_space, self._shell, self._inputs = to_space, shell, inputs
        self.labels, self.counts = labels, moments.counts
        self.means, self.total = means @ to_space, to_space.T @ total @ to_space
        self.variance = float(self.total.trace())

    @cached_property
    def nodes(self) -> Array:  # type: ignore[override]
        return np.asarray((self._inputs - self._mean) @ self._to_space)

    @cached_property
    def distances(self) -> Array:  # type: ignore[override]
        return squared_distances(self.nodes, self.nodes)

    def project(self, directions: Array) -> Projection:
        weights = self._to_space @ directions
        return replace(self._shell, weights=weights, offset=-self._mean @ weights)


class GramSpace(Space):
    """The span of the training samples, from their Gram matrix. Coordinates are made only when asked for."""

    def __init__(self, gram: Array, labels: Array, shell: Projection) -> None:
        self.gram, self.labels, self._shell = gram, labels, shell
        self.counts = np.bincount(labels[labels >= 0])
        self._share = (labels >= 0) / self.counts.sum()
        self._mean_row = self._share @ gram
        self.variance = float(self._share @ (gram.diagonal() - self._mean_row))
        # Each class's mean less the overall mean, as a combination of the samples.
        self.contrasts = membership(labels, len(self.counts)).toarray() / self.counts[:, None] - self._share

    @cached_property
    def _eigenpairs(self) -> tuple[Array, Array]:
        return positive_part(self.gram, negligible=1e-13)

    @cached_property
    def nodes(self) -> Array:  # type: ignore[override]
        values, vectors = self._eigenpairs
        return np.asarray((vectors - self._share @ vectors) * np.sqrt(values))

    @cached_property
    def means(self) -> Array:  # type: ignore[override]
        return np.asarray(self.contrasts @ self.nodes)

    @cached_property
    def total(self) -> Array:  # type: ignore[override]
        rows = self.nodes * np.sqrt(self._share)[:, None]
        return np.asarray(rows.T @ rows)

    @cached_property
    def distances(self) -> Array:  # type: ignore[override]
        return gram_distances(self.gram)

    def project(self, directions: Array) -> Projection:
        values, vectors = self._eigenpairs
        return self.combine(vectors @ (directions / np.sqrt(values)[:, None]))

    def combine(self, coefficients: Array) -> Projection:
        """The map onto directions that are combinations of the samples, (samples, components)."""
        shell, offset = self._shell, -self._mean_row @ coefficients
        if shell.kernels:
            return replace(shell, weights=coefficients, offset=offset)
        return Projection(shell.scaling, (coefficients.T @ shell.basis).T, offset)

    def fisher(
        self, weights: Array, ridge: float, count: int, penalty: Array | None = None
    ) -> tuple[Array, Projection]:
        if penalty is not None or (self.labels < 0).any():
            return super().fisher(weights, ridge, count, penalty)
        # The same problem in the dual, where one Cholesky solve takes the place of an eigendecomposition.
        size, rows = len(self.gram), self.contrasts * np.sqrt(weights)[:, None]
        centred = self.gram - self._mean_row
        centred -= (self._mean_row - self._mean_row.mean())[:, None]
        solved = size * solve_ridge(centred, size * ridge * self.variance, rows.T)
        solved -= solved.mean(axis=0)
        values, coefficients = low_rank_leading(rows @ (centred @ solved), solved, count)
        return values, self.combine(coefficients)
