"""Telling the silhouettes of a walking person from shreds, shadows, standing and exercise.

Lengths are in pixels of a normalised silhouette, which is 64 tall. The limits lie beyond nearly all frames
of `usf`, `casia-a`, `casia-b` and `kth`.

Masks that the user gives may have holes, as those of every data set do, and still tell people apart. A hole
in a silhouette that is cut out of a video here means that this failed, and that other faults are likely.
"""

import cv2
import numpy as np

from idspace.arrays import Array, flat, runs
from idspace.kinds.silhouette.normalisation import HEIGHT, WIDTH
from idspace.kinds.silhouette.reasons import Reason
from idspace.kinds.silhouette.smoothing import running_median

# Rows of the body.
HEAD, SHOULDERS_UP, TRUNK, LEGS = slice(1, 7), slice(0, 20), slice(12, 36), slice(40, HEIGHT)
FROM_THE_MIDDLE = np.abs(np.arange(WIDTH) + 0.5 - WIDTH / 2)  # of each column
CORE, BESIDE_BODY, FAR_OUT = FROM_THE_MIDDLE < 6, FROM_THE_MIDDLE > 11, FROM_THE_MIDDLE > 16

LONGEST_OUTLINE = 6.0  # body heights, along rows and columns; a walker's is 2.5 to 5.3
NARROWEST_HEAD, WIDEST_HEAD = 2.5, 16
THINNEST_TRUNK = 4  # the mean width of what is filled in its core
MOST_BESIDE_TRUNK = 3  # the mean width of what lies farther out than swinging arms do
MOST_SWELLING = 1.3  # times the usual area above the legs

# In a step's mean image, every band of five rows from the shoulders to the ankles is wider than this.
SHOULDERS_TO_ANKLES, BAND_ROWS, THINNEST_BAND = slice(10, 60), 5, 2

# A step's movement in some rows is the variance of each pixel over time, summed along a row and averaged
# down them. An edge that wanders by 6 pixels gives about 1.
LEAST_LEG_MOVEMENT = 0.3  # seen from the front it is about 0.9, and from the side 3.5
SHARE_OF_USUAL_LEG_MOVEMENT = 0.35  # of the pass's livelier steps; less is a pause
# Raised arms shift the body's centre, and with it legs that stand still. With more than this mean width
# far out beside the chest, the legs must move as they do in a side view.
CHEST, RAISED_ARMS, SIDEWAYS_LEG_MOVEMENT = slice(6, 26), 0.1, 1.5
# The head and shoulders may move by the larger of these two. A walker's movement there is about 0.3.
MOST_HEAD_MOVEMENT, HEAD_SHARE_OF_LEGS = 1.6, 0.7
SHORTEST_RUN = 3  # of good steps, in a pass whose steps are mostly not


def is_ragged(frames: Array) -> Array:
    """Tell which silhouettes have too long an outline for any part of one body.

    Parameters
    ----------
    frames : ndarray of shape (frames, HEIGHT, WIDTH)
        Normalised silhouettes, as uint8.

    Returns
    -------
    ndarray of bool, of shape (frames,)
    """
    body = frames > 127
    down = _totals(body[:, 1:] != body[:, :-1])
    across = _totals(body[:, :, 1:] != body[:, :, :-1])
    return np.asarray(down + across > LONGEST_OUTLINE * HEIGHT)


def has_human_form(frames: Array, may_have_holes: bool) -> Array:
    """Tell which silhouettes have a head on a trunk, and little beside it.

    Parameters
    ----------
    frames : ndarray of shape (frames, HEIGHT, WIDTH)
        Normalised silhouettes of figures that are wholly in view, as uint8.
    may_have_holes : bool
        Whether the head or the trunk may be missing in part.

    Returns
    -------
    ndarray of bool, of shape (frames,)
    """
    head = _mean_width(frames[:, HEAD])
    trunk, beside = _mean_width(frames[:, TRUNK, CORE]), _mean_width(frames[:, TRUNK, BESIDE_BODY])
    is_filled = (head > NARROWEST_HEAD) & (trunk > THINNEST_TRUNK)
    return np.asarray((head < WIDEST_HEAD) & (beside < MOST_BESIDE_TRUNK) & (is_filled | may_have_holes))


