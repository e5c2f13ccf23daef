"""Smoothing what is measured on each frame of a track."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idspace.arrays import Array, row_medians


def running_median(values: Array, reach: int) -> Array:
    """Apply a median filter, reflecting the series at its ends.

    Parameters
    ----------
    values : ndarray of shape (frames,)
        The series.
    reach : int
        The number of frames on each side of the window's centre.

    Returns
    -------
    ndarray of shape (frames,)
        The median of each window.
    """
    padded = np.pad(values, reach, mode="reflect")
    return row_medians(sliding_window_view(padded, 2 * reach + 1))
