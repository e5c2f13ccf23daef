"""The figures in one mask: each person's silhouette, and where it stands in the frame."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.blobs import Blob, find_blobs, gather_body, is_one_blob, mask_of

SHORTEST = 16  # pixels; anything shorter is not taken for a person
KEPT_HEIGHT = 128  # pixels; a taller mask is shrunk, so that a long track takes little memory
WIDEST_STRIDE = 0.8  # of the figure's height; anything wider includes a hard shadow or another person
TRUNK_WIDTH = 1 / 8  # of the figure's height; the trunk is the fullest band of columns of this width

# What lies apart from the largest figure is a further one if it exceeds all of these.
SHORTEST_COMPANION = 32  # pixels
LEAST_HEIGHT_SHARE = 0.3  # of the largest figure's height
LEAST_BULK = 0.1  # its area over the square of its own height, which a thin streak does not reach
# What is trimmed off a wide figure is a second person if one of its columns is fuller than this.
TOUCHING_COMPANION_HEIGHT = 0.6  # of the figure's height
# A figure is two people side by side if the area of its upper half exceeds this.
LARGEST_UPPER_BODY = 0.25  # of the square of its height

# A frame that was cropped to the walker is mostly filled, and is not much wider than it is tall.
CROPPED_FILL = 0.75  # of the frame's height
WIDEST_CROPPED_FRAME = 1.1  # width over height


class Figure(NamedTuple):
    """One person's silhouette in one frame.

    Attributes
    ----------
    time : float
        The time of the frame, in seconds.
    shape : ndarray of shape (rows, columns)
        The mask within its bounding box, as uint8 from 0 to 255, at any scale.
    left, top, width, height : float
        The bounding box, in pixels of the frame.
    middle : float
        The horizontal centre of mass of the upper half of the body, in pixels of the frame.
    at_side, at_top, at_bottom : bool, default=False
        Which edges of the frame the figure touches.
    fills_frame : bool, default=False
        Whether the frame fits the figure closely, as in a data set that is already cropped.
    merged : bool, default=False
        Whether the silhouette may hold a second person.
    clothes : ndarray, optional
        The colours of the body from head to foot, as `idspace.vision.clothes` gives them. Masks have none.
    heading : float, optional
        Which way the body faces, in radians: 0 is toward the camera, and a quarter turn is to the right.
        Only the pose network can tell.
    """

    time: float
    shape: Array
    left: float
    top: float
    width: float
    height: float
    middle: float
    at_side: bool = False
    at_top: bool = False
    at_bottom: bool = False
    fills_frame: bool = False
    merged: bool = False
    clothes: Array | None = None
    heading: float | None = None

    @property
    def cut_off(self) -> bool:
        """Whether the figure touches any edge, so that part of it may lie outside the frame."""
        return self.at_side or self.at_top or self.at_bottom

    @property
    def is_given(self) -> bool:
        """Whether the user gave its mask, which was thus not cut out of a picture here."""
        return self.clothes is None

    @property
    def is_subtracted(self) -> bool:
        """Whether it was found by background subtraction."""
        return not self.is_given and self.heading is None

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The left, top, width and height."""
        return self.left, self.top, self.width, self.height

    def within(self, image: Array, zoom: float = 1) -> Array:
        """The part of the frame `image`, which has `zoom` times the figure's scale, that lies in the box."""
        left, top, width, height = (zoom * length for length in self.box)
        return image[int(top) : int(top + height) + 1, int(left) : int(left + width) + 1]

    def zoomed(self, zoom: float) -> Self:
        """The same figure in a frame that is `zoom` times as large."""
        if zoom == 1:
            return self
        left, top, width, height = (zoom * length for length in self.box)
        return self._replace(left=left, top=top, width=width, height=height, middle=zoom * self.middle)


class FrameFigures(NamedTuple):
    """Everyone who is found in one frame. Masks, background subtraction and the networks all give these.

    Attributes
    ----------
    time : float
        The time of the frame, in seconds.
    figures : list of Figure
        In pixels of the recording, as a player shows it.
    scene_moves : bool, default=False
        Whether background subtraction could not look for anyone, since the scene does not keep still.
    follows_cut : bool, default=False
        Whether the video was cut before this frame, so that whoever stands in the same place may be another.
    """

    time: float
    figures: list[Figure]
    scene_moves: bool = False
    follows_cut: bool = False


