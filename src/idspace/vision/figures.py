"""The main figure in one mask, and whether anyone else is in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.blobs import Blob, find_blobs, gather_body, mask_of

SHORTEST = 16  # pixels; anything shorter is not taken for a person
KEPT_HEIGHT = 128  # pixels; a taller mask is shrunk, so that a long track takes little memory
WIDEST_STRIDE = 0.8  # of the figure's height; anything wider includes a hard shadow or another person
TRUNK_WIDTH = 1 / 8  # of the figure's height; the trunk is the fullest band of columns of this width

# Blobs that lie apart from the main figure are a second person if they exceed all three of these.
COMPANION_HEIGHT = 0.45  # of the main figure's height
COMPANION_AREA = 0.25  # of the main figure's area
COMPANION_BULK = 0.12  # their area over the square of their own height, which a thin streak does not reach
# What is trimmed off a wide figure is a second person if one of its columns is fuller than this.
TOUCHING_COMPANION_HEIGHT = 0.6  # of the main figure's height
# A figure is two people side by side if the area of its upper half exceeds this.
LARGEST_UPPER_BODY = 0.25  # of the square of its height

# A frame that was cropped to the walker is mostly filled, and is not much wider than it is tall.
CROPPED_FILL = 0.75  # of the frame's height
WIDEST_CROPPED_FRAME = 1.1  # width over height


@dataclass(frozen=True)
class Figure:
    """One person's silhouette in one frame.

    Attributes
    ----------
    time : float
        The time of the frame, in seconds.
    shape : ndarray of shape (rows, columns)
        The mask within its bounding box, as uint8 from 0 to 255. It may be shrunk to `KEPT_HEIGHT` rows.
    left, top, width, height : int
        The bounding box, in pixels of the frame.
    middle : float
        The horizontal centre of mass of the upper half of the body, in pixels of the frame.
    frame : tuple of int
        The height and width of the frame.
    crowded : bool, default=False
        Whether a second person is seen beside this one.
    broad : bool, default=False
        Whether the figure is as wide as two bodies.
    """

    time: float
    shape: Array
    left: int
    top: int
    width: int
    height: int
    middle: float
    frame: tuple[int, int]
    crowded: bool = False
    broad: bool = False

    @property
    def fills_frame(self) -> bool:
        """Whether the frame fits the figure closely, as in a data set that is already cropped."""
        frame_height, frame_width = self.frame
        return (
            self.height >= CROPPED_FILL * frame_height and frame_width <= WIDEST_CROPPED_FRAME * frame_height
        )

    @property
    def at_side(self) -> bool:
        """Whether the figure touches the left or right edge of the frame."""
        return self.left <= 0 or self.left + self.width >= self.frame[1]

    @property
    def at_top(self) -> bool:
        """Whether the figure touches the top edge of the frame."""
        return self.top <= 0

    @property
    def at_bottom(self) -> bool:
        """Whether the figure touches the bottom edge of the frame."""
        return self.top + self.height >= self.frame[0]

    @property
    def cut_off(self) -> bool:
        """Whether the figure touches any edge, so that part of it may lie outside the frame."""
        return self.at_side or self.at_top or self.at_bottom


def find_figure(
    mask: Array, time: float, origin: tuple[int, int] = (0, 0), frame: tuple[int, int] | None = None
) -> Figure | None:
    """Find the main figure of a mask, without specks and with its broken parts joined.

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
    Figure or None
        None if nothing in the mask is tall enough.
    """
    # Labelling only the box around the foreground is much faster than labelling the whole mask.
    x, y, width, height = cv2.boundingRect(mask)
    if height < SHORTEST:
        return None
    labels, blobs = find_blobs(mask[y : y + height, x : x + width])
    body, others = gather_body(blobs)
    shape = mask_of(body, labels)
    top, left = origin[0] + y + body.top, origin[1] + x + body.left
    crowded = _has_companion(body, others)

    if shape.shape[1] > WIDEST_STRIDE * len(shape):
        shape, (down, across), touches_companion = _trimmed_to_stride(shape)
        top, left = top + down, left + across
        crowded = crowded or touches_companion
    height, width = shape.shape
    if height < SHORTEST:
        return None

    upper_area, upper_middle = _upper_body(shape)
    return Figure(
        time=time,
        shape=_shrunk(shape),
        left=left,
        top=top,
        width=width,
        height=height,
        middle=left + upper_middle,
        frame=frame or (mask.shape[0], mask.shape[1]),
        crowded=crowded,
        broad=upper_area > LARGEST_UPPER_BODY * height**2,
    )


def _has_companion(body: Blob, others: list[Blob]) -> bool:
    """Whether the blobs that are not part of `body` make up a second person."""
    if not others:
        return False
    second, _ = gather_body(others)
    return (
        second.height > COMPANION_HEIGHT * body.height
        and second.area > COMPANION_AREA * body.area
        and second.area > COMPANION_BULK * second.height**2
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
