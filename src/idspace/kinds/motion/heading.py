"""Which way a walker heads in each frame.

Overground, that is the way in which the body travels. On a treadmill, before a camera that follows, or in
positions that are measured from the hips, the body stays in place, and only the legs can tell.
"""

import numpy as np

from idspace.arrays import Array, unit
from idspace.kinds.motion.smoothing import bin_means, moving_mean

# Movement is averaged over about one gait cycle, so that the sway from side to side cancels.
HEADING_SPAN = 1.1  # seconds
SIGN_SPAN = 2.2  # seconds; forward is told from backward by fainter signs, which need longer
SWING_RATE = 15  # frames a second, roughly, at which the legs are looked at
LOW_SHARE = 0.3  # of the body's height; the joints below it stand for the legs
FASTEST_SWING = 2.5  # times the legs' root mean square speed; what is faster is a tracker's jump

# The body travels if it is faster than both of these. Overground, the feet swing about as fast as it goes.
TRAVELLING_SPEED = 0.15  # metres a second
SHARE_OF_SWING_SPEED = 0.5
OVERGROUND_SHARE = 0.6  # of the swinging that must come with travel


def heading(positions: Array, rate: float, up: Array) -> Array:
    """Find the direction in which the walker walks.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In metres and in the file's axes, with no gaps.
    rate : float
        Frames a second.
    up : ndarray of shape (3,)
        The unit vector that points up.

    Returns
    -------
    ndarray of shape (frames, 3)
        Horizontal unit vectors.
    """
    frames = np.arange(len(positions))
    centre = positions.mean(axis=1)
    steps = _horizontal(np.diff(centre, axis=0), up)
    travel = moving_mean(steps, round(HEADING_SPAN * rate))[frames.clip(max=len(steps) - 1)] * rate
    speeds = np.linalg.norm(travel, axis=1)

    bin_size = max(1, min(round(rate / SWING_RATE), len(positions) // 3))
    leg_rate = rate / bin_size
    legs = _leg_velocities(bin_means(positions, bin_size), up) * leg_rate
    nearest_step = (frames // bin_size).clip(max=len(legs) - 1)
    mean_squares = moving_mean(np.square(legs).sum(axis=2).mean(axis=1), round(HEADING_SPAN * leg_rate))
    swing_speeds = np.sqrt(mean_squares.clip(0))[nearest_step]

    travels = speeds > np.maximum(TRAVELLING_SPEED, SHARE_OF_SWING_SPEED * swing_speeds)
    if swing_speeds[travels].sum() <= OVERGROUND_SHARE * swing_speeds.sum():
        return np.asarray(_way_of_the_legs(legs, leg_rate, up)[nearest_step])

    # A walker who pauses is given the heading with which they go on, or else the last that they had.
    travelling = np.flatnonzero(travels)
    return unit(travel[travelling[np.searchsorted(travelling, frames).clip(max=len(travelling) - 1)]])


def _leg_velocities(positions: Array, up: Array) -> Array:
    """The horizontal steps of the lowest joints about the body's centre, (frames - 1, joints, 3)."""
    pose = positions - positions.mean(axis=1, keepdims=True)
    heights = np.median(pose @ up, axis=0)
    is_low = heights <= heights.min() + LOW_SHARE * np.ptp(heights)
    return _horizontal(np.diff(pose[:, is_low], axis=0), up)


def _way_of_the_legs(velocities: Array, rate: float, up: Array) -> Array:
    """The legs move most along the line of the walk, and swing forward faster than they are carried back."""
    scatters = moving_mean(velocities.swapaxes(1, 2) @ velocities, round(HEADING_SPAN * rate))
    # The vertical is given a negative eigenvalue, so that it is not chosen even if nothing moves.
    lines = np.linalg.eigh(scatters - np.outer(up, up)).eigenvectors[..., -1]

    along = np.einsum("fja,fa->fj", velocities, lines)
    limit = FASTEST_SWING * np.sqrt(np.mean(np.square(along)))
    skews = np.sum(along.clip(-limit, limit) ** 3, axis=1, keepdims=True)
    forward = moving_mean(skews * lines, round(SIGN_SPAN * rate))
    return np.asarray(np.where((lines * forward).sum(axis=1, keepdims=True) < 0, -lines, lines))


def _horizontal(vectors: Array, up: Array) -> Array:
    """`vectors` without their vertical part."""
    return np.asarray(vectors - (vectors @ up)[..., None] * up)
