"""Removing a walker's soft shadow from the pixels that differ from the background.

Contrast here is Weber contrast: the change in brightness, as a share of the scene's brightness.
"""

from typing import NamedTuple

import cv2
import numpy as np

from idspace.arrays import Array

# A shadow's contrast is taken to lie between these two. Anything darker or brighter is the body.
DARKEST_SHADOW = -0.6
BRIGHTEST_SHADOW = 0.25
# A pixel is also the body if its contrast is this much stronger than that of its neighbourhood.
SHARP_DETAIL = 0.027
LEAST_LEG_CONTRAST = 0.2  # in the lower half, a gap in the body is filled only above this contrast

THREE_ROWS = np.ones((3, 1), np.uint8)
VECTOR_PIXELS = 32  # OpenCV filters rows twice as fast if their length is a multiple of this


class _KernelSide(NamedTuple):
    """A length that grows with the walker."""

    share: float  # of the height of the region that has changed
    least: int = 1  # pixels

    def pixels(self, height: int) -> int:
        """The length in a region of this height. It is made odd, so that a kernel has a centre."""
        length = max(self.least, int(self.share * height))
        return length if length % 2 else length + 1


NEIGHBOURHOOD = _KernelSide(share=0.04, least=5)  # against which sharp detail is measured
BODY_WIDTH = _KernelSide(share=0.26)  # the widest gap between two outlines that is filled
HOLE_HEIGHT = _KernelSide(share=0.04, least=5)  # of the holes that are closed, whatever their contrast
HOLE_WIDTH = _KernelSide(share=0.025, least=3)
TRUNK = 0.14, 0.48  # from and to these shares of the height
TRUNK_HOLE_HEIGHT, TRUNK_HOLE_WIDTH = _KernelSide(share=0.1), _KernelSide(share=0.12)


def without_shadow(contrast: Array, changed: Array, recoloured: Array | None) -> Array:
    """Separate the body from its shadow.

    A shadow is soft, darkens only moderately, and keeps the scene's hue. Pixels that are unlike that are
    surely the body. Plain clothes can look like shadow, so what lies between such pixels is the body too.

    Parameters
    ----------
    contrast : ndarray of shape (height, width)
        Each pixel's contrast with the empty scene, in a box around what has changed.
    changed : ndarray of bool, of shape (height, width)
        Where the frame differs from the scene by more than noise.
    recoloured : ndarray of bool, of shape (height, width), or None
        Where it differs in hue, if the video has colour.

    Returns
    -------
    ndarray of shape (height, width)
        The mask of the body, as uint8 that is 0 or 1.
    """
    height = len(contrast)
    body = changed & _unlike_shadow(contrast)
    if recoloured is not None:
        body |= recoloured
    # The opening removes thin horizontal lines, such as the edge of a shadow on the ground.
    mask: Array = cv2.morphologyEx(body.view(np.uint8), cv2.MORPH_OPEN, THREE_ROWS)

    # Shadow shows between the legs but not within the upper body, where any change at all will do.
    may_be_body = np.abs(contrast) > LEAST_LEG_CONTRAST
    may_be_body[: height // 2] |= changed[: height // 2]
    between_outlines = _closed(mask, rows=1, columns=BODY_WIDTH.pixels(height))
    mask |= between_outlines & may_be_body

    mask = _closed(mask, rows=HOLE_HEIGHT.pixels(height), columns=HOLE_WIDTH.pixels(height))
    # A shirt that is as bright as the scene shows no change at all, but a trunk has no gaps.
    trunk = slice(*(int(share * height) for share in TRUNK))
    mask[trunk] |= _closed(mask, TRUNK_HOLE_HEIGHT.pixels(height), TRUNK_HOLE_WIDTH.pixels(height))[trunk]
    return mask


def _unlike_shadow(contrast: Array) -> Array:
    """Mark the pixels that are too dark, too bright or too sharply outlined for a shadow."""
    side = NEIGHBOURHOOD.pixels(len(contrast))
    detail = contrast - cv2.blur(contrast, (side, side))
    # The sign picks the inner side of an outline, whether the body is darker or brighter than the scene.
    is_sharp = detail * np.sign(contrast) > SHARP_DETAIL
    return np.asarray((contrast < DARKEST_SHADOW) | (contrast > BRIGHTEST_SHADOW) | is_sharp)


def _closed(mask: Array, rows: int, columns: int) -> Array:
    """Morphological closing with a rectangle."""
    # Without empty columns at the sides, the gap between the body and the border would be closed too.
    width = mask.shape[1]
    filler = -(width + 2 * columns) % VECTOR_PIXELS
    padded = cv2.copyMakeBorder(mask, 0, 0, columns, columns + filler, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((rows, columns), np.uint8))
    return closed[:, columns : columns + width]
