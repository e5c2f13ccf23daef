"""Finding a face's place, size and tilt, with scikit-image's LBP cascade."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.vision.geometry import Box, warp

WINDOW = 24  # pixels: the cascade's own size
SMALLEST = 0.06  # of the image's longer side
LIKE_SIZE = 0.65
ENOUGH_VOTES, SURE_VOTES = 40, 70  # of `refine`; a clear frontal face has about 200, clutter under 25
TILTS = (-24, -12, 0, 12, 24)  # degrees


def find_face(image: Array) -> Box | None:
    """The one main face, or None. Several of like size are refused."""
    faces = _faces(image, tilts=(0,))
    if not any(votes >= SURE_VOTES for _, votes in faces):
        faces = _faces(image, tilts=(0, -22, 22))
    if not faces:
        return None
    most = max(votes for _, votes in faces)
    credible = [box for box, votes in faces if votes > most / 3]
    rivals = [box for box in credible if box.size > LIKE_SIZE * max(box.size for box in credible)]
    if len(rivals) > 1:
        raise InputError(f"{len(rivals)} faces of like size: crop the photo to one")
    return rivals[0]


def refine(image: Array, box: Box, glance: bool = False) -> tuple[Box, int]:
    """The mean of all the windows near `box` that fire, mirrored and tilted too, and their number.

    A `glance` takes a fifth of the views. It is enough to centre the box and to dismiss clutter.
    """
    side, size, found = 46, 29, []
    patch = warp(image, box._replace(tilt=0).transform(size, side, side), (2 * side, 2 * side))
    for tilt in np.add(0 if glance else TILTS, [box.tilt]):
        view = warp(patch, Box(side, side, size, tilt).transform(size, side / 2, side / 2), (side, side))
        cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
        for flip in (1, -1):
            for x, y, width in _windows(view[:, ::flip], WINDOW, 36):
                x, y = flip * (x - side / 2) / size, (y - side / 2) / size
                found.append((x * cos - y * sin, x * sin + y * cos, width / size, tilt))
    if not found:
        return box, 0
    x, y, zoom, tilt = np.mean(found, axis=0)
    return Box(box.x + x * box.size, box.y + y * box.size, zoom * box.size, tilt), len(found)


def _faces(image: Array, tilts: tuple[int, ...]) -> list[tuple[Box, int]]:
    """Scan from large to small, and stop below the size that could rival a face that is sure."""
    faces: list[tuple[Box, int]] = []
    size, smallest = 1.1 * min(image.shape), max(WINDOW, SMALLEST * max(image.shape))
    while size >= smallest:
        seen = [face for face, votes in faces if votes >= SURE_VOTES]
        for box in (box for tilt in tilts for box in _scan(image, size, tilt)):
            if any(_near(box, other) for other in seen):
                continue
            seen.append(box)
            better, votes = refine(image, box, glance=True)
            if votes >= ENOUGH_VOTES / 8:
                better, votes = refine(image, better)
            same = [face for face in faces if _near(better, face[0]) or _near(face[0], better)]
            needed = (
                ENOUGH_VOTES if size > 2 * SMALLEST * max(image.shape) else SURE_VOTES
            )  # small clutter abounds
            if votes >= needed and all(votes > other for _, other in same):
                faces = [face for face in faces if face not in same] + [(better, votes)]
                if votes >= SURE_VOTES:
                    smallest = max(smallest, LIKE_SIZE * better.size)
        size /= 1.15
    return faces


def _near(box: Box, other: Box) -> bool:
    return bool(np.hypot(box.x - other.x, box.y - other.y) < 0.35 * other.size)


def _scan(image: Array, size: float, tilt: float) -> Iterator[Box]:
    height, width = image.shape
    columns, rows = (round(side * WINDOW / size) + WINDOW // 2 for side in (width, height))
    matrix = Box(width / 2, height / 2, size, tilt).transform(WINDOW, columns / 2, rows / 2)
    back = cv2.invertAffineTransform(matrix)
    for x, y, _ in _windows(warp(image, matrix, (columns, rows)), WINDOW, WINDOW + 1):
        across, down = back @ (x - 0.5, y - 0.5, 1) + 0.5
        yield Box(across, down, size, tilt)


def _windows(image: Array, smallest: int, largest: int) -> list[tuple[float, float, float]]:
    """Centre and width of every window that fires. No overlap reaches 2, so none are merged."""
    hits = _cascade().detect_multi_scale(
        image.astype(np.float32), 1.12, 1, (smallest,) * 2, (largest,) * 2, 0, 2
    )
    return [(hit["c"] + hit["width"] / 2, hit["r"] + hit["width"] / 2, hit["width"]) for hit in hits]


@cache
def _cascade() -> Any:
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())
