"""Training data as points of a feature space, in which every method of this package is linear.

An estimator states its criterion in a space's scatters and gets directions. The space turns those into a
Projection. Scatters are weighted means over the labelled samples, so the papers' sums differ by one factor.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from idspace.arrays import Array, squared_distances
from idspace.subspace.eigen import (
    fewest_rows,
    low_rank_leading,
    solve_ridge,
)
from idspace.subspace.kernels import Scaling, feature_spread
from idspace.subspace.moments import Moments, class_priors
from idspace.subspace.projection import Projection

if TYPE_CHECKING:
    from scipy import sparse

    from idspace.subspace.scatters import Scatters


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
    dtype: type[np.floating] = np.float64  # of the large products and factorisations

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

    def scatter(self, matrix: "sparse.csr_array | Array") -> Array:
        """X M X' for a matrix M over the nodes, such as a graph's Laplacian."""
        return np.asarray(self.nodes.T @ (matrix @ self.nodes) / np.count_nonzero(self.labels >= 0))

    def fisher(self, weights: Array, ridge: float, count: int, penalty: Array | None = None) -> Fisher:
        """Maximise the scatter of the class means, each with its weight, over S_t + penalty + ridge."""
        rows = fewest_rows(self.means * np.sqrt(weights)[:, None])
        denominator = self.total if penalty is None else self.total + penalty
        solved = solve_ridge(denominator.astype(self.dtype, copy=False), ridge * self.variance, rows.T)
        values, directions = low_rank_leading(rows @ solved, solved, count)
        return Fisher(values, self.project(directions), self.means @ directions)


class FeatureSpace(Space):
    """The space of the features themselves, known by their moments. `samples` are its nodes."""

    def __init__(
        self,
        moments: "Moments | Scatters",
        standardise: bool,
        samples: Array,
        labels: Array,
        dtype: type[np.floating],
    ) -> None:
        self.balanced = moments.balanced
        self.counts = moments.counts
        self.labels = labels
        self._samples = samples
        self.dtype = dtype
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
        return Projection(Scaling(self._origin), weights.astype(self.dtype), offset.astype(self.dtype))
