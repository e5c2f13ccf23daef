"""Wavelet feature faces (Liu and Feng, 2013, section 4.1)."""

import numpy as np

from idspace.arrays import Array
from idspace.errors import IdspaceError


def wavelet_approximation(images: Array, wavelet: str = "db4", level: int = 1) -> Array:
    """The low-pass band of each image. One level of db4 takes 112 rows of 92 to 59 rows of 49."""
    import pywt  # loaded on first use, since most methods do without it

    if wavelet not in pywt.wavelist(kind="discrete"):
        raise IdspaceError(f"unknown wavelet {wavelet!r}")
    for _ in range(level):
        images, _details = pywt.dwt2(images, wavelet)
    return np.asarray(images)
