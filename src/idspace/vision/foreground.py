"""Background subtraction: from the video of a fixed camera to the walker's figure in each frame."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np

from idspace.arrays import Array, spread_out
from idspace.io.video import Frame
from idspace.vision.background import learn_background, temporal_median
from idspace.vision.figures import SHORTEST, Figure, find_figure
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
DARK_LEVEL = 10  # grey levels added to the scene before dividing by it, so that dark noise has low contrast

# Chroma is in levels from 0 to 255, on two planes of half the frame's width and height.
NEUTRAL_CHROMA = 128
GREY_CHROMA_RANGE = 12  # a video whose chroma spans no more than this has no colour to go by
WHITE_BALANCE_STRIDE = 8  # pixels between those on which white balance is measured
# A shadow pales a colour but keeps its hue. So the scene's chroma times 0.8 +- 0.3 counts as unchanged.
SHADOW_CHROMA, SHADOW_CHROMA_TOLERANCE = 0.8, 0.3
LEAST_COLOUR_CHANGE = 14  # levels beyond that tolerance, summed over both planes


def segment(frames: Iterable[Frame]) -> Iterator[tuple[Array, Figure | None]]:
    """Find the moving figure in each frame of a video.

    Parameters
    ----------
    frames : iterable of Frame
        The video. Each part of the scene must be free of the walker for more than half of every `WINDOW`.

    Yields
    ------
    image : ndarray of shape (height, width)
        The frame in grey, with the camera's shake undone.
    figure : Figure or None
        The main figure in it, if there is one.
    """
    frames = iter(frames)
    window: list[Frame] = []
    while fresh := list(islice(frames, WINDOW)):
        # The last stretch may be too short to show the whole scene, so earlier frames fill its window.
        window = (window + fresh)[-WINDOW:]
        yield from _subtract_background(fresh, [window[index] for index in spread_out(len(window), SAMPLES)])


def _subtract_background(frames: list[Frame], samples: list[Frame]) -> Iterator[tuple[Array, Figure | None]]:
    """Segment `frames` against the background that is learned from `samples`."""
    scene, noise = learn_background(np.stack([frame.luma for frame in samples]))
    thresholds = LEAST_CHANGE + NOISE_MULTIPLE * noise
    scene_chroma = _scene_chroma(samples)

    shifts, terms = scene.register(np.stack([frame.luma for frame in frames]))
    for start in range(0, len(frames), BATCH):
        batch = slice(start, start + BATCH)
        for frame, shift, empty in zip(
            frames[batch], shifts[batch], scene.expected(terms[batch]), strict=True
        ):
            luma = shifted(frame.luma, -shift)
            recoloured = None if scene_chroma is None else _recoloured(frame, scene_chroma, shift)
            yield luma, _moving_figure(frame.time, luma, empty, thresholds, recoloured)


def _scene_chroma(samples: list[Frame]) -> Array | None:
    """The colour of the empty scene, with grey at zero, or None if the video is grey."""
    chroma = np.stack([frame.chroma for frame in samples])
    if np.ptp(chroma) <= GREY_CHROMA_RANGE:
        return None
    return temporal_median(chroma) - NEUTRAL_CHROMA


def _recoloured(frame: Frame, scene_chroma: Array, shift: Array) -> Array:
    """Mark the pixels whose colour differs from the scene's by more than a shadow would explain."""
    half_shift_back = -shift // 2
    chroma = np.stack([shifted(plane, half_shift_back) for plane in frame.chroma]) - np.float32(
        NEUTRAL_CHROMA
    )

    sparse = np.s_[:, ::WHITE_BALANCE_STRIDE, ::WHITE_BALANCE_STRIDE]
    white_balance = np.median(chroma[sparse] - scene_chroma[sparse], axis=(1, 2), keepdims=True)
    expected = scene_chroma + white_balance

    excess = np.abs(chroma - SHADOW_CHROMA * expected) - SHADOW_CHROMA_TOLERANCE * np.abs(expected)
    change = cv2.resize(excess[0] + excess[1], frame.luma.shape[::-1], interpolation=cv2.INTER_LINEAR)
    return np.asarray(change > LEAST_COLOUR_CHANGE)


def _moving_figure(
    time: float, luma: Array, empty_scene: Array, thresholds: Array, recoloured: Array | None
) -> Figure | None:
    change = luma - empty_scene
    changed = np.abs(change) > thresholds
    if recoloured is not None:
        changed |= recoloured

    # The rest of the work is done only in the box around what has changed, which is much faster.
    left, top, width, height = cv2.boundingRect(cv2.erode(changed.view(np.uint8), SPECK))
    if height < SHORTEST:
        return None
    rows = slice(max(0, top - MARGIN), top + height + MARGIN)
    columns = slice(max(0, left - MARGIN), left + width + MARGIN)
    box = rows, columns

    contrast = change[box] / (empty_scene[box] + DARK_LEVEL)
    mask = without_shadow(contrast, changed[box], None if recoloured is None else recoloured[box])
    return find_figure(mask, time, origin=(rows.start, columns.start), frame=(luma.shape[0], luma.shape[1]))
