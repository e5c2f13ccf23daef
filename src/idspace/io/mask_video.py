"""Videos that are already masks: figures of one grey level on a background of another."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.io.video import Frame, read_frames

CHECKS_A_SECOND = 2
LEAST_CONTRAST = 128  # grey levels between the figures and the background
NOISE = 12  # grey levels; compression moves most pixels of a plain area by less
OUTLINE = np.ones((5, 5), np.uint8)  # the pixels about an outline, which scaling and compression blur
MOST_STRAYS = 0.15  # pixels of neither level away from the outlines, for each pixel of a figure
LEAST_FIGURE = 0.002  # of the frame; a frame that shows less is blank


def is_mask_video(path: Path) -> bool:
    """Tell whether a video shows masks throughout. Of any other, only the first frames need to be decoded.

    Parameters
    ----------
    path : Path
        A file that FFmpeg decodes.

    Returns
    -------
    bool
    """
    shows_a_figure = False
    for frame in read_frames(path, highest_rate=CHECKS_A_SECOND):
        contrast = _contrast(frame.luma)
        if np.mean(contrast > NOISE) < LEAST_FIGURE:
            continue
        figures = _figures(contrast)
        outside, inside = cv2.dilate(figures, OUTLINE) == 0, cv2.erode(figures, OUTLINE) == 1
        strays = (outside & (contrast > NOISE)) | (inside & (contrast < contrast.max() - 3 * NOISE))
        if strays.mean() > MOST_STRAYS * figures.mean() + LEAST_FIGURE / 2:
            return False
        shows_a_figure = shows_a_figure or bool(figures.any())
    return shows_a_figure


def read_mask_video(path: Path, rate: float | None) -> Iterator[tuple[Frame, Array]]:
    """Read a video for which `is_mask_video` holds.

    Parameters
    ----------
    path, rate
        As for `read_frames`.

    Yields
    ------
    frame : Frame
        Each frame.
    mask : ndarray of shape (height, width)
        Ones for the figures in it and zeros elsewhere, as uint8.
    """
    for frame in read_frames(path, rate):
        yield frame, _figures(_contrast(frame.luma))


def _figures(contrast: Array) -> Array:
    return np.asarray(contrast > max(LEAST_CONTRAST, contrast.max()) // 2).view(np.uint8)


def _contrast(luma: Array) -> Array:
    """How far each pixel is from the background, which is what most of the border shows."""
    border = np.concatenate([luma[0], luma[-1], luma[:, 0], luma[:, -1]])
    return np.abs(luma.astype(np.int16, order="C") - int(np.median(border)))
