"""Time normalisation: giving all gait cycles the same number of steps, and the same phase at the first."""

import numpy as np

from idspace.arrays import Array, sample_at
from idspace.kinds.motion.axes import FORWARD, LEFT, UP

CYCLE_STEPS = 48  # the instants at which a cycle is kept, evenly spaced in time
# A cycle is first sampled this many times more finely than it is kept, and then low-pass filtered, so that
# fast jitter does not alias into the harmonics of the walk.
OVERSAMPLING = 4
# A joint's weight in the phase of a cycle falls exponentially with its height, from 1 at the lowest joint to
# exp(-HEIGHT_DECAY) at the highest. The legs therefore decide the phase, and not the arms, which oppose them.
HEIGHT_DECAY = 5
TINY = 1e-9  # keeps a divisor above zero


def closed_loops(series: Array, bounds: Array, length: int) -> Array:
    """Cut out cycles, resample them, and remove their linear drift, so that each ends where it starts.

    Parameters
    ----------
    series : ndarray of shape (frames, joints, 3)
    bounds : ndarray of shape (cycles, 2)
        The first and last frame of each cycle, which may lie between frames.
    length : int
        The number of steps to give each cycle.

    Returns
    -------
    ndarray of shape (cycles, length, joints, 3)
        One period of each cycle. The step after the last would be the first again.
    """
    phases = np.linspace(0, 1, OVERSAMPLING * length + 1)
    starts, durations = bounds[:, :1], np.diff(bounds)
    cycles = sample_at(series, starts + durations * phases)

    # The drift is removed about the middle of the cycle, which therefore stays where it is.
    drift = cycles[:, -1:] - cycles[:, :1]
    cycles -= drift * (phases - 0.5)[:, None, None]

    one_period = cycles[:, :-1]  # the last sample now repeats the first
    low_harmonics = np.fft.rfft(one_period, axis=1)[:, : length // 2]
    return np.fft.irfft(low_harmonics, length, axis=1) / OVERSAMPLING


def centred(cycles: Array) -> Array:
    """Each of `cycles`, (cycles, steps, joints, 3), about the mean of all its positions."""
    return np.asarray(cycles - cycles.mean(axis=(1, 2), keepdims=True))


def in_phase(cycles: Array) -> Array:
    """Shift each cycle in time, so that it starts with the left leg, or the only leg, farthest forward.

    Parameters
    ----------
    cycles : ndarray of shape (cycles, steps, joints, 3)
        From `closed_loops`, in the walker's axes.

    Returns
    -------
    ndarray of shape (cycles, steps, joints, 3)
    """
    spectrum = np.fft.rfft(cycles, axis=1)
    phases = _leg_phases(fundamental=spectrum[:, 1], mean_pose=cycles.mean(axis=1))

    # A shift in time turns each harmonic by an angle in proportion to its number.
    harmonics = np.arange(spectrum.shape[1])
    shift = np.exp(-1j * np.outer(phases, harmonics))
    return np.fft.irfft(spectrum * shift[:, :, None, None], cycles.shape[1], axis=1)


def _leg_phases(fundamental: Array, mean_pose: Array) -> Array:
    """The phase of the fore-aft swing of the left or only leg in each cycle, in radians.

    Both arguments are (cycles, joints, 3). `fundamental` is the complex amplitude of the first harmonic.
    Legs are told by where their joints are, since the names of markers differ from lab to lab.
    """
    swing = fundamental[..., FORWARD] - fundamental[..., FORWARD].mean(axis=1, keepdims=True)

    heights = mean_pose[..., UP] - mean_pose[..., UP].min(axis=1, keepdims=True)
    weights = np.exp(-HEIGHT_DECAY * heights / (heights.max(axis=1, keepdims=True) + TINY))
    leftward = mean_pose[..., LEFT]
    midline = np.average(leftward, weights=weights, axis=1, keepdims=True)
    sides = np.sign(leftward - midline)  # 1 on the left, and -1 on the right

    # Two legs swing in antiphase, so they cancel in the sum and add up in the difference. For the joints of
    # a single leg it is the other way round.
    left_plus_right = (weights * swing).sum(axis=1)
    left_minus_right = (weights * sides * swing).sum(axis=1)
    has_one_leg = np.median(np.abs(left_plus_right) / (np.abs(left_minus_right) + TINY)) > 1
    return np.asarray(np.angle(left_plus_right if has_one_leg else left_minus_right))
