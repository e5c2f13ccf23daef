"""Finding the peaks of a sampled signal, and placing them between its samples.

`scipy.signal` is not used, because importing it takes longer than identifying a recording does.
"""

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array


def local_maxima(values: ArrayLike, axis: int = -1) -> Array:
    """Mark the samples that are at least as high as the one before, and higher than the one after.

    Parameters
    ----------
    values : array_like
        One or more signals. Negate them to find their minima.
    axis : int, default=-1
        The axis along which each signal runs.

    Returns
    -------
    ndarray of bool, of the shape of `values`
        True at each peak. The first and last samples are never peaks, nor is a NaN or its neighbour.
        Of a run of equal samples that is followed by a fall, the last is marked.

    Examples
    --------
    >>> local_maxima([3, 1, 2, 0, 4, 4, 1]).nonzero()[0].tolist()
    [2, 5]
    """
    signals = np.asarray(values).swapaxes(axis, -1)
    before, at, after = signals[..., :-2], signals[..., 1:-1], signals[..., 2:]
    is_peak = np.zeros(signals.shape, bool)
    is_peak[..., 1:-1] = (at >= before) & (at > after)
    return is_peak.swapaxes(axis, -1)


def parabolic_offset(before: ArrayLike, at: ArrayLike, after: ArrayLike) -> Array:
    """Locate the vertex of the parabola through three consecutive samples.

    Parameters
    ----------
    before, at, after : array_like
        The values at a peak or a valley, and on either side of it.

    Returns
    -------
    ndarray
        How far the vertex lies after the middle sample, in samples. At a peak or a valley this is from
        -0.5 to 0.5. Three samples on a straight line have no vertex, and give infinity or NaN.

    Examples
    --------
    >>> float(parabolic_offset(0, 3, 2))
    0.25
    """
    before, at, after = np.asarray(before), np.asarray(at), np.asarray(after)
    curvature = before - 2 * at + after
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray((before - after) / (2 * curvature))
