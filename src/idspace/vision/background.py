"""The background model of a fixed camera: the scene as a temporal median, and each pixel's noise."""

from typing import NamedTuple

import cv2
import numpy as np

from idspace.arrays import Array, flat
from idspace.vision.geometry import shifted
from idspace.vision.registration import Scene

NOISE_BLUR = 5, 5  # pixels; neighbours pool their noise, since each has only a few samples
REGISTRATION_ERROR = 0.25  # pixels; the change that so small a shift makes at an edge counts as noise
# A scene moves if the frames miss it by more than this many grey levels, at each of these quantiles of its
# pixels. Changing light or a waving tree passes only one of the two.
MISFIT_QUANTILES, MOST_MISFIT = (0.5, 0.9), (3.5, 10)
MISFIT_BLOCK = 5  # pixels that are averaged each way, which takes out the sensor's noise


def temporal_median(frames: Array) -> Array:
    """Take the median of each pixel over time.

    Parameters
    ----------
    frames : ndarray of shape (frames, ...)
        Of an even number of frames, the higher of the two middle values is taken.

    Returns
    -------
    ndarray of shape (...)
        The medians, as float32.
    """
    # Sorting short contiguous rows is many times faster than np.median.
    histories = np.ascontiguousarray(flat(frames).T, dtype=np.float32)
    histories.sort(axis=1)
    return histories[:, len(frames) // 2].reshape(frames.shape[1:]).copy()


class Background(NamedTuple):
    """The empty scene of a stretch of video.

    Attributes
    ----------
    scene : Scene
        Its image.
    noise : ndarray of shape (height, width)
        Each pixel's median absolute deviation from it in grey levels, with an allowance at edges.
    moves : bool
        Whether the frames do not fit it, as when the camera moves too far to be followed.
    """

    scene: Scene
    noise: Array
    moves: bool


def learn_background(samples: Array) -> Background:
    """Estimate the empty scene, and how much each pixel varies about it.

    Shake and changes of exposure blur a plain median. So the samples are registered to that first median, and
    the median is taken again.

    Parameters
    ----------
    samples : ndarray of shape (frames, height, width)
        Frames in grey. Each pixel must show the scene in more than half of them.

    Returns
    -------
    Background
    """
    rough_scene = Scene(temporal_median(samples))
    shifts, terms = rough_scene.register(samples)
    steadied = np.stack([shifted(frame, -shift) for frame, shift in zip(samples, shifts, strict=True)])
    gains, offsets = terms[:, 0, None, None], terms[:, 1, None, None]
    scene = Scene(temporal_median((steadied - offsets) / gains))

    _, terms = scene.register(samples)
    residuals = (steadied - scene.expected(terms)).astype(np.float32)
    noise = cv2.blur(temporal_median(np.abs(residuals)), NOISE_BLUR) + REGISTRATION_ERROR * scene.slope
    return Background(scene, noise, _is_misfit(residuals))


def _is_misfit(residuals: Array) -> bool:
    block = MISFIT_BLOCK, MISFIT_BLOCK
    averaged = np.stack([cv2.blur(each, block)[::MISFIT_BLOCK, ::MISFIT_BLOCK] for each in residuals])
    misfit = temporal_median(np.abs(averaged))
    return bool((np.quantile(misfit, MISFIT_QUANTILES) > MOST_MISFIT).all())
