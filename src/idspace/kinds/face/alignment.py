"""Aligning the face of a photo to a sample of 92x112 pixels."""

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.images import AnyImage, read_image
from idspace.io.numbers import number
from idspace.io.recordings import Recording
from idspace.kinds.face.crops import box_of_crop, is_tight_crop
from idspace.kinds.face.samples import HEIGHT, WIDTH, Faces
from idspace.kinds.observation import Observation
from idspace.vision.cascade import find_face
from idspace.vision.geometry import Box, warp

SAMPLE_BOX = Box(x=46, y=64, size=90)  # where the detector's box lies in a sample, in pixels
LANDMARKS = np.array([[28.0, 52.0], [63.0, 52.0], [45.5, 89.0]])  # where that puts the eyes and the mouth
LANDMARK_COLUMNS = [f"{part}_{axis}" for part in ("left_eye", "right_eye", "mouth") for axis in "xy"]
LEAST_LANDMARK_AREA = 10  # square pixels, of the triangle of the eyes and the mouth

# For speed, a large JPEG is first decoded at a fraction of its size. It is decoded again, more finely, if the
# face then has less than LEAST_RESOLUTION of the size that it has in a sample.
DECODED_SIDE = 370  # pixels that the shorter side keeps at least
LEAST_RESOLUTION = 0.7

SMALLEST_IMAGE = 16  # pixels on the shorter side
LEAST_GREY_RANGE = 4  # grey levels; an image that spans fewer is blank
TINY_IMAGE = 48  # pixels on the longer side, up to which the detector cannot improve on the image's framing


def observe_face(recording: Recording) -> Observation:
    """Observe the main face of a photo.

    Parameters
    ----------
    recording : Recording
        The photo, with any landmarks from its manifest.

    Returns
    -------
    Observation
        Its one sample is the aligned face.

    Raises
    ------
    InputError
        If there is no face, or there are several of like size.
    """
    image, matrix = locate(recording)
    face = warp(image, matrix, (WIDTH, HEIGHT))
    return Observation(Faces(face[None]))


def locate(recording: Recording) -> tuple[Array, Array]:
    """Read a photo and find its main face, by the manifest's landmarks or else with the detector.

    Parameters
    ----------
    recording : Recording
        The photo, with any landmarks from its manifest.

    Returns
    -------
    image : ndarray of shape (height, width)
        The photo in grey, perhaps at a reduced size.
    matrix : ndarray of shape (2, 3)
        The affine map from `image` to the sample.

    Raises
    ------
    InputError
        If there is no face, there are several of like size, or the landmarks are of no use.
    """
    landmarks = _given_landmarks(recording)
    if landmarks is not None:
        return read_image(recording.content), _map_from_landmarks(landmarks)

    image = read_image(recording.content, at_least=DECODED_SIDE)
    box = _face_box(image)
    may_be_reduced = min(image.shape) >= DECODED_SIDE
    if may_be_reduced and box.size < LEAST_RESOLUTION * SAMPLE_BOX.size:
        image, box = _decoded_more_finely(recording.content, image, box)
    return image, box.transform(SAMPLE_BOX.size, SAMPLE_BOX.x, SAMPLE_BOX.y)


def outline(matrix: Array) -> Array:
    """Find where the corners of a sample lie in its photo.

    Parameters
    ----------
    matrix : ndarray of shape (2, 3)
        The affine map from the photo to the sample.

    Returns
    -------
    ndarray of shape (4, 2)
        The x and y of each corner, clockwise from the top left.
    """
    corners = np.array([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]])
    linear_part, translation = matrix[:, :2], matrix[:, 2]
    return np.linalg.solve(linear_part, (corners - translation).T).T


def _face_box(image: Array) -> Box:
    """The detector's box, or the image's own framing where the image is already a crop."""
    if min(image.shape) < SMALLEST_IMAGE or np.ptp(image) < LEAST_GREY_RANGE:
        raise InputError(f"no face found: the image is blank or under {SMALLEST_IMAGE} pixels wide")

    if max(image.shape) <= TINY_IMAGE:
        box = box_of_crop(image, assume_face=True)
    elif (detected := find_face(image)) is None:
        box = box_of_crop(image, assume_face=False)
    elif is_tight_crop(image) and detected.size >= image.shape[1]:
        box = box_of_crop(image, assume_face=True)
    else:
        box = detected
    if box is None:
        raise InputError("no face found")
    return box


def _decoded_more_finely(content: AnyImage, image: Array, box: Box) -> tuple[Array, Box]:
    """The photo at a size where the face has as many pixels as a sample, if it can, and the box within it."""
    shorter_side = round(min(image.shape) * SAMPLE_BOX.size / box.size)
    finer = read_image(content, at_least=shorter_side)
    zoom = len(finer) / len(image)
    return finer, Box(zoom * box.x, zoom * box.y, zoom * box.size, box.tilt)


def _given_landmarks(recording: Recording) -> Array | None:
    """The x and y of the eyes and the mouth from the manifest, of shape (3, 2), if it gives any."""
    cells = {name: recording.columns.get(name, "") for name in LANDMARK_COLUMNS}
    if not any(cells.values()):
        return None
    return np.reshape([number(cell, name) for name, cell in cells.items()], (3, 2))


def _map_from_landmarks(points: Array) -> Array:
    """The affine map that takes the eyes and the mouth to their places in a sample."""
    homogeneous = np.column_stack([points, np.ones(3)])
    signed_area = np.linalg.det(homogeneous) / 2
    if abs(signed_area) < LEAST_LANDMARK_AREA:
        raise InputError("the eye and mouth landmarks lie on one line, or are not in pixels")
    # "Left" may mean the subject's or the viewer's. Swap the eyes where the map would mirror the face.
    if signed_area < 0:
        homogeneous = homogeneous[[1, 0, 2]]
    return np.linalg.solve(homogeneous, LANDMARKS).T
