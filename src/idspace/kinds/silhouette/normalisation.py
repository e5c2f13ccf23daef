"""Size normalisation and horizontal alignment of a silhouette."""

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.figures import Figure

HEIGHT, WIDTH = 64, 44  # pixels; the usual size of a silhouette in gait recognition


def normalised(figure: Figure) -> Array:
    """Scale a figure to the standard height, and centre its upper body.

    The upper body is used because the legs swing, and would move the centre from frame to frame.

    Parameters
    ----------
    figure : Figure
        The figure in one frame.

    Returns
    -------
    ndarray of shape (HEIGHT, WIDTH)
        The silhouette as uint8, from 0 to 255.
    """
    zoom = HEIGHT / figure.height
    exact_width = figure.width * zoom
    whole_width = max(1, round(exact_width))
    interpolation = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    resized = cv2.resize(figure.shape, (whole_width, HEIGHT), interpolation=interpolation)

    # One warp undoes the rounding of the width and centres the body, both to a fraction of a pixel.
    stretch = exact_width / whole_width
    middle = (figure.middle - figure.left) * zoom
    half_pixel = (stretch - 1) / 2  # OpenCV stretches about the first pixel's centre, not its left edge
    shift = WIDTH / 2 - middle + half_pixel
    return cv2.warpAffine(resized, np.array([[stretch, 0, shift], [0, 1, 0]]), (WIDTH, HEIGHT))
