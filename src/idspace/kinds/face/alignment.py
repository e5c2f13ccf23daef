"""Finding faces with either detector, and cutting them out as samples."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.numbers import number
from idspace.io.recordings import Recording
from idspace.kinds.face.samples import HEIGHT, WIDTH, Faces
from idspace.vision import cascade, face_networks
from idspace.vision.geometry import Box, warp

SAMPLE_BOX = Box(x=46, y=64, size=90)  # where a detector's box lies in a sample, in pixels
LANDMARKS = np.array([[28.0, 52.0], [63.0, 52.0], [45.5, 89.0]])  # where that puts the eyes and the mouth
LANDMARK_COLUMNS = [f"{part}_{axis}" for part in ("left_eye", "right_eye", "mouth") for axis in "xy"]
LEAST_LANDMARK_AREA = 10  # square pixels, of the triangle of the eyes and the mouth


@dataclass(frozen=True)
class FaceReader:
    """Finds and describes faces with the networks, in RGB images, or else with the cascade, in grey ones."""

    folder: Path | None  # of the networks, if they are used

    @property
    def networks(self) -> bool:
        return self.folder is not None

    def find(self, image: Array, least_share: float = 0) -> list[Box]:
        """The faces in `image`. Those under `least_share` of the largest one's size may be left out."""
        return (
            face_networks.find_faces(image, self.folder)
            if self.folder
            else cascade.find_faces(image, least_share)
        )

    def sample(self, image: Array, matrix: Array) -> Faces:
        """The face that the affine `matrix` maps from `image` into a sample."""
        if self.folder is None:
            return Faces(warp(image, matrix, (WIDTH, HEIGHT))[None])
        # SFace's crop is a sample with a margin on either side.
        margin, side = round(face_networks.CROP_BOX.x - SAMPLE_BOX.x), face_networks.CROP_SIDE
        colour = warp(image, matrix + np.array([[0, 0, margin], [0, 0, 0]]), (side, side))
        face = in_grey(colour[:, margin : margin + WIDTH])
        return Faces(face[None], colour[None], face_networks.embedding_of(colour, self.folder)[None])


def in_grey(image: Array) -> Array:
    """`image`, which is in RGB or already grey."""
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def map_of(box: Box) -> Array:
    """The affine map that takes the face in `box` into a sample."""
    return box.transform(SAMPLE_BOX.size, SAMPLE_BOX.x, SAMPLE_BOX.y)


def box_of(matrix: Array) -> Box:
    """The upright box about the face that `matrix` takes into a sample."""
    x, y = np.linalg.solve(matrix[:, :2], (SAMPLE_BOX.x, SAMPLE_BOX.y) - matrix[:, 2])
    return Box(x, y, SAMPLE_BOX.size / np.sqrt(abs(np.linalg.det(matrix[:, :2]))))


def map_from_landmarks(recording: Recording) -> Array | None:
    """The affine map that takes the eyes and the mouth to their places, if the manifest gives them."""
    cells = {name: recording.columns.get(name, "") for name in LANDMARK_COLUMNS}
    if not any(cells.values()):
        return None
    points = np.reshape([number(cell, name) for name, cell in cells.items()], (3, 2))
    homogeneous = np.column_stack([points, np.ones(3)])
    signed_area = np.linalg.det(homogeneous) / 2
    if abs(signed_area) < LEAST_LANDMARK_AREA:
        raise InputError("the eye and mouth landmarks lie on one line, or are not in pixels")
    # "Left" may mean the subject's or the viewer's. Swap the eyes where the map would mirror the face.
    if signed_area < 0:
        homogeneous = homogeneous[[1, 0, 2]]
    return np.linalg.solve(homogeneous, LANDMARKS).T
