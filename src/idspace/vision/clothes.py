"""The colours of a body from head to foot. They tell people apart within one video, and are never stored."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.figures import Figure

if TYPE_CHECKING:
    from idspace.io.video import Frame

BANDS = 8  # from the head to the feet
ROWS_A_BAND, COLUMNS = 4, 16  # of the grid on which a figure is sampled
INSIDE = 4  # the power of a cell's coverage that is its weight, so that cells on the outline count little
LEAST_WEIGHT = 1e-6  # so that an empty band has a colour too

DARK_LEVEL = 40  # grey levels added before the logarithm, so that noise in dark clothes counts little
NEUTRAL_CHROMA = 128
CHROMA_WEIGHT = 1.5  # against brightness
LIGHT_SHARE = 0.3  # of a change of brightness that is common to all bands, which is put down to the light


def dressed(figure: Figure, frame: "Frame") -> Figure:
    """Measure the mean colour of each band of a body.

    Parameters
    ----------
    figure : Figure
        In pixels of the frame.
    frame : Frame
        The frame in which it was found.

    Returns
    -------
    Figure
        With `clothes` of shape (3, BANDS): the logarithm of brightness, and chroma over brightness. A change
        of light then adds a constant to the first row, and leaves the others as they are.
    """
    planes = (
        figure.shape,
        figure.within(frame.luma),
        *(figure.within(each, zoom=0.5) for each in frame.chroma),
    )
    grid = COLUMNS, BANDS * ROWS_A_BAND
    cells = [cv2.resize(plane, grid, interpolation=cv2.INTER_AREA) for plane in planes]
    coverage, *colours = np.array(cells, np.float32).reshape(len(cells), BANDS, -1)
    weights = (coverage / 255) ** INSIDE + LEAST_WEIGHT
    luma, *chroma = (colours * weights).sum(axis=2) / weights.sum(axis=1)
    brightness = luma + DARK_LEVEL
    hues = [CHROMA_WEIGHT * (plane - NEUTRAL_CHROMA) / brightness for plane in chroma]
    return figure._replace(clothes=np.array([np.log(brightness), *hues]))


def clothes_distance(first: Array | None, second: Array | None) -> float:
    """How unlike two figures' clothes are: the root mean square over the bands. Masks give 0."""
    if first is None or second is None:
        return 0
    difference = first - second
    difference[0] -= LIGHT_SHARE * difference[0].mean()
    return float(np.sqrt(np.square(difference).sum() / BANDS))
