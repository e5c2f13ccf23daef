"""Where to look next for people who are not yet followed.

The detector sees only 224 pixels across, and misses a person who is under about a third of that. So it is
shown one square at a time: the whole frame, parts of it, and squares about whatever moves.
"""

from collections.abc import Sequence
from itertools import chain, count, cycle

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.vision.blobs import find_blobs
from idspace.vision.geometry import Box

TILE_SIDES = 1, 0.55  # of the frame's shorter side
TILE_OVERLAP = 0.25  # of a tile's side, at least
TILE_TURN = 3  # at least one search in this many is of a tile

THUMBNAIL_SIDE = 320  # pixels along the longer side of the image in which movement is sought
LEAST_CHANGE = 14  # grey levels
# A walker changes an image mostly at their outline. This joins its pieces.
OUTLINE_GAP = np.ones((9, 7), np.uint8)
SHORTEST_MOVER = 14  # pixels of the thumbnail
WINDOW_MARGIN = 1.5  # the side of the square about something that moves, over its height


class Lookout:
    """Chooses squares of a video's frames for the detector.

    Parameters
    ----------
    shape : tuple of int
        The height and width of the frames.

    Attributes
    ----------
    large_tiles : list of Box
        The whole frame, and the few squares that are as tall or as wide as it.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        height, width = shape[:2]
        large, small = (_tiles(width, height, share * min(width, height)) for share in TILE_SIDES)
        self.large_tiles = [Box(width / 2, height / 2, max(width, height)), *large]
        # Near people matter most, so the large tiles come round more often.
        self._tiles = chain.from_iterable(zip(cycle(self.large_tiles), cycle(small)))
        self._zoom = min(1, THUMBNAIL_SIDE / max(width, height))
        self._turns = count(1)
        self._random = np.random.default_rng(0)

    def next_window(self, before: Array, image: Array, followed: Sequence[Box]) -> tuple[Box, bool]:
        """Choose the square to search in a frame.

        Parameters
        ----------
        before, image : ndarray of shape (height, width)
            The frame before, and this one, in grey.
        followed : sequence of Box
            The crops of the people who are known.

        Returns
        -------
        window : Box
            The square.
        moves : bool
            Whether it is about something that moves. Otherwise it is the next of the tiles.
        """
        # With a moving camera something always seems to move, so the tiles get their turns regardless.
        is_turn_of_tiles = next(self._turns) % TILE_TURN == 0
        movement = None if is_turn_of_tiles else self._movement(before, image, followed)
        return (movement, True) if movement else (next(self._tiles), False)

    def _movement(self, before: Array, image: Array, followed: Sequence[Box]) -> Box | None:
        changed = _changes(self._thumbnail_of(before), self._thumbnail_of(image))
        for crop in followed:
            left, top, width, height = crop.zoomed(self._zoom).rectangle(*changed.shape[::-1])
            changed[top : top + height, left + width // 5 : left + width - width // 5] = 0

        _, blobs = find_blobs(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, OUTLINE_GAP))
        movers = [blob for blob in blobs if blob.height >= max(SHORTEST_MOVER, blob.right - blob.left)]
        if not movers:
            return None
        # Chance decides, so that a flag or a tree cannot keep the detector from a smaller walker.
        areas = np.array([blob.area for blob in movers])
        mover = movers[self._random.choice(len(movers), p=areas / areas.sum())]
        centre = (mover.left + mover.right) / 2, (mover.top + mover.bottom) / 2
        return Box(*centre, WINDOW_MARGIN * mover.height).zoomed(1 / self._zoom)

    def _thumbnail_of(self, image: Array) -> Array:
        # Averaging every pixel of a large frame would take as long as the detector.
        twice = cv2.resize(image, None, fx=2 * self._zoom, fy=2 * self._zoom)
        return cv2.pyrDown(twice).astype(np.float32)


def _changes(before: Array, after: Array) -> Array:
    """Ones where two images differ, once the camera's shift between them is undone."""
    (right, down), _ = cv2.phaseCorrelate(before, after)
    translation = np.array([[1, 0, right], [0, 1, down]])
    moved = cv2.warpAffine(before, translation, before.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.absdiff(moved, after) > LEAST_CHANGE).view(np.uint8)


def _tiles(width: int, height: int, side: float) -> list[Box]:
    return [Box(x, y, side) for y in _centres(height, side) for x in _centres(width, side)]


def _centres(length: int, side: float) -> list[float]:
    """The centres of overlapping stretches of this `side` that cover a `length`."""
    steps = int(np.ceil((length - side) / ((1 - TILE_OVERLAP) * side)))
    return [float(centre) for centre in np.linspace(side / 2, length - side / 2, steps + 1)]
