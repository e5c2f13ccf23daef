"""The figure in one mask: specks removed, broken parts joined, company noticed."""

from dataclasses import dataclass

import cv2
import numpy as np

from idspace.arrays import Array

SHORTEST = 16  # pixels
WIDEST = 0.8  # of its height
KEPT_HEIGHT = 128


@dataclass(frozen=True)
class Figure:
    time: float  # seconds
    shape: Array  # the mask within its box, 0-255, at most KEPT_HEIGHT rows
    left: int
    top: int
    width: int
    height: int
    middle: float  # the column that halves the upper body
    frame: tuple[int, int]  # height, width
    crowded: bool = False  # a second figure stands apart
    broad: bool = False  # as wide as two bodies

    @property
    def fills_frame(self) -> bool:
        """As in a data set that is already cropped."""
        return self.height >= 0.75 * self.frame[0] and self.frame[1] <= 1.1 * self.frame[0]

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
    """The main figure of `mask` (uint8, 0 or 1), which lies at `origin` (row, column) within `frame`."""
    frame = frame or (mask.shape[0], mask.shape[1])
    x, y, width, height = cv2.boundingRect(mask)
    if height < SHORTEST:
        return None
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask[y : y + height, x : x + width])
    parts = stats[1:].tolist()
    order = sorted(range(count - 1), key=lambda part: -parts[part][4])[:30]
    members, (left, top, right, bottom), rest = _gather(parts, order)
    table = np.zeros(count, np.uint8)
    table[[member + 1 for member in members]] = 255
    shape: Array = table.take(np.asarray(labels[top:bottom, left:right], np.int32))
    crowded = False
    if rest:
        others, box, _ = _gather(parts, rest)
        area, other_area = (sum(parts[part][4] for part in group) for group in (members, others))
        tall = box[3] - box[1]
        crowded = tall > 0.45 * len(shape) and other_area > max(
            0.25 * area, 0.12 * tall**2
        )  # not a mere streak
    if shape.shape[1] > WIDEST * len(shape):
        shape, (down, across), company = _trimmed(shape)
        top, left, crowded = top + down, left + across, crowded or company
    height, width = shape.shape
    if height < SHORTEST:
        return None
    columns = cv2.reduce(shape[: height // 2], 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)[0]
    upper = float(columns.sum())
    left, top = left + x + origin[1], top + y + origin[0]
    middle = left + float(columns @ np.arange(0.5, width)) / upper
    if height > KEPT_HEIGHT:
        shape = cv2.resize(
            shape, (max(1, width * KEPT_HEIGHT // height), KEPT_HEIGHT), interpolation=cv2.INTER_AREA
        )
    return Figure(
        time, shape, left, top, width, height, middle, frame, crowded, broad=upper / 255 > 0.25 * height**2
    )


def _trimmed(shape: Array) -> tuple[Array, tuple[int, int], bool]:
    """The part about the tallest columns, its place, and whether someone stands in what is cut away.

    What is wider than any stride is a hard shadow on the ground, or another person.
    """
    columns = np.count_nonzero(shape, axis=0)
    tallest, reach = (
        int(np.convolve(columns, np.ones(len(shape) // 8 + 1), "same").argmax()),
        int(WIDEST / 2 * len(shape)),
    )
    first = min(max(0, tallest - reach), shape.shape[1] - 1)
    left, top, width, height = cv2.boundingRect(shape[:, first : tallest + reach + 1])
    columns[first : tallest + reach + 1] = 0
    return (
        shape[top : top + height, first + left : first + left + width],
        (top, first + left),
        bool(columns.max() > 0.6 * height),
    )


def _gather(
    parts: list[list[int]], order: list[int]
) -> tuple[list[int], tuple[int, int, int, int], list[int]]:
    """The largest part of `order` with those that continue it, their box, and the parts left over."""
    left, top, width, height, largest = parts[order[0]]
    right, bottom = left + width, top + height
    members, rest = order[:1], [part for part in order[1:] if parts[part][4] >= 0.02 * largest]
    for part in rest * 2:  # a head may only be in reach once the chest is in
        x, y, width, height, _ = parts[part]
        size = max(bottom, y + height) - min(top, y)
        beside = max(x - right, left - x - width)
        limb = height < 0.45 * size and beside < (0.2 if y > (top + bottom) / 2 else 0.05) * size
        if part not in members and max(y - bottom, top - y - height) < 0.15 * size and (beside <= 0 or limb):
            members.append(part)
            left, top, right, bottom = (
                min(left, x),
                min(top, y),
                max(right, x + width),
                max(bottom, y + height),
            )
    return members, (left, top, right, bottom), [part for part in rest if part not in members]
