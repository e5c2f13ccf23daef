"""The scatter of any number of samples and classes, in memory that does not grow with either."""

import numpy as np
from scipy.linalg import blas, lapack

from idspace.arrays import Array
from idspace.subspace.memory import check_memory
from idspace.subspace.moments import Statistics, class_sums

MATRICES_HELD = 5  # the two that are kept, and those of solving


class Scatters:
    """Within-class and between-class scatter, gathered a few whole classes at a time.

    `partial_fit` keeps the mean of every class, since a later batch may add to it. Here each class comes
    once, so its mean can be summed into a matrix and forgotten.

    Parameters
    ----------
    balanced : bool, default=False
        Whether every class weighs alike, and not every sample.

    Attributes
    ----------
    n_classes : int
        How many classes were added.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from idspace.subspace import MMC
    >>> from idspace.subspace.scatters import Scatters
    >>> X, y = load_wine(return_X_y=True)
    >>> scatters = Scatters()
    >>> for label in range(3):
    ...     scatters.add(X[y == label], y[y == label])
    >>> MMC(ridge=1e-6, scaling="features").fit_scatters(scatters).transform(X).shape
    (178, 2)
    """

    origin: Array
    _within: Array
    _mean_products: Array
    _mean_sum: Array
    _weight: float

    def __init__(self, balanced: bool = False) -> None:
        self.balanced = balanced
        self.n_classes = 0

    def add(self, X: Array, y: Array) -> None:
        """Take in all the samples of some further classes.

        Parameters
        ----------
        X : ndarray of shape (n_samples, n_features)
            The samples. Their products are taken in their own precision, and summed in float64.
        y : ndarray of shape (n_samples,)
            The class of each. Labels need not differ from those of earlier batches.
        """
        if not self.n_classes:
            self._start(X.shape[1])
        _, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
        means = class_sums(X, labels, len(counts)) / counts[:, None]
        weights = np.ones(len(counts)) if self.balanced else counts

        rows = X - means.astype(X.dtype)[labels]
        rows *= np.sqrt(weights / counts).astype(rows.dtype)[labels, None]
        self._within += rows.T @ rows
        # BLAS adds this product in place, which saves a pass over the matrix for every batch.
        self._mean_products = blas.dsyrk(
            1, (means * np.sqrt(weights)[:, None]).T, beta=1, c=self._mean_products, overwrite_c=True
        )
        self._mean_sum += weights @ means
        self._weight += weights.sum()
        self.n_classes += len(counts)

    def _start(self, size: int) -> None:
        check_memory(size, MATRICES_HELD, "use fewer features")
        # It is zero, and not a point among the first samples, since it ends up in the fitted projection.
        self.origin = np.zeros(size, np.float32)
        self._within = np.zeros((size, size))
        self._mean_products = np.zeros((size, size), order="F")  # only its upper triangle is filled
        self._mean_sum = np.zeros(size)
        self._weight = 0.0

    @property
    def counts(self) -> Array:
        """Equal sizes for the stand-in classes of `statistics`."""
        return np.ones(min(self.n_classes, len(self.origin)))

    def statistics(self, dtype: type[np.floating] = np.float64) -> Statistics:
        """The moments so far. The class means are stand-ins that have the true between-class scatter."""
        mean = self._mean_sum / self._weight
        between_rows = _factor(self._mean_products / self._weight - np.outer(mean, mean), len(self.counts))
        total = self._within / self._weight
        total += between_rows.T @ between_rows
        return Statistics(mean, between_rows * np.sqrt(len(between_rows)), total)


def _factor(upper: Array, most_rank: int) -> Array:
    """R, of `most_rank` rows, with R'R equal to the semidefinite matrix that has this upper triangle."""
    triangle, pivots, rank, _ = lapack.dpstrf(upper, overwrite_a=True)
    rank = min(rank, most_rank)
    rows = np.zeros((most_rank, len(upper)))
    rows[:rank, pivots - 1] = np.triu(triangle[:rank])
    return rows
