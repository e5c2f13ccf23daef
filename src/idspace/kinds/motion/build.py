"""The body's build: the distances between every two joints. It needs no cycle, so every frame counts."""

from functools import lru_cache

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.kinds.observation import Layout

# A distance is summed up by its quartiles, which do not mind a tracker's slips. The median is the build, and
# the other two add how the distance varies.
QUANTILES = 0.25, 0.5, 0.75
MOST_FRAMES = 600
MOST_DISTANCES = 10_000_000  # over all the frames, which bounds time and memory for very many joints


def build_of(positions: Array) -> Array:
    """Measure the build from a whole walk.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In metres. Frames in which joints are lost are passed over.

    Returns
    -------
    ndarray of shape (quantiles, pairs)
        As `distance_quantiles` gives it.
    """
    tracked = np.flatnonzero(np.isfinite(positions[:, 0, 0]))
    most = min(MOST_FRAMES, 2 * MOST_DISTANCES // positions.shape[1] ** 2)
    return distance_quantiles(positions[tracked[spread_out(len(tracked), most)]])


def distance_quantiles(poses: Array) -> Array:
    """Take the `QUANTILES` of the distance between every two joints.

    Parameters
    ----------
    poses : ndarray of shape (..., frames, joints, 3)

    Returns
    -------
    ndarray of shape (..., quantiles, pairs)
        As float32. The pairs are in the order of `np.triu_indices(joints, 1)`.
    """
    first, second = _pairs(poses.shape[-2])
    paths = np.ascontiguousarray(np.moveaxis(poses, -3, -1), np.float32)  # frames last, which sorts fastest
    offsets = paths.take(first, axis=-3)
    offsets -= paths.take(second, axis=-3)
    squares = np.einsum("...af,...af->...f", offsets, offsets)
    squares.sort()
    ranks = np.rint(np.multiply(QUANTILES, squares.shape[-1] - 1)).astype(int)
    return np.asarray(np.sqrt(squares[..., ranks]).swapaxes(-1, -2))


@lru_cache(maxsize=16)
def common_pairs(first: Layout, second: Layout) -> tuple[Array, Array]:
    """The places of the pairs of joints that two sorted layouts share, among all the pairs of each."""
    _, in_first, in_second = np.intersect1d(first, second, return_indices=True)
    return _pair_indices(in_first, len(first)), _pair_indices(in_second, len(second))


def _pair_indices(joints: Array, count: int) -> Array:
    """The places of the pairs among some rising `joints`, in the order of all the pairs of `count` joints."""
    first, second = (joints[indices] for indices in _pairs(len(joints)))
    return np.asarray(first * (2 * count - first - 1) // 2 + second - first - 1)


@lru_cache(maxsize=16)
def _pairs(count: int) -> tuple[Array, ...]:
    return np.triu_indices(count, 1)
