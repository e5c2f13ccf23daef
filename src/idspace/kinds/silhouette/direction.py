"""Which way a walker goes, so that every pass can be mirrored to face the same way."""

import numpy as np

from idspace.arrays import Array, runs
from idspace.kinds.silhouette.normalisation import HEIGHT, WIDTH

# A walker crosses the view if their speed across it exceeds CROSSING_SPEED at this quantile of the frames.
# The quantile lies above the median, so that pauses and turns do not hide a crossing.
CROSSING_SPEED = 0.2  # body heights a second
CROSSING_QUANTILE = 0.7
TURNING_SPEED = CROSSING_SPEED / 2  # below this, a walker who crosses the view is standing or turning
# A figure approaches or recedes if the logarithm of its height changes by more than this, or about 20%.
LEAST_GROWTH = 0.2
SOLE_ROWS = HEIGHT // 16  # of a normalised silhouette
FARTHEST_SLIDE = WIDTH // 10  # pixels that a foot is followed from one normalised silhouette to the next


def crosses_view(speeds: Array) -> bool:
    """Tell whether a walker moves across the view, and not along it or on the spot.

    Parameters
    ----------
    speeds : ndarray of shape (frames,)
        The speed to the right, in body heights a second.

    Returns
    -------
    bool
    """
    return bool(np.quantile(np.abs(speeds), CROSSING_QUANTILE) > CROSSING_SPEED)


def one_way_stretches(speeds: Array) -> list[slice]:
    """Cut a track that crosses the view wherever the walker stops or turns.

    Parameters
    ----------
    speeds : ndarray of shape (frames,)
        The speed to the right, in body heights a second.

    Returns
    -------
    list of slice
        The frames of each stretch, in order of time.
    """
    rightward, leftward = runs(speeds > TURNING_SPEED), runs(speeds < -TURNING_SPEED)
    return sorted(rightward + leftward, key=lambda stretch: stretch.start)


def needs_mirroring(frames: Array, heights: Array) -> bool:
    """Tell whether to mirror a pass that does not cross the view.

    Parameters
    ----------
    frames : ndarray of shape (frames, HEIGHT, WIDTH)
        The normalised silhouettes.
    heights : ndarray
        The walker's smoothed height in pixels, from the start of the pass to its end.

    Returns
    -------
    bool
        True if the walker recedes from the camera, or stays at one distance and faces right.
    """
    growth = np.log(heights[-1] / heights[0])
    if abs(growth) > LEAST_GROWTH:
        # A silhouette seen from behind is the mirror image of one seen from the front.
        return bool(growth < 0)
    # With the body held still, the foot on the ground slides backwards.
    return _soles_slide_left(frames)


def _soles_slide_left(frames: Array) -> bool:
    """Correlate the soles with those of the frame before, shifted right and shifted left."""
    soles = frames[:, -SOLE_ROWS:].mean(axis=1)
    earlier, later = soles[:-1], soles[1:]
    rightward_excess = []
    for shift in range(1, FARTHEST_SLIDE + 1):
        moved_right = later[:, shift:] * earlier[:, :-shift]
        moved_left = later[:, :-shift] * earlier[:, shift:]
        rightward_excess.append(np.sum(moved_right - moved_left))
    return bool(np.sum(rightward_excess) < 0)
