"""A walk's averaged silhouettes as another view, segmentation, ground or coat might show them."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from idspace.arrays import Array


class Coat(NamedTuple):
    """The rows that a drawn coat covers, and whether it hangs straight down from its widest part."""

    collar: int
    hem: int
    hangs: bool


# All were chosen with the features that they serve. Each change is made in both directions.
LEAN = 0.09  # of the height
ZOOM = 0.11  # about the crown, as when grass hides the feet or a shadow lengthens them
DROP = 1.5  # pixels by which the head is lowered, with the soles in place
COATS = Coat(collar=10, hem=38, hangs=True), Coat(collar=9, hem=34, hangs=False)
COAT_THICKNESS = 2  # pixels on each side
COAT_BLUR = 0.7  # pixels


def altered_copies(images: Array) -> Array:
    """Copies of `images`, which are float32 of shape (images, height, width), along a new first axis."""
    channels = np.moveaxis(images, 0, -1)  # OpenCV alters all the images at once, as the channels of one
    height, width = channels.shape[:2]
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    copies = [
        *(cv2.warpAffine(channels, np.array(matrix), (width, height)) for matrix in _warps(height, width)),
        cv2.erode(channels, cross),
        cv2.dilate(channels, cross),
        channels[:, ::-1],
        *(_in_coat(channels, coat) for coat in COATS),
    ]
    return np.stack([np.moveaxis(np.atleast_3d(copy), -1, 0) for copy in copies])


def _warps(height: int, width: int) -> Iterator[list[list[float]]]:
    """Affine maps that lean, resize and shorten a figure."""
    middle = (width - 1) / 2
    for sign in (1, -1):
        lean, drop, zoom = sign * LEAN, sign * DROP, 1 + sign * ZOOM
        yield [[1, lean, -lean * height / 3], [0, 1, 0]]  # about the chest, on which a figure is centred
        yield [[1, 0, 0], [0, 1 - drop / height, drop]]
        yield [[zoom, 0, (1 - zoom) * middle], [0, zoom, 0]]


def _in_coat(channels: Array, coat: Coat) -> Array:
    widened = cv2.dilate(channels, np.ones((1, 2 * COAT_THICKNESS + 1), np.uint8))
    cloth = np.atleast_3d(cv2.GaussianBlur(widened, (0, 0), COAT_BLUR))[coat.collar : coat.hem]
    if coat.hangs:
        cloth = np.maximum.accumulate(cloth, axis=0)
    dressed = channels.copy()
    dressed[coat.collar : coat.hem] = np.maximum(dressed[coat.collar : coat.hem], cloth)
    return dressed
