"""MediaPipe's pose networks. One finds people by their heads, and the other outlines a person in a crop.

The sizes, ranges and anchors are those of the graphs in MediaPipe's modules `pose_detection` and
`pose_landmark`. Both networks see upright squares, since walkers are upright.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from idspace.arrays import Array
from idspace.io.video import Frame
from idspace.networks import bytes_of
from idspace.vision.clothes import NEUTRAL_CHROMA
from idspace.vision.geometry import Box

DETECTOR_SIDE, CROP_SIDE = 224, 256  # pixels
ANCHOR_LAYERS = (8, 2), (16, 2), (32, 6)  # the stride of each grid in pixels, and the anchors in each cell
LEAST_DETECTION = 0.0  # a logit; this is a score of 0.5
LEAST_PRESENCE = 0.5
CROP_MARGIN = 1.25  # the side of a crop, over the diameter of the circle about the body
SAME_DETECTION = 0.1  # two detections are of one person if their centres are within this share of a crop
SIZE_TOLERANCE = 1.15  # the factor by which a true person may miss the size of their crop
MOST_THREADS = 4  # the networks are too small to gain from more

# The guided filter. These were chosen on `kth`, where all nearby values do about as well.
GUIDE_WINDOW = 13  # pixels of the crop
GUIDE_RIDGE = 3e-4  # a variance of brightness, on a scale of 0 to 1; fainter edges do not guide
LEAST_BELIEF = 0.6
SURE_LOGIT = 3  # what the network is surer of stays, even a thin leg that is as bright as the scene

# Indices of the landmarks. The last two are no joints: they give the circle about the body.
LEFT_TRUNK, RIGHT_TRUNK = [11, 23], [12, 24]  # a shoulder and a hip
CIRCLE_CENTRE, CIRCLE_RIM = 33, 34
LANDMARKS = 39

_loaded = threading.local()  # a network keeps its input between calls, so each thread needs its own


class Pose(NamedTuple):
    """What the landmark network makes of a crop that shows a person.

    Attributes
    ----------
    crop : Box
        The square of the frame that it was given.
    mask : ndarray of shape (CROP_SIDE, CROP_SIDE)
        Ones on the person, as uint8.
    next_crop : Box
        The square that fits the person best, with the hips at its centre.
    heading : float
        Which way they face, as `Figure` has it.
    """

    crop: Box
    mask: Array
    next_crop: Box
    heading: float

    @property
    def fits(self) -> bool:
        """Whether the person is as large as the crop was made for. What is no person seldom is."""
        return 1 / SIZE_TOLERANCE < self.next_crop.size / self.crop.size < SIZE_TOLERANCE

    def covers(self, x: float, y: float) -> bool:
        """Whether this point of the frame is on the person."""
        column, row = (
            CROP_SIDE * (offset / self.crop.size + 0.5) for offset in (x - self.crop.x, y - self.crop.y)
        )
        return 0 <= column < CROP_SIDE and 0 <= row < CROP_SIDE and bool(self.mask[int(row), int(column)])


def detect_people(frame: Frame, window: Box, folder: Path) -> list[Box]:
    """Find people in the square `window` of a `frame`, the surest first, as crops for `pose_in`."""
    pixels = _cut_out(frame, window, DETECTOR_SIDE, cv2.BORDER_CONSTANT)
    rows, logits = _run("pose_detector", folder, pixels * np.float32(2 / 255) - 1)
    sure = np.flatnonzero(logits > LEAST_DETECTION)
    sure = sure[np.argsort(-logits[sure, 0], kind="stable")]

    # A row holds the head's box, then the centre of the circle about the body and a point on its rim.
    circles = rows[sure, 4:8].reshape(-1, 2, 2) + _anchors()[sure, None]
    crops: list[Box] = []
    for circle in circles:
        crop = _crop_about(*_in_frame(circle, window, DETECTOR_SIDE))
        if not any(crop.is_centred_on(other, within=SAME_DETECTION) for other in crops):
            crops.append(crop)
    return crops


def pose_in(frame: Frame, crop: Box, folder: Path) -> Pose | None:
    """Outline the person in the square `crop` of a `frame`, if there is one."""
    pixels = _cut_out(frame, crop, CROP_SIDE, cv2.BORDER_REPLICATE) * np.float32(1 / 255)
    landmarks, (presence,), mask_logits, _, in_metres = _run("pose_landmarks", folder, pixels)
    if presence < LEAST_PRESENCE:
        return None
    points = _in_frame(landmarks.reshape(LANDMARKS, -1)[:, :2], crop, CROP_SIDE)

    # A walker fills few of the crop's columns, and only those are worth sharpening.
    mask = (mask_logits[..., 0] > 0).view(np.uint8)
    left, _, width, _ = cv2.boundingRect(mask)
    near = np.s_[:, max(0, left - GUIDE_WINDOW) : left + width + GUIDE_WINDOW]
    mask[near] = _sharpened(mask_logits[near][..., 0], cv2.cvtColor(pixels[near], cv2.COLOR_RGB2GRAY))
    return Pose(
        crop=crop,
        mask=mask,
        next_crop=_crop_about(points[CIRCLE_CENTRE], points[CIRCLE_RIM]),
        heading=_heading(in_metres.reshape(LANDMARKS, 3)),
    )


def _sharpened(logits: Array, grey: Array) -> Array:
    """Move the network's rounded outline onto the edges of the picture, by a guided filter.

    Within each window the mask is fitted as a linear function of brightness (He, Sun and Tang, Guided image
    filtering, ECCV 2010).
    """

    def local_mean(image: Array) -> Array:
        return cv2.blur(image, (GUIDE_WINDOW, GUIDE_WINDOW))

    belief = (1 + np.tanh(logits / 2)) / 2  # the logistic function, which cannot overflow in this form
    mean_grey, mean_belief = local_mean(grey), local_mean(belief)
    covariance = local_mean(grey * belief) - mean_grey * mean_belief
    slope = covariance / (local_mean(grey * grey) - mean_grey * mean_grey + GUIDE_RIDGE)
    fitted = local_mean(slope) * grey + local_mean(mean_belief - slope * mean_grey)
    return np.asarray((fitted > LEAST_BELIEF) | (logits > SURE_LOGIT)).view(np.uint8)


def _heading(joints: Array) -> float:
    """Facing the camera, a person has their left side to the right. Facing right, they have it far away."""
    rightward, _, away = (joints[LEFT_TRUNK] - joints[RIGHT_TRUNK]).sum(axis=0)
    return float(np.arctan2(away, rightward))


def _cut_out(frame: Frame, square: Box, side: int, border: int) -> Array:
    """The `square` of a frame in RGB. Converting only that is far faster than converting a large frame."""
    luma = _resampled(frame.luma, square, side, border, blank=0)
    chroma = [
        _resampled(plane, square.zoomed(0.5), side // 2, border, NEUTRAL_CHROMA) for plane in frame.chroma
    ]
    return cv2.cvtColor(np.vstack([luma, np.reshape(chroma, (-1, side))]), cv2.COLOR_YUV2RGB_I420)


def _resampled(plane: Array, square: Box, side: int, border: int, blank: int) -> Array:
    """A large square is sampled at twice the `side` and halved, which is nearly as smooth as averaging it."""
    sampled = 2 * side if square.size > side else side
    matrix = square.transform(sampled, sampled / 2, sampled / 2)
    pixels = cv2.warpAffine(plane, matrix, (sampled, sampled), borderMode=border, borderValue=blank)
    return cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)


def _in_frame(points: Array, square: Box, side: int) -> Array:
    """Map points from an image of `square`, with this `side`, to the frame."""
    return np.asarray((points / side - 0.5) * square.size + (square.x, square.y))


def _crop_about(centre: Array, rim: Array) -> Box:
    diameter = 2 * np.linalg.norm(rim - centre)
    return Box(float(centre[0]), float(centre[1]), float(CROP_MARGIN * diameter))


@cache
def _anchors() -> Array:
    """The x and y in pixels from which each row of the detector's output is measured."""
    grids = []
    for stride, count in ANCHOR_LAYERS:
        centres = np.arange(stride / 2, DETECTOR_SIDE, stride)
        grids.append(np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).repeat(count, axis=0))
    return np.concatenate(grids)


