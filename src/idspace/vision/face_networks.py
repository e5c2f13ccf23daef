"""OpenCV's face networks: YuNet finds faces and five points on each, and SFace describes an aligned one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from idspace.arrays import Array, unit
from idspace.networks import bytes_of
from idspace.vision.geometry import HALF_PIXEL, Box

LEAST_SCORE = 0.6  # OpenCV's demo has 0.9, which misses faces in poor light
# A photo is searched at a size between these, in pixels along its longer side. YuNet finds faces of about
# 10 to 300 pixels, and its time grows with the area.
SMALLEST_SEARCHED, LARGEST_SEARCHED = 112, 640

# SFace was trained on crops of this side, with the eyes, the nose and the corners of the mouth at these
# places. The box is where that puts the square of the built-in detector.
CROP_SIDE = 112
CROP_POINTS = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)
CROP_BOX = Box(x=56, y=64, size=90)

NO_BYTES = np.empty(0, np.uint8)
_loaded = threading.local()  # a network keeps its input between calls, so each thread needs its own


def find_faces(image: Array, folder: Path) -> list[Box]:
    """Find every face in an RGB `image`, as the box whose crop best puts its five points in their places."""
    zoom = np.clip(max(image.shape[:2]), SMALLEST_SEARCHED, LARGEST_SEARCHED) / max(image.shape[:2])
    width, height = (max(1, round(zoom * side)) for side in image.shape[1::-1])
    searched = cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    )

    detector = _detector(folder)
    detector.setInputSize((width, height))
    _, rows = detector.detect(cv2.cvtColor(searched, cv2.COLOR_RGB2BGR))
    # A row holds a rectangle, the x and y of the five points, and a score.
    return [] if rows is None else [_box_of((row[4:14:2] + 1j * row[5:14:2]) / zoom) for row in rows]


def embedding_of(crop: Array, folder: Path) -> Array:
    """SFace's 128 numbers, at length 1, for an aligned RGB `crop`."""
    describer = _describer(folder)
    # The file lists its weights as further inputs, so the true one must be named.
    describer.setInput(cv2.dnn.blobFromImage(crop), "data")
    return unit(describer.forward()[0])


def _box_of(points: Array) -> Box:
    """With points as complex numbers, the least-squares similarity is one factor, which turns and scales."""
    wanted = CROP_POINTS - CROP_POINTS.mean()
    found = points - points.mean()
    to_crop = np.vdot(found, wanted) / np.vdot(found, found)
    crop_centre = complex(CROP_BOX.x - HALF_PIXEL, CROP_BOX.y - HALF_PIXEL)
    centre = points.mean() + (crop_centre - CROP_POINTS.mean()) / to_crop
    size, tilt = CROP_BOX.size / abs(to_crop), -np.degrees(np.angle(to_crop))
    return Box(centre.real + HALF_PIXEL, centre.imag + HALF_PIXEL, float(size), float(tilt))


def _detector(folder: Path) -> Any:
    if not hasattr(_loaded, "detector"):
        with _quietly():
            size = LARGEST_SEARCHED, LARGEST_SEARCHED
            _loaded.detector = cv2.FaceDetectorYN.create(
                "onnx", _bytes_of("yunet", folder), NO_BYTES, size, LEAST_SCORE
            )
    return _loaded.detector


def _describer(folder: Path) -> Any:
    if not hasattr(_loaded, "describer"):
        with _quietly():
            _loaded.describer = cv2.dnn.readNetFromONNX(_bytes_of("sface", folder))
    return _loaded.describer


def _bytes_of(name: str, folder: Path) -> Array:
    return np.frombuffer(bytes_of(name, folder), np.uint8)


@contextmanager
def _quietly() -> Iterator[None]:
    """OpenCV 5 warns, on standard error, of a setting that its own face detector makes."""
    level = cv2.utils.logging.getLogLevel()
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)