def has_usual_bulk(frames: Array, reach: int) -> Array:
    """Tell which silhouettes of a stretch have nothing stuck to their upper bodies, such as a passer-by.

    Parameters
    ----------
    frames : ndarray of shape (frames, HEIGHT, WIDTH)
        Normalised silhouettes in order of time, as uint8.
    reach : int
        Each is compared with this many to each side of it.

    Returns
    -------
    ndarray of bool, of shape (frames,)
    """
    bulk = _mean_width(frames[:, : LEGS.start])
    return np.asarray(bulk < MOST_SWELLING * running_median(bulk, reach))


def stands_still(frames: Array, span: int) -> Array:
    """Tell which silhouettes lie in a stretch throughout which the legs hardly move.

    Parameters
    ----------
    frames : ndarray of shape (frames, HEIGHT, WIDTH)
        Normalised silhouettes in order of time, as uint8.
    span : int
        The number of frames in such a stretch.

    Returns
    -------
    ndarray of bool, of shape (frames,)
    """
    is_still = np.zeros(len(frames), bool)
    for start in range(0, len(frames) - span + 1, max(1, span // 2)):
        legs = frames[start : start + span, LEGS] / np.float32(255)
        is_still[start : start + span] |= legs.var(axis=0).sum(axis=1).mean() < LEAST_LEG_MOVEMENT
    return is_still


def faults_of_steps(frames: Array, in_step: Array, may_have_holes: bool) -> list[Reason | None]:
    """Tell which steps of a pass are no steps of a walk, and why.

    Parameters
    ----------
    frames : ndarray of shape (frames, HEIGHT, WIDTH)
        Normalised silhouettes, from 0 to 1.
    in_step : ndarray of shape (steps, frames)
        The share of each frame that lies in each step.
    may_have_holes : bool
        Whether a band of the body may be missing.

    Returns
    -------
    list of Reason or None
        For each step.
    """
    weights = (in_step / in_step.sum(axis=1, keepdims=True)).astype(np.float32)
    means = np.tensordot(weights, frames, 1)
    movement = (np.tensordot(weights, np.square(frames), 1) - np.square(means)).sum(axis=2)
    heads, legs = movement[:, SHOULDERS_UP].mean(axis=1), movement[:, LEGS].mean(axis=1)
    bands = means[:, SHOULDERS_TO_ANKLES].sum(axis=2).reshape(len(means), -1, BAND_ROWS).mean(axis=2)

    faults = np.full(len(means), None)
    faults[legs < max(LEAST_LEG_MOVEMENT, SHARE_OF_USUAL_LEG_MOVEMENT * np.quantile(legs, 0.75))] = (
        Reason.STANDING
    )
    has_raised_arms = means[:, CHEST, FAR_OUT].sum(axis=2).mean(axis=1) > RAISED_ARMS
    faults[has_raised_arms & (legs < SIDEWAYS_LEG_MOVEMENT)] = Reason.STANDING
    faults[heads > np.maximum(MOST_HEAD_MOVEMENT, HEAD_SHARE_OF_LEGS * legs)] = Reason.RESTLESS
    if not may_have_holes:
        faults[bands.min(axis=1) < THINNEST_BAND] = Reason.SHREDDED

    # Among exercises, a stray moment can pass for a step.
    is_good = [fault is None for fault in faults]
    for run in runs(is_good) if np.mean(is_good) < 1 / 2 else ():
        if run.stop - run.start < SHORTEST_RUN:
            faults[run] = Reason.BRIEF
    return list(faults)


def _mean_width(parts: Array) -> Array:
    return np.asarray(_totals(parts) / (255 * parts.shape[1]))


def _totals(images: Array) -> Array:
    """The sum of each image of uint8 or bool. OpenCV adds bytes several times as fast as NumPy."""
    return cv2.reduce(flat(images).view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[:, 0]
