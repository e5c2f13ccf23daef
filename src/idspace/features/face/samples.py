"""A photo to one aligned face of 92x112 pixels."""

import numpy as np

from idspace.arrays import Array, Arrays
from idspace.errors import InputError
from idspace.features.face.detect import Box, find_face, refine, warp
from idspace.features.options import ReadOptions
from idspace.io.images import read_image
from idspace.io.sources import Recording

WIDTH, HEIGHT = 92, 112
PLACE = 90, 46, 64  # the size and centre of the detector's box in a sample
LANDMARKS = np.array([[28.0, 52.0], [63.0, 52.0], [45.5, 89.0]])  # where that puts the eyes and the mouth
DECODED_SIDE = 370  # pixels that a large JPEG keeps
TINY = 48  # pixels: too few for the detector to improve on the crop


def extract(recording: Recording, options: ReadOptions) -> Arrays:
    image, matrix = locate(recording)
    return {"face": warp(image, matrix, (WIDTH, HEIGHT))[None]}


def locate(recording: Recording) -> tuple[Array, Array]:
    """The photo, and the affine map from it to the sample."""
    if recording.landmarks:
        return read_image(recording.path), _from_landmarks(np.reshape(recording.landmarks, (3, 2)))
    image = read_image(recording.path, at_least=DECODED_SIDE)
    if min(image.shape) < 16 or np.ptp(image) < 4:
        raise InputError("no face found: the image is blank or under 16 pixels wide")
    box = (find_face(image) if max(image.shape) > TINY else None) or _as_crop(image)
    if (
        box.size < 0.7 * PLACE[0] and min(image.shape) >= DECODED_SIDE
    ):  # a small face needs more of the pixels
        finer = read_image(recording.path, at_least=round(min(image.shape) * PLACE[0] / box.size))
        zoom = len(finer) / len(image)
        image, box = finer, Box(zoom * box.x, zoom * box.y, zoom * box.size, box.tilt)
    return image, box.transform(*PLACE)


def _from_landmarks(points: Array) -> Array:
    eyes = points[:2]
    turn = np.linalg.det(np.column_stack([points, np.ones(3)]))
    if abs(turn) < 20:
        raise InputError("the eye and mouth landmarks lie on one line, or are not in pixels")
    ordered = np.vstack([eyes if turn > 0 else eyes[::-1], points[2]])  # whichever side "left" means
    return np.linalg.solve(np.column_stack([ordered, np.ones(3)]), LANDMARKS).T


def _as_crop(image: Array) -> Box:
    """Where the face is in an image that is a face already, such as one in very hard light."""
    height, width = image.shape
    if 0.9 <= height / width <= 1.5 and width <= 320:
        # A square crop runs from the brows to the chin; a tall one holds the whole head.
        tall = height / width > 1.1
        box = (
            Box(width / 2, 0.57 * height, 0.98 * width)
            if tall
            else Box(width / 2, 0.39 * height, 1.15 * width)
        )
        if max(image.shape) <= TINY or refine(image, box)[1] >= 3:
            return box
    raise InputError("no face found")
