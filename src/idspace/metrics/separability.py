"""Class separability coefficients by Euclidean distance (Balazia and Sojka, 2016, equations 17-20)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array, group_means, squared_distances

BLOCK_DISTANCES = 2**22  # about the most distances that are held in memory at once


class Separability(NamedTuple):
    """Four measures of how well templates keep people apart.

    Attributes
    ----------
    dbi : float
        The Davies-Bouldin index. Lower is better, and for the other three higher is.
    di : float
        The Dunn index.
    sc : float
        The silhouette coefficient, in which a sample's own class includes the sample.
    fdr : float
        Fisher's discriminant ratio.
    """

    dbi: float
    di: float
    sc: float
    fdr: float


def separability(templates: ArrayLike, people: ArrayLike) -> Separability:
    """Measure how well templates keep people apart. Memory grows with their number, not with its square.

    Parameters
    ----------
    templates : array-like of shape (n_samples, n_components)
        The templates, of at least two people.
    people : array-like of shape (n_samples,)
        The person of each template.

    Returns
    -------
    coefficients : Separability
        The coefficients of equations 17 to 20 of Balazia and Sojka (2016).

    References
    ----------
    M. Balazia and P. Sojka, "Learning Robust Features for Gait Recognition by Maximum Margin Criterion",
    International Conference on Pattern Recognition (ICPR), 2016. arXiv:1609.04392.

    Examples
    --------
    >>> from idspace.metrics import separability
    >>> separability([[0], [2], [10], [12]], ["ann", "ann", "ben", "ben"]).di
    10.0
    """
    points = np.asarray(templates, dtype=float)
    _, labels, counts = np.unique(people, return_inverse=True, return_counts=True)
    if points.ndim != 2 or len(points) != len(labels) or not np.isfinite(points).all() or len(counts) < 2:
        raise ValueError("separability needs finite templates, a person for each, and at least two people")
    order = np.argsort(labels, kind="stable")
    points = points[order] - points.mean(axis=0)
    labels = labels[order]

    centroids = group_means(points, labels)
    to_centroid = np.linalg.norm(points - centroids[labels], axis=1)
    spreads = np.bincount(labels, to_centroid) / counts
    # A class of one sample has no spread, and two classes may have one centroid.
    with np.errstate(divide="ignore", invalid="ignore"):
        overlaps, gaps = _closest_rivals(centroids, spreads)
        silhouettes = [_silhouettes(points, labels, counts, rows) for rows in _blocks(len(points))]
        return Separability(
            dbi=float(overlaps.mean()),
            di=float(gaps.min() / spreads.max()),
            sc=float(np.concatenate(silhouettes).mean()),
            fdr=float(np.linalg.norm(centroids, axis=1).mean() / to_centroid.mean()),
        )


def _blocks(count: int) -> list[Array]:
    """The row numbers of a square matrix of distances, in blocks that fit in memory."""
    n_blocks = min(count, count**2 // BLOCK_DISTANCES + 1)
    return np.array_split(np.arange(count), n_blocks)


def _closest_rivals(centroids: Array, spreads: Array) -> tuple[Array, Array]:
    """For each class, its largest overlap with another, and the distance to the nearest other centroid.

    The overlap of two classes is the sum of their spreads over the distance between their centroids.
    """
    overlaps = np.empty(len(centroids))
    gaps = np.empty(len(centroids))
    for rows in _blocks(len(centroids)):
        distances = np.sqrt(squared_distances(centroids[rows], centroids))
        distances[np.arange(len(rows)), rows] = np.inf  # a class is not its own rival
        overlaps[rows] = ((spreads[rows, None] + spreads) / distances).max(axis=1)
        gaps[rows] = distances.min(axis=1)
    return overlaps, gaps


def _silhouettes(points: Array, labels: Array, counts: Array, rows: Array) -> Array:
    """The silhouette of each of `rows`. The points must be sorted by class."""
    in_block = np.arange(len(rows))
    distances = squared_distances(points[rows], points)
    distances[in_block, rows] = 0
    np.sqrt(distances, out=distances)

    class_starts = np.cumsum(counts) - counts
    mean_to_class = np.add.reduceat(distances, class_starts, axis=1) / counts
    to_own = mean_to_class[in_block, labels[rows]]
    mean_to_class[in_block, labels[rows]] = np.inf
    to_nearest_other = mean_to_class.min(axis=1)
    return np.asarray(np.nan_to_num((to_nearest_other - to_own) / np.maximum(to_own, to_nearest_other)))
