"""Background subtraction: from the video of a fixed camera to the moving figures in each frame."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np

from idspace.arrays import Array, spread_out
from idspace.io.video import Frame
from idspace.vision.background import learn_background, temporal_median
from idspace.vision.clothes import NEUTRAL_CHROMA, dressed
from idspace.vision.figures import SHORTEST, FrameFigures, find_figures
from idspace.vision.geometry import shifted
from idspace.vision.shadows import without_shadow

WINDOW = 400  # frames that are held at once, and over which the scene is taken to stay the same
SAMPLES = 21  # frames of a window from which the background is learned
BATCH = 16  # frames whose empty scenes are rendered at once

# A pixel has changed if it differs from the scene by more than LEAST_CHANGE + NOISE_MULTIPLE * its noise.
LEAST_CHANGE = 6  # grey levels
NOISE_MULTIPLE = 2.5
SPECK = np.ones((3, 3), np.uint8)  # smaller patches of change are ignored when the figure is boxed
MARGIN = 4  # pixels around the changes that are searched too
WIDEST_GAP = 0.2  # between the changes of one person, as a share of the height of all that has changed
DARK_LEVEL = 10  # grey levels added to the scene before dividing by it, so that dark noise has low contrast

# Chroma is in levels from 0 to 255, on two planes of half the frame's width and height.
GREY_CHROMA_RANGE = 12  # a video whose chroma spans no more than this has no colour to go by
WHITE_BALANCE_STRIDE = 8  # pixels between those on which white balance is measured
# A shadow pales a colour but keeps its hue. So the scene's chroma times 0.8 +- 0.3 counts as unchanged.
SHADOW_CHROMA, SHADOW_CHROMA_TOLERANCE = 0.8, 0.3
LEAST_COLOUR_CHANGE = 14  # levels beyond that tolerance, summed over both planes


def segment(frames: Iterable[Frame]) -> Iterator[FrameFigures]:
    """Find the moving figures in each frame of a video.

    Parameters
    ----------
    frames : iterable of Frame
        The video. Each part of the scene must be free of the walker for more than half of every `WINDOW`.

    Yields
    ------
    FrameFigures
        For each frame, with the camera's shake undone.
    """
    frames = iter(frames)
    window: list[Frame] = []
    while fresh := list(islice(frames, WINDOW)):
        # The last stretch may be too short to show the whole scene, so earlier frames fill its window.
        window = (window + fresh)[-WINDOW:]
        samples = [window[index] for index in spread_out(len(window), SAMPLES)]
        yield from _subtract_background(fresh, samples)


def _subtract_background(frames: list[Frame], samples: list[Frame]) -> Iterator[FrameFigures]:
    """Segment `frames` against the background that is learned from `samples`."""
    scene, noise, moves = learn_background(np.stack([frame.luma for frame in samples]))
    if moves:
        yield from (FrameFigures(frame.time, [], scene_moves=True) for frame in frames)
        return
    thresholds = LEAST_CHANGE + NOISE_MULTIPLE * noise
    scene_chroma = _scene_chroma(samples)

    shifts, terms = scene.register(np.stack([frame.luma for frame in frames]))
    for start in range(0, len(frames), BATCH):
        batch = slice(start, start + BATCH)
        for frame, shift, empty in zip(
            frames[batch], shifts[batch], scene.expected(terms[batch]), strict=True
        ):
            steady = _steadied(frame, shift)
            recoloured = None if scene_chroma is None else _recoloured(steady, scene_chroma)
            yield _moving_figures(steady, empty, thresholds, recoloured)


def _steadied(frame: Frame, shift: Array) -> Frame:
    if not shift.any():
        return frame
    chroma = np.stack([shifted(plane, -shift // 2) for plane in frame.chroma])
    return frame._replace(luma=shifted(frame.luma, -shift), chroma=chroma)


def _scene_chroma(samples: list[Frame]) -> Array | None:
    """The colour of the empty scene, with grey at zero, or None if the video is grey."""
    chroma = np.stack([frame.chroma for frame in samples])
    if np.ptp(chroma) <= GREY_CHROMA_RANGE:
        return None
    return temporal_median(chroma) - NEUTRAL_CHROMA


def _recoloured(frame: Frame, scene_chroma: Array) -> Array:
    """Mark the pixels whose colour differs from the scene's by more than a shadow would explain."""
    chroma = frame.chroma - np.float32(NEUTRAL_CHROMA)

    sparse = np.s_[:, ::WHITE_BALANCE_STRIDE, ::WHITE_BALANCE_STRIDE]
    shifts = chroma[sparse] - scene_chroma[sparse]
    white_balance = np.median(shifts, axis=(1, 2), keepdims=True)
    expected = scene_chroma + white_balance

    excess = np.abs(chroma - SHADOW_CHROMA * expected) - SHADOW_CHROMA_TOLERANCE * np.abs(expected)
    change = cv2.resize(excess[0] + excess[1], frame.luma.shape[::-1], interpolation=cv2.INTER_LINEAR)
    return np.asarray(change > LEAST_COLOUR_CHANGE)


def _moving_figures(
    frame: Frame, empty_scene: Array, thresholds: Array, recoloured: Array | None
) -> FrameFigures:
    change = frame.luma - empty_scene
    changed = np.abs(change) > thresholds
    if recoloured is not None:
        changed |= recoloured

    figures = []
    for box in _boxes_of_changes(changed):
        contrast = change[box] / (empty_scene[box] + DARK_LEVEL)
        mask = without_shadow(contrast, changed[box], None if recoloured is None else recoloured[box])
        origin = box[0].start, box[1].start
        figures += find_figures(mask, frame.time, origin, frame=(change.shape[0], change.shape[1]))
    return FrameFigures(frame.time, [dressed(figure, frame).zoomed(frame.reduction) for figure in figures])


def _boxes_of_changes(changed: Array) -> Iterator[tuple[slice, slice]]:
    """The rows and columns about each group of changes. Shadows are judged by the size of their own group."""
    solid = cv2.erode(changed.view(np.uint8), SPECK)
    left, _, width, height = cv2.boundingRect(solid)
    if height < SHORTEST:
        return
    columns = left + np.flatnonzero(solid[:, left : left + width].any(axis=0))
    gaps = np.flatnonzero(columns[1:] - columns[:-1] > WIDEST_GAP * height)
    for first, last in zip(
        [left, *columns[gaps + 1].tolist()], [*columns[gaps].tolist(), left + width - 1], strict=True
    ):
        _, top, _, rows = cv2.boundingRect(solid[:, first : last + 1])
        if rows >= SHORTEST:
            yield (
                slice(max(0, top - MARGIN), top + rows + MARGIN),
                slice(max(0, first - MARGIN), last + 1 + MARGIN),
            )
