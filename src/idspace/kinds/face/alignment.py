"""A photo to one aligned face of 92x112 pixels."""

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.images import read_image
from idspace.io.numbers import number
from idspace.io.recordings import Recording
from idspace.kinds.face.samples import HEIGHT, WIDTH, Faces
from idspace.kinds.observation import Observation
from idspace.vision.cascade import find_face, refine
from idspace.vision.geometry import Box, warp

LANDMARK_COLUMNS = [f"{part}_{axis}" for part in ("left_eye", "right_eye", "mouth") for axis in "xy"]
PLACE = 90, 46, 64  # the size and centre of the detector's box in a sample
LANDMARKS = np.array([[28.0, 52.0], [63.0, 52.0], [45.5, 89.0]])  # where that puts the eyes and the mouth
DECODED_SIDE = 370  # pixels that a large JPEG keeps
WIDEST_CROP = 320  # pixels
FEW_VOTES = 8  # fewer lets in textures; more refuses faces in hard light
TINY = 48  # pixels: too few for the detector to improve on the crop


def observe_face(recording: Recording) -> Observation:
    """The main face of a photo."""
    image, matrix = locate(recording)
    return Observation(Faces(warp(image, matrix, (WIDTH, HEIGHT))[None]))


def outline(matrix: Array) -> Array:
    """The four corners of the sample in the image that `matrix` maps to it."""
    corners = np.array([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]])
    return np.linalg.solve(matrix[:, :2], (corners - matrix[:, 2]).T).T


def locate(recording: Recording) -> tuple[Array, Array]:
    """The photo, and the affine map from it to the sample."""
    cells = [recording.columns.get(name, "") for name in LANDMARK_COLUMNS]
    if any(cells):
        landmarks = [number(cell, name) for cell, name in zip(cells, LANDMARK_COLUMNS, strict=True)]
        return read_image(recording.content), _from_landmarks(np.reshape(landmarks, (3, 2)))
    image = read_image(recording.content, at_least=DECODED_SIDE)
    if min(image.shape) < 16 or np.ptp(image) < 4:
        raise InputError("no face found: the image is blank or under 16 pixels wide")
    box = find_face(image) if max(image.shape) > TINY else None
    if box is None or (_is_squarish(image) and box.size >= image.shape[1]):
        box = _as_crop(image, sure=box is not None or max(image.shape) <= TINY)
    if (
        box.size < 0.7 * PLACE[0] and min(image.shape) >= DECODED_SIDE
    ):  # a small face needs more of the pixels
        finer = read_image(recording.content, at_least=round(min(image.shape) * PLACE[0] / box.size))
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


def _is_squarish(image: Array) -> bool:
    return bool(0.9 <= image.shape[0] / image.shape[1] < 1.2)


def _as_crop(image: Array, sure: bool) -> Box:
    """Where the face is in an image that is a face already, whose own framing beats the detector."""
    height, width = image.shape
    if _is_squarish(image):  # from the brows to the chin
        box = Box(width / 2, 0.39 * height, 1.15 * width)
    else:  # the whole head
        box = Box(width / 2, 0.57 * height, 0.98 * width)
    if 0.9 <= height / width <= 1.5 and (sure or (width <= WIDEST_CROP and _shows_a_face(image, box))):
        return box
    raise InputError("no face found")


def _shows_a_face(image: Array, box: Box) -> bool:
    """A little evidence is enough, for faces in very hard light."""
    boxes = [box._replace(size=zoom * box.size) for zoom in (1, 0.9, 1.1)]
    return sum(refine(view, each)[1] for view in (image, _evenly_lit(image)) for each in boxes) >= FEW_VOTES


def _evenly_lit(image: Array) -> Array:
    logs = np.log(image + np.float32(8))
    return np.asarray(logs - cv2.GaussianBlur(logs, (0, 0), len(image) / 8))
