"""Boxes in an image, and the affine maps that cut them out."""

from typing import NamedTuple

import cv2
import numpy as np

from idspace.arrays import Array


class Box(NamedTuple):
    """A square from the brows to the chin, in pixels, by its centre."""

    x: float
    y: float
    size: float
    tilt: float = 0  # degrees, clockwise

    def transform(self, size: float, x: float, y: float) -> Array:
        """The affine map that sets the box upright, `size` wide, with its centre at `x`, `y`."""
        matrix = cv2.getRotationMatrix2D((self.x - 0.5, self.y - 0.5), self.tilt, size / self.size)
        return np.asarray(matrix + np.array([[0, 0, x - self.x], [0, 0, y - self.y]]))


def warp(image: Array, matrix: Array, size: tuple[int, int]) -> Array:
    """Apply an affine map, averaging first where it shrinks, so that fine detail does not alias."""
    zoom = np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    if zoom < 0.8:
        corners = (
            np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]])
            @ cv2.invertAffineTransform(matrix).T
        )
        extent = np.array(image.shape[::-1])
        low = corners.min(axis=0).clip(0, extent - 1).astype(int)
        high = (corners.max(axis=0) + 1).clip(low + 1, extent).astype(int)
        small = np.maximum(1, ((high - low) * zoom).round().astype(int))
        image = cv2.resize(
            image[low[1] : high[1], low[0] : high[0]], tuple(small), interpolation=cv2.INTER_AREA
        )
        step = (high - low) / small
        matrix = matrix @ np.vstack([np.column_stack([np.diag(step), low + (step - 1) / 2]), [0, 0, 1]])
    return cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
