"""Mending what trackers get wrong for a moment: left and right that are swapped, and points that spike.

Both show as a sudden change of a point's velocity. Only the points and frames that have one are looked at, so
a clean recording costs little.
"""

from itertools import pairwise

import numpy as np

from idspace.arrays import Array
from idspace.io.motion.markers import fill_gaps

# A jolt is a change in a point's displacement from one frame to the next. A limb's own acceleration makes one
# that grows with the square of the interval between frames.
LEAST_JOLT = 0.03  # metres
LIMB_ACCELERATION = 40  # metres a second squared; about the most in a walk
JERKY_SHARE = 0.02  # of all positions have a jolt

# Two points were swapped if exchanging them shortens their jump from one frame to the next to this share.
SWAP_SHARE = 0.5
JOLTS_OF_AN_EXCHANGE = 4  # each of two points has one as it leaves, and one as it arrives
LONGEST_SWAP = 0.4  # seconds between swapping and swapping back, for a noisy tracker

# A spike lies farther from the median of the frames around it than the point's movement and noise explain.
SPIKE_REACH = 0.08  # seconds to each side; a spike that lasts longer is not seen
SPIKE_IN_STEPS = 2  # times the point's median step between those frames
CURVING = 0.3  # steps by which a point may leave a straight line, for each frame of following it
WILD_FRAME_SHARE = 0.5  # if more of its points spike, so have the fast ones, in which that does not show


def jolts(positions: Array, rate: float) -> Array:
    """Find where points change their velocity more suddenly than a limb can.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In metres.
    rate : float
        Frames a second.

    Returns
    -------
    ndarray of bool, of shape (frames, joints)
    """
    has_jolt = np.zeros(positions.shape[:2], bool)
    has_jolt[1:-1] = _lengths(np.diff(positions, 2, axis=0)) > LEAST_JOLT + LIMB_ACCELERATION / rate**2
    return has_jolt


def is_jerky(has_jolt: Array) -> bool:
    """Whether the `jolts` of a recording are as many as those of a tracker's joints."""
    return bool(has_jolt.mean() > JERKY_SHARE)


def cleaned(positions: Array, has_jolt: Array, rate: float, pairs: Array) -> Array:
    """Undo swaps, and bridge spikes as if the point had been lost there.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In metres, with NaN where a point is lost. It is changed in place.
    has_jolt : ndarray of bool, of shape (frames, joints)
        Their `jolts`.
    rate : float
        Frames a second.
    pairs : ndarray of shape (pairs, 2)
        The indices of left joints and their right ones.

    Returns
    -------
    ndarray of shape (frames, joints, 3)
        `positions`.
    """
    if not has_jolt.any():
        return positions
    _undo_swaps(positions, has_jolt, pairs, rate)
    reach = max(2, round(SPIKE_REACH * rate))
    positions[_spikes(positions, jolts(positions, rate), reach)] = np.nan
    fill_gaps(positions, rate)
    return positions


def _undo_swaps(positions: Array, has_jolt: Array, pairs: Array, rate: float) -> None:
    # A jump into a frame starts with one jolt and ends with another.
    jumps = has_jolt[1:] & has_jolt[:-1]
    for pair in pairs:
        frames = 1 + np.flatnonzero(jumps[:, pair].all(axis=1))
        after, before = positions[frames[:, None], pair], positions[frames[:, None] - 1, pair]
        as_is, exchanged = _lengths(after - before).sum(axis=1), _lengths(after[:, ::-1] - before).sum(axis=1)
        exchanges = frames[exchanged < SWAP_SHARE * as_is].tolist()
        # A noisy tracker also swaps legs as they pass, which shows no jump. Its exchanges do not all pair up.
        sees_all = has_jolt[:, pair].sum() <= JOLTS_OF_AN_EXCHANGE * len(exchanges)
        for stretch in _swapped_stretches(
            exchanges, len(positions), np.inf if sees_all else LONGEST_SWAP * rate
        ):
            positions[stretch, pair] = positions[stretch, pair[::-1]]


def _swapped_stretches(exchanges: list[int], frame_count: int, longest: float) -> list[slice]:
    """The stretches to swap back. Each lies between two exchanges, or from one to an end of the recording."""
    stretches = [slice(start, stop) for start, stop in pairwise([0, *exchanges, frame_count])]
    if longest == np.inf:  # every other stretch is swapped, and the labels are right for most of the time
        return min(
            stretches[::2], stretches[1::2], key=lambda some: sum(each.stop - each.start for each in some)
        )
    swapped: list[slice] = []
    for stretch in stretches[1:-1]:
        if stretch.stop - stretch.start <= longest and not (swapped and swapped[-1].stop == stretch.start):
            swapped.append(stretch)
    return swapped


def _spikes(positions: Array, has_jolt: Array, reach: int) -> Array:
    """Which points are spikes, of shape (frames, joints). Only those within `reach` of a jolt can be."""
    last = len(positions) - 1
    offsets = np.arange(-reach, reach + 1)
    is_spike = np.zeros_like(has_jolt)
    for joint in np.flatnonzero(has_jolt.any(axis=0)):
        frames = np.unique((np.flatnonzero(has_jolt[:, joint])[:, None] + offsets).clip(0, last))
        # At either end of the recording the window shifts inward, and the point is followed from its centre.
        centres = frames.clip(min(reach, last // 2), max(last - reach, last // 2))
        windows = positions[(centres[:, None] + offsets).clip(0, last), joint]
        steps, ahead = np.diff(windows, axis=1), frames - centres
        expected = _median(windows) + ahead[:, None] * _median(steps)
        allowed = LEAST_JOLT + _median(_lengths(steps)) * (SPIKE_IN_STEPS + CURVING * np.abs(ahead))
        is_spike[frames, joint] = _lengths(positions[frames, joint] - expected) > allowed
    is_spike[is_spike.mean(axis=1) > WILD_FRAME_SHARE] = True
    return is_spike


def _median(windows: Array) -> Array:
    """The median along the second axis of what is not NaN. It is many times faster than `np.nanmedian`."""
    in_order = np.sort(windows, axis=1)  # NaN goes last
    middles = np.isfinite(in_order).sum(axis=1, keepdims=True) // 2
    return np.asarray(np.take_along_axis(in_order, middles, axis=1)[:, 0])


def _lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)))
