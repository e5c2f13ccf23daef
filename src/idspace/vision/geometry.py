"""Boxes in an image, and the affine maps that cut them out.

A box is measured from the image's corner, so the first pixel's centre is at (0.5, 0.5). OpenCV's affine maps
put that centre at (0, 0).
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from idspace.arrays import Array

HALF_PIXEL = 0.5  # the difference between a box's coordinates and OpenCV's
SAME_PLACE = 0.35  # two boxes are on one face if their centres are closer than this share of a box's size
ALIASING_ZOOM = 0.8  # an image that shrinks to less than this is averaged before it is interpolated


class Box(NamedTuple):
    """A square in an image. About a face, it reaches from the brows to the chin.

    Attributes
    ----------
    x, y : float
        Its centre, in pixels.
    size : float
        The length of its side, in pixels.
    tilt : float, default=0
        Its clockwise rotation, in degrees.
    """

    x: float
    y: float
    size: float
    tilt: float = 0

    def is_centred_on(self, other: Box, within: float = SAME_PLACE) -> bool:
        """Whether this box's centre lies near that of `other`: `within` this share of the size of `other`."""
        return bool(np.hypot(self.x - other.x, self.y - other.y) < within * other.size)

    def overlaps(self, other: Box) -> bool:
        """Whether the two are on one face."""
        return self.is_centred_on(other) or other.is_centred_on(self)

    def zoomed(self, zoom: float) -> Box:
        """The same box in an image that is `zoom` times as large."""
        return Box(zoom * self.x, zoom * self.y, zoom * self.size, self.tilt)

    def rectangle(self, width: int, height: int) -> tuple[int, int, int, int]:
        """The upright square's x, y, width and height in whole pixels, within an image of this size."""
        left, right = (
            np.clip([self.x - self.size / 2, self.x + self.size / 2], 0, width).round().astype(int).tolist()
        )
        top, bottom = (
            np.clip([self.y - self.size / 2, self.y + self.size / 2], 0, height).round().astype(int).tolist()
        )
        return left, top, right - left, bottom - top

    def transform(self, size: float, x: float, y: float) -> Array:
        """Make the affine map that sets the box upright, at a given size and place.

        Parameters
        ----------
        size : float
            The length of the box's side in the new image, in pixels.
        x, y : float
            The box's centre in the new image, in pixels.

        Returns
        -------
        ndarray of shape (2, 3)
            The map, as `warp` takes it.
        """
        centre = self.x - HALF_PIXEL, self.y - HALF_PIXEL
        rotation_and_zoom = cv2.getRotationMatrix2D(centre, self.tilt, size / self.size)
        translation = np.array([[0, 0, x - self.x], [0, 0, y - self.y]])
        return np.asarray(rotation_and_zoom + translation)


def warp(image: Array, matrix: Array, size: tuple[int, int]) -> Array:
    """Apply an affine map, without letting fine detail alias where it shrinks the image.

    Parameters
    ----------
    image : ndarray of shape (height, width) or (height, width, channels)
        The image. Its border is repeated wherever the map reaches beyond it.
    matrix : ndarray of shape (2, 3)
        The map from the image to the result.
    size : tuple of int
        The width and height of the result.

    Returns
    -------
    ndarray
        The result, of the image's type.
    """
    return warp_each([image], matrix, size)[0]


def warp_each(images: Sequence[Array] | Array, matrix: Array, size: tuple[int, int]) -> list[Array]:
    """What `warp` gives for each of `images`, which are all of one size. They share the planning."""
    zoom = np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    if zoom < ALIASING_ZOOM:
        images, matrix = _shrunk_by_averaging(images, matrix, size, zoom)
    return [cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE) for image in images]


def _shrunk_by_averaging(
    images: Sequence[Array] | Array, matrix: Array, size: tuple[int, int], zoom: float
) -> tuple[list[Array], Array]:
    """Shrink the part of each image that the map reads, and return those with the map to the result."""
    start, stop = _source_region(images[0], matrix, size)
    (left, top), (right, bottom) = start, stop
    small_size = np.maximum(1, ((stop - start) * zoom).round().astype(int))
    shrunk = [
        cv2.resize(image[top:bottom, left:right], small_size.tolist(), interpolation=cv2.INTER_AREA)
        for image in images
    ]

    pixel_size = (stop - start) / small_size
    first_centre = start + (pixel_size - 1) / 2
    small_to_image = np.vstack([np.column_stack([np.diag(pixel_size), first_centre]), [0, 0, 1]])
    return shrunk, matrix @ small_to_image


def _source_region(image: Array, matrix: Array, size: tuple[int, int]) -> tuple[Array, Array]:
    """The (x, y) at which the part of `image` that the map reads starts and stops. It is never empty."""
    width, height = size
    result_corners = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]])
    corners = result_corners @ cv2.invertAffineTransform(matrix).T
    image_size = np.array(image.shape[1::-1])
    start = corners.min(axis=0).clip(0, image_size - 1).astype(int)
    stop = (corners.max(axis=0) + 1).clip(start + 1, image_size).astype(int)
    return start, stop


def shifted(image: Array, shift: Array) -> Array:
    """Move an image by whole pixels, repeating its border to fill the gap.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The image.
    shift : ndarray of shape (2,)
        How many pixels to move it down and to the right.

    Returns
    -------
    ndarray of shape (height, width)
        The moved image, or `image` itself if the shift is zero.
    """
    if not shift.any():
        return image
    down, right = shift
    translation = np.array([[1, 0, right], [0, 1, down]], dtype=float)
    return cv2.warpAffine(
        image, translation, image.shape[::-1], flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )
