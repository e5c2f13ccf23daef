"""Averaging a series over time, which is its first axis."""

import numpy as np

from idspace.arrays import Array


def bin_means(series: Array, size: int) -> Array:
    """The mean of every `size` frames. Frames that fill no bin are left out."""
    count = len(series) // size
    frames = np.ascontiguousarray(series[: count * size])  # whole frames are then added at once
    return np.asarray(frames.reshape(count, size, *series.shape[1:]).mean(axis=1))


def moving_mean(series: Array, window: int) -> Array:
    """The mean of `window` frames about each frame. At either end the window shifts inward."""
    window = max(1, min(window, len(series)))
    sums = np.concatenate([np.zeros_like(series[:1]), np.cumsum(series, axis=0)])
    starts = (np.arange(len(series)) - window // 2).clip(0, len(series) - window)
    return np.asarray((sums[starts + window] - sums[starts]) / window)
