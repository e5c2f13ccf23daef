"""Telling the legs apart again where a tracker has lost them as they pass.

Seen from the side, a depth camera often takes the front leg for the same one at every step. The legs then
seem to meet and bounce back, with no jump that `cleaning` could find.
"""

from itertools import pairwise

import numpy as np

from idspace.arrays import Array, runs
from idspace.kinds.motion.axes import FORWARD, UP

LEG_SHARE = 0.4  # of the body's height; the joints below it are of the legs
# The legs are apart above the first of these shares of their widest spread, and meet below the second.
APART, MEETING = 0.5, 0.3
WIDEST_QUANTILE = 0.9
SHORTEST_STANCE = 0.12  # seconds for which the legs are apart in a step
LONGEST_PASSING = 0.4  # seconds


def with_legs_passing(positions: Array, rate: float, pairs: Array) -> Array:
    """Exchange the two legs' paths from each place at which they bounce back.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In the walker's axes, with no gaps. It is changed in place.
    rate : float
        Frames a second.
    pairs : ndarray of shape (pairs, 2)
        The indices of left joints and their right ones.

    Returns
    -------
    ndarray of shape (frames, joints, 3)
        `positions`. Each leg stays on its own side.
    """
    heights = np.median(positions[..., UP], axis=0)
    legs = pairs[heights[pairs].max(axis=1) < heights.min() + LEG_SHARE * np.ptp(heights)]
    if not len(legs):
        return positions
    spread = (positions[:, legs[:, 0], FORWARD] - positions[:, legs[:, 1], FORWARD]).mean(axis=1)
    is_exchanged = np.cumsum(_bounces(spread, rate)) % 2 == 1
    frames, axes = np.flatnonzero(is_exchanged), np.array([UP, FORWARD])
    positions[np.ix_(frames, legs.ravel(), axes)] = positions[np.ix_(frames, legs[:, ::-1].ravel(), axes)]
    return positions


def _bounces(spread: Array, rate: float) -> Array:
    """The frames at which the legs meet between two steps that have the same leg in front."""
    width = np.abs(spread) / (np.quantile(np.abs(spread), WIDEST_QUANTILE) or 1)
    stances = [run for run in runs(width > APART) if run.stop - run.start >= SHORTEST_STANCE * rate]
    is_bounce = np.zeros(len(spread), bool)
    for before, after in pairwise(stances):
        between = width[before.stop : after.start]
        same_leg_leads = spread[before.stop - 1] * spread[after.start] > 0
        if same_leg_leads and len(between) <= LONGEST_PASSING * rate and between.min() < MEETING:
            is_bounce[before.stop + between.argmin()] = True
    return is_bounce
