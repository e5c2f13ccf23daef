"""The MMC paper's class separability coefficients (equations 17-20), by Euclidean distance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array, group_means, squared_distances

BLOCK_DISTANCES = 2**22


class Separability(NamedTuple):
    dbi: float  # Davies-Bouldin index: lower is better
    di: float  # Dunn index
    sc: float  # silhouette coefficient, where a sample's own class includes the sample
    fdr: float  # Fisher's discriminant ratio


def separability(templates: ArrayLike, people: ArrayLike) -> Separability:
    """Of `templates` (samples, size). Memory grows with their number, not with its square."""
    points, labels = np.asarray(templates, dtype=float), np.unique(people, return_inverse=True)[1]
    if points.ndim != 2 or len(points) != len(labels) or not np.isfinite(points).all() or not labels.any():
        raise ValueError("separability needs finite templates, a person for each, and at least two people")
    order = np.argsort(labels, kind="stable")
    points, labels, counts = points[order] - points.mean(axis=0), labels[order], np.bincount(labels)
    centres = group_means(points, labels)
    offsets = np.linalg.norm(points - centres[labels], axis=1)
    spreads = np.bincount(labels, offsets) / counts
    worst, closest = np.empty(len(centres)), np.inf
    with np.errstate(divide="ignore", invalid="ignore"):
        for rows in _blocks(len(centres)):
            apart = np.sqrt(squared_distances(centres[rows], centres))
            apart[np.arange(len(rows)), rows] = np.inf
            worst[rows], closest = (
                ((spreads[rows, None] + spreads) / apart).max(axis=1),
                min(closest, apart.min()),
            )
        return Separability(
            float(worst.mean()),
            float(closest / spreads.max()),
            float(
                np.mean(
                    np.concatenate(
                        [_silhouettes(points, labels, counts, rows) for rows in _blocks(len(points))]
                    )
                )
            ),
            float(np.linalg.norm(centres, axis=1).mean() / offsets.mean()),
        )


def _blocks(count: int) -> list[Array]:
    return np.array_split(np.arange(count), min(count, count**2 // BLOCK_DISTANCES + 1))


def _silhouettes(points: Array, labels: Array, counts: Array, rows: Array) -> Array:
    distances, here = squared_distances(points[rows], points), np.arange(len(rows))
    distances[here, rows] = 0
    means = np.add.reduceat(np.sqrt(distances, out=distances), np.cumsum(counts) - counts, axis=1) / counts
    own = means[here, labels[rows]]
    means[here, labels[rows]] = np.inf
    other = means.min(axis=1)
    return np.asarray(np.nan_to_num((other - own) / np.maximum(own, other)))