def _run(name: str, folder: Path, pixels: Array) -> list[Array]:
    """The outputs of a network for one image."""
    if not hasattr(_loaded, name):
        setattr(_loaded, name, _load(name, folder))
    network, (source,), outputs = getattr(_loaded, name)
    network.set_tensor(source, pixels[None])
    network.invoke()
    return [network.get_tensor(output)[0] for output in outputs]


def _load(name: str, folder: Path) -> tuple[Any, list[int], list[int]]:
    """A network, with the indices of its inputs and of its outputs."""
    # joblib tells each worker its share of the cores by this variable.
    threads = int(os.environ.get("OPENBLAS_NUM_THREADS") or cv2.getNumberOfCPUs())
    with _quietly():
        network = Interpreter(model_content=bytes_of(name, folder), num_threads=min(threads, MOST_THREADS))
        network.allocate_tensors()
    inputs, outputs = network.get_input_details(), network.get_output_details()
    return network, [each["index"] for each in inputs], [each["index"] for each in outputs]


@contextmanager
def _quietly() -> Iterator[None]:
    """LiteRT announces itself on standard error, from C++, and has no setting to stop that."""
    standard_error = 2
    saved = os.dup(standard_error)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), standard_error)
            yield
    finally:
        os.dup2(saved, standard_error)
        os.close(saved)
