"""A simulated video: walkers drawn crossing a textured wall.

A stored gallery in the tests holds videos that were made here, so the values below must stay as they are.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from idspace.arrays import Array
from idspace.demo.skeleton import NAMES, PARENTS
from idspace.demo.walkers import simulate

RATE = 25  # frames a second

# The scene, in centimetres. The camera sees the walker from the side, with no perspective.
SCENE_HEIGHT = 240
FLOOR_HEIGHT = 20  # above the bottom of the picture
RUN_UP = 80  # outside the picture on either side, so that the walker enters and leaves it
WALKING_SPEED = 115  # centimetres a second, roughly; it only decides how long a pass lasts
ACROSS_THE_VIEW = 90  # the walker's heading, in degrees
SEEDS_FOR_A_TAKE = 10  # Each pass is a simulated take of its own, numbered from this many times the video's.

# Cropped masks, as gait data sets publish them.
CROP_SIZE = 60, 90  # the width and height in pixels
CROP_SECONDS = 1.6

# The body, in centimetres. A bone is listed under the joint at which it ends, and is not drawn otherwise.
HEAD_RADIUS = 11
THICKNESS = {
    "Spine": 25,
    "Neck": 23,
    "Head": 10,
    "Leg": 15,
    "Foot": 11,
    "ToeBase": 7,
    "ForeArm": 9,
    "Hand": 7,
}

# OpenCV draws between pixels if it is given whole numbers with this many fractional bits.
SUBPIXEL_BITS = 4
SUBPIXELS = 2**SUBPIXEL_BITS
WHITE = 255

# The film. Brightness is in grey levels, from 0 to 255.
WALL_GREY, WALL_GREY_SD = 165, 12
WALL_PATCHES = 18, 32  # the rows and columns of the wall's texture, which is smoothed to the frame's size
WALKER_GREY = 45
NOISE_SD = 1.5
EXPOSURE_DRIFT = 0.1  # the amplitude of a slow sine wave, as a share of the brightness
EXPOSURE_FRAMES_A_RADIAN = 40


def walker_masks(
    person: int, take: int, size: tuple[int, int] = (320, 180), passes: int = 2
) -> Iterator[Array]:
    """Draw the silhouette of a simulated walker who crosses the view, and comes back.

    Parameters
    ----------
    person, take : int
        As for `idspace.demo.walkers.simulate`.
    size : tuple of int, default=(320, 180)
        The width and height in pixels.
    passes : int, default=2
        How many times the walker crosses. The first pass is from left to right.

    Yields
    ------
    ndarray of uint8, of shape (height, width)
        `RATE` masks for each second, which are 255 on the walker and 0 elsewhere, with smooth edges.
    """
    width, height = size
    pixels_per_cm = height / SCENE_HEIGHT
    seconds = (width / pixels_per_cm + 2 * RUN_UP) / WALKING_SPEED
    for pass_number in range(passes):
        walk = simulate(person, SEEDS_FOR_A_TAKE * take + pass_number, seconds, RATE, ACROSS_THE_VIEW)
        is_coming_back = pass_number % 2 == 1
        for joints in walk.positions():
            mask = np.zeros((height, width), np.uint8)
            _draw_body(mask, joints, walk.girth, pixels_per_cm)
            yield mask[:, ::-1] if is_coming_back else mask


def cropped_masks(person: int, take: int, view: float) -> Array:
    """Draw a walker's silhouettes from one view, with the hips kept in the middle of each frame.

    Parameters
    ----------
    person, take : int
        As for `idspace.demo.walkers.simulate`.
    view : float
        In degrees, where 0 is from the front and 90 from the side.

    Returns
    -------
    ndarray of uint8, of shape (frames, height, width)
    """
    width, height = CROP_SIZE
    pixels_per_cm = height / SCENE_HEIGHT
    walk = simulate(person, take, CROP_SECONDS, RATE, heading=view)
    positions = walk.positions()
    positions[:, :, 0] += RUN_UP + width / 2 / pixels_per_cm - walk.path[:, :1]
    masks = np.zeros((len(positions), height, width), np.uint8)
    for mask, joints in zip(masks, positions, strict=True):
        _draw_body(mask, joints, walk.girth, pixels_per_cm)
    return masks


def _draw_body(mask: Array, joints: Array, girth: float, pixels_per_cm: float) -> None:
    """Draw on `mask` a thick line for each bone, and a disc for the head. `joints` is (joints, 3)."""
    from_left = joints[:, 0] - RUN_UP
    from_top = (SCENE_HEIGHT - FLOOR_HEIGHT) - joints[:, 1]
    subpixels_per_cm = SUBPIXELS * pixels_per_cm
    points = np.rint(subpixels_per_cm * np.column_stack([from_left, from_top])).astype(int).tolist()

    for name, point, parent in zip(NAMES, points, PARENTS, strict=True):
        bone = name.removeprefix("Left").removeprefix("Right")
        if bone in THICKNESS:
            thickness = max(1, round(THICKNESS[bone] * girth * pixels_per_cm))
            cv2.line(mask, point, points[parent], WHITE, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
    head, radius = points[NAMES.index("Head")], round(HEAD_RADIUS * subpixels_per_cm)
    cv2.circle(mask, head, radius, WHITE, cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)


def filmed(masks: Iterable[Array], seed: int = 0) -> Iterator[Array]:
    """Turn masks into a film of dark figures before a wall, with sensor noise and drifting exposure.

    Parameters
    ----------
    masks : iterable of ndarray of shape (height, width)
        255 on a figure, and 0 on the wall.
    seed : int, default=0
        Decides the wall's texture and the noise.

    Yields
    ------
    ndarray of uint8, of shape (height, width)
        A grey frame for each mask.
    """
    random = np.random.default_rng(seed)
    wall = None
    for index, mask in enumerate(masks):
        if wall is None:
            wall = _textured_wall(random, *mask.shape)
        coverage = mask / np.float32(WHITE)
        scene = wall + (WALKER_GREY - wall) * coverage
        exposure = np.float32(1 + EXPOSURE_DRIFT * np.sin(index / EXPOSURE_FRAMES_A_RADIAN))
        noise = NOISE_SD * random.standard_normal(mask.shape, np.float32)
        yield (scene * exposure + noise).clip(0, WHITE).astype(np.uint8)


def _textured_wall(random: np.random.Generator, height: int, width: int) -> Array:
    patches = random.normal(WALL_GREY, WALL_GREY_SD, WALL_PATCHES)
    return cv2.resize(patches, (width, height), interpolation=cv2.INTER_CUBIC).astype(np.float32)


def write_video(path: Path, frames: Iterable[Array], rate: int = RATE, rotation: int = 0) -> None:
    """Encode frames as an H.264 video.

    Parameters
    ----------
    path : Path
        The file to write, whose ending decides the container. Its folder is made if need be.
    frames : iterable of ndarray of uint8
        Each is grey, (height, width), or RGB, (height, width, 3).
    rate : int, default=25
        Frames a second.
    rotation : int, default=0
        The degrees by which a player is told to turn the frames anticlockwise.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        # x264's processor-specific estimates give other bytes from run to run.
        options = {"preset": "veryfast", "crf": "20", "x264-params": "cpu-independent=1"}
        stream = container.add_stream("libx264", rate, options=options)
        assert isinstance(stream, av.VideoStream)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, frame in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            pixel_format = "gray" if frame.ndim == 2 else "rgb24"
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), pixel_format)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())  # This flushes the frames that the encoder still holds.