def find_figures(
    mask: Array, time: float, origin: tuple[int, int] = (0, 0), frame: tuple[int, int] | None = None
) -> list[Figure]:
    """Find the figures of a mask, without specks and with their broken parts joined.

    Parameters
    ----------
    mask : ndarray of shape (height, width)
        The foreground, as uint8 that is 0 or 1.
    time : float
        The time of the frame, in seconds.
    origin : tuple of int, default=(0, 0)
        The row and column of the frame at which the mask starts, if it covers only a part.
    frame : tuple of int, optional
        The height and width of the frame. By default they are the mask's.

    Returns
    -------
    list of Figure
        The largest first. It is empty if nothing in the mask is tall enough.
    """
    # Labelling only the box around the foreground is much faster than labelling the whole mask.
    x, y, width, height = cv2.boundingRect(mask)
    if height < SHORTEST:
        return []
    frame = frame or (mask.shape[0], mask.shape[1])
    figures = []
    for shape, top, left in _shapes_of_bodies(mask[y : y + height, x : x + width]):
        if figure := _figure_of(shape, time, origin[0] + y + top, origin[1] + x + left, frame):
            figures.append(figure)
    return figures


def _shapes_of_bodies(mask: Array) -> list[tuple[Array, int, int]]:
    """Each body of a tightly cut mask by itself, as 0 and 255, with the row and column at which it starts."""
    if is_one_blob(mask):  # as most are, and counting blobs takes a fraction of the time of measuring them
        return [(mask * np.uint8(255), 0, 0)]
    labels, blobs = find_blobs(mask)
    return [(mask_of(body, labels), body.top, body.left) for body in _bodies_among(blobs)]


def _bodies_among(blobs: list[Blob]) -> list[Blob]:
    largest, others = gather_body(blobs)
    bodies = [largest]
    while others:
        body, others = gather_body(others)
        is_tall = body.height > max(SHORTEST_COMPANION, LEAST_HEIGHT_SHARE * largest.height)
        if is_tall and body.area > LEAST_BULK * body.height**2:
            bodies.append(body)
    return bodies


def _figure_of(shape: Array, time: float, top: int, left: int, frame: tuple[int, int]) -> Figure | None:
    touches_companion = False
    if shape.shape[1] > WIDEST_STRIDE * len(shape):
        shape, (down, across), touches_companion = _trimmed_to_stride(shape)
        top, left = top + down, left + across
    height, width = shape.shape
    if height < SHORTEST:
        return None

    frame_height, frame_width = frame
    is_narrow_frame = frame_width <= WIDEST_CROPPED_FRAME * frame_height
    upper_area, upper_middle = _upper_body(shape)
    return Figure(
        time=time,
        shape=_shrunk(shape),
        left=left,
        top=top,
        width=width,
        height=height,
        middle=left + upper_middle,
        at_side=left <= 0 or left + width >= frame_width,
        at_top=top <= 0,
        at_bottom=top + height >= frame_height,
        fills_frame=is_narrow_frame and height >= CROPPED_FILL * frame_height,
        merged=touches_companion or upper_area > LARGEST_UPPER_BODY * height**2,
    )


def _trimmed_to_stride(shape: Array) -> tuple[Array, tuple[int, int], bool]:
    """Cut a mask down to the width of a stride about the trunk.

    Returns what is left, the row and column at which that starts, and whether a person was cut away.
    """
    column_heights = np.count_nonzero(shape, axis=0)
    band = np.ones(int(TRUNK_WIDTH * len(shape)) + 1)
    trunk = int(np.convolve(column_heights, band, "same").argmax())
    reach = int(WIDEST_STRIDE / 2 * len(shape))
    first_column = min(max(0, trunk - reach), shape.shape[1] - 1)
    stride = slice(first_column, trunk + reach + 1)

    left, top, width, height = cv2.boundingRect(shape[:, stride])
    left += first_column
    column_heights[stride] = 0
    person_cut_away = bool(column_heights.max() > TOUCHING_COMPANION_HEIGHT * height)
    return shape[top : top + height, left : left + width], (top, left), person_cut_away


def _upper_body(shape: Array) -> tuple[float, float]:
    """The area and the horizontal centre of mass of a mask's upper half, in pixels."""
    height, width = shape.shape
    column_sums = cv2.reduce(shape[: height // 2], 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)[0]
    total = float(column_sums.sum())
    column_centres = np.arange(0.5, width)
    return total / 255, float(column_sums @ column_centres) / total


def _shrunk(shape: Array) -> Array:
    height, width = shape.shape
    if height <= KEPT_HEIGHT:
        return shape
    kept_width = max(1, width * KEPT_HEIGHT // height)
    return cv2.resize(shape, (kept_width, KEPT_HEIGHT), interpolation=cv2.INTER_AREA)
