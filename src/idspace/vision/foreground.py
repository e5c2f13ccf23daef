"""Video from a fixed camera to the walker's figure in each frame."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np

from idspace.arrays import Array, spread_out
from idspace.io.video import Frame
from idspace.vision.background import Background, shifted, temporal_median
from idspace.vision.figures import SHORTEST, Figure, find_figure

WINDOW = 400  # frames held at once, and over which the scene is taken to stay the same
SAMPLES = 21  # frames of a window that the background is the median of
BATCH = 16
SQUARE = np.ones((3, 3), np.uint8)
# Contrast is the change in brightness as a share of the scene's. Shadows stay between the first two.
DARKER, BRIGHTER, FAINT, SHARP = -0.6, 0.25, 0.2, 0.027


def segment(frames: Iterable[Frame]) -> Iterator[tuple[Array, Figure | None]]:
    frames = iter(frames)
    window: list[Frame] = []
    while fresh := list(islice(frames, WINDOW)):
        window = (window + fresh)[-WINDOW:]  # a short last stretch borrows the frames before it
        samples = [window[index] for index in spread_out(len(window), SAMPLES)]
        background = Background(np.stack([frame.luma for frame in samples]))
        chroma = np.stack([frame.chroma for frame in samples])
        colours = temporal_median(chroma) if np.ptp(chroma) > 12 else None
        limit = 6 + 2.5 * background.noise  # grey levels
        shifts, terms = background.match(np.stack([frame.luma for frame in fresh]))
        for index, frame in enumerate(fresh):
            if index % BATCH == 0:
                scenes = background.expected(terms[index : index + BATCH])
            tint = None if colours is None else _colour_change(frame, colours, shifts[index])
            luma = shifted(frame.luma, -shifts[index])
            yield luma, _figure(frame.time, luma, scenes[index % BATCH], limit, tint)


def _colour_change(frame: Frame, colours: Array, shift: Array) -> Array:
    """Where the hue differs from the scene's. A shadow only pales the colour that is there."""
    seen = np.stack([shifted(plane, -shift // 2) for plane in frame.chroma]) - np.float32(128)
    scene = colours - 128
    scene += np.median((seen - scene)[:, ::8, ::8], axis=(1, 2), keepdims=True)  # white balance
    off = np.abs(seen - 0.8 * scene) - 0.3 * np.abs(scene)
    change = cv2.resize(off[0] + off[1], frame.luma.shape[::-1], interpolation=cv2.INTER_LINEAR)
    return np.asarray(change > 14)


def _figure(time: float, luma: Array, scene: Array, limit: Array, tint: Array | None) -> Figure | None:
    change = luma - scene
    changed = np.abs(change) > limit
    if tint is not None:
        changed |= tint
    left, top, width, height = cv2.boundingRect(cv2.erode(changed.view(np.uint8), SQUARE))
    if height < SHORTEST:
        return None
    box = np.s_[max(0, top - 4) : top + height + 4, max(0, left - 4) : left + width + 4]
    contrast = change[box] / (scene[box] + 10)
    mask = _without_shadow(contrast, changed[box], None if tint is None else tint[box])
    return find_figure(mask, time, (box[0].start, box[1].start), (luma.shape[0], luma.shape[1]))


def _without_shadow(contrast: Array, changed: Array, tint: Array | None) -> Array:
    """A shadow is soft, only darkens, and keeps the hue. The body is the rest, and what lies between it."""

    def pixels(share: float, least: int = 1) -> int:
        return max(least, int(share * len(contrast))) | 1

    def close(mask: Array, rows: int, columns: int) -> Array:
        padded = cv2.copyMakeBorder(
            mask, 0, 0, columns, columns, cv2.BORDER_CONSTANT
        )  # or it would reach the sides
        return cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((rows, columns), np.uint8))[
            :, columns:-columns
        ]

    detail = contrast - cv2.blur(contrast, (pixels(0.04, 5),) * 2)
    body = changed & ((contrast < DARKER) | (contrast > BRIGHTER) | (detail * np.sign(contrast) > SHARP))
    if tint is not None:
        body |= tint
    mask: Array = cv2.morphologyEx(
        body.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 1), np.uint8)
    )  # drops level lines
    inside = np.abs(contrast) > FAINT
    inside[: len(inside) // 2] |= changed[: len(inside) // 2]  # only the legs have a shadow between them
    mask |= close(mask, 1, pixels(0.26)) & inside
    return close(mask, pixels(0.04, 5), pixels(0.025, 3))
