"""A simulated video: walkers drawn crossing a textured wall."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from idspace.arrays import Array
from idspace.demo.walkers import NAMES, PARENTS, simulate

RATE = 25
SCENE_HEIGHT = 240  # centimetres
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


def walker_masks(
    person: int, take: int, size: tuple[int, int] = (320, 180), passes: int = 2
) -> Iterator[Array]:
    """Masks of `size` (width, height), 0-255, as the walker crosses the view and comes back."""
    zoom = size[1] / SCENE_HEIGHT
    for number in range(passes):
        walk = simulate(person, 10 * take + number, (size[0] / zoom + 160) / 115, RATE, heading=90)
        for joints in walk.positions():
            mask = np.zeros(size[::-1], np.uint8)
            points = (
                np.rint(16 * zoom * (joints[:, :2] * (1, -1) + (-80, SCENE_HEIGHT - 20))).astype(int).tolist()
            )
            for name, point, parent in zip(NAMES, points, PARENTS, strict=True):
                if width := THICKNESS.get(name.removeprefix("Left").removeprefix("Right")):
                    cv2.line(
                        mask,
                        point,
                        points[parent],
                        255,
                        max(1, round(width * walk.girth * zoom)),
                        cv2.LINE_AA,
                        4,
                    )
            cv2.circle(mask, points[NAMES.index("Head")], round(16 * 11 * zoom), 255, -1, cv2.LINE_AA, 4)
            yield mask[:, ::-1] if number % 2 else mask


def filmed(masks: Iterable[Array], seed: int = 0) -> Iterator[Array]:
    """Grey frames of dark figures before a wall, with noise and drifting exposure."""
    random, wall = np.random.default_rng(seed), None
    for index, mask in enumerate(masks):
        if wall is None:
            wall = cv2.resize(
                random.normal(165, 12, (18, 32)), mask.shape[::-1], interpolation=cv2.INTER_CUBIC
            ).astype(np.float32)
        scene = (wall + (45 - wall) * (mask / np.float32(255))) * np.float32(1 + 0.1 * np.sin(index / 40))
        yield (scene + 1.5 * random.standard_normal(mask.shape, np.float32)).clip(0, 255).astype(np.uint8)


def write_video(path: Path, frames: Iterable[Array], rate: int = RATE, rotation: int = 0) -> None:
    """Grey or RGB `frames`. A player turns them anticlockwise by `rotation` degrees."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, options={"preset": "veryfast", "crf": "20"})
        assert isinstance(stream, av.VideoStream)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, frame in enumerate(frames):
            if not index:
                stream.height, stream.width = frame.shape[:2]
            picture = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(frame), "gray" if frame.ndim == 2 else "rgb24"
            )
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
