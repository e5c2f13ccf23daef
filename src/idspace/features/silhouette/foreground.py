"""Video from a fixed camera to the walker's figure in each frame."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np

from idspace.arrays import Array, spread_out
from idspace.features.silhouette.background import Background, shifted, temporal_median
from idspace.features.silhouette.figures import SHORTEST, Figure, find_figure
from idspace.io.video import Frame

WINDOW = 400  # frames held at once, and over which the scene is taken to stay the same
SAMPLES = 21  # frames of a window that the background is the median of
BATCH = 16
SQUARE = np.ones((3, 3), np.uint8)
P = dict(lo=.1,hi=.6,base=3,noise=3,bright=.1,edge=.03,w=5,o=3,k=.14,g=0,neg=1) or dict(lo=0.06, hi=0.45, base=5, noise=4, bright=0.1, mode=0, edge=0.035,w=5,o=3,k=.12,g=1,neg=1)


def segment(frames: Iterable[Frame]) -> Iterator[tuple[Array, Figure | None]]:
    frames = iter(frames)
    window: list[Frame] = []
    while fresh := list(islice(frames, WINDOW)):
        window = (window + fresh)[-WINDOW:]  # a short last stretch borrows the frames before it
        samples = [window[index] for index in spread_out(len(window), SAMPLES)]
        background = Background(np.stack([frame.luma for frame in samples]))
        chroma = np.stack([frame.chroma for frame in samples])
        colours = temporal_median(chroma) if np.ptp(chroma) > 12 else None
        limit = P["base"] + P["noise"] * background.noise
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
    fine = cv2.GaussianBlur(contrast, (3, 3), 0) if P["g"] else contrast
    detail = fine - cv2.blur(contrast, (P["w"], P["w"]))
    edge = detail * np.sign(fine) > P["edge"]
    body = changed & ((fine < -P["hi"]) | (fine > P["bright"]) | edge)
    if tint is not None:
        body |= tint
    body = cv2.morphologyEx(body.view(np.uint8), cv2.MORPH_OPEN, np.ones((P["o"], 1), np.uint8))
    k = int(P["k"] * len(contrast)) | 1
    between = cv2.morphologyEx(body, cv2.MORPH_CLOSE, np.ones((1, k), np.uint8), borderValue=0)
    body |= between & (np.abs(fine) > P["lo"]) & (detail * np.sign(fine) > -P["neg"])
    return cv2.morphologyEx(body, cv2.MORPH_CLOSE, SQUARE)
