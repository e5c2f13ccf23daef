"""Finding gait cycles by recurrence: a cycle is the time after which pose and velocity come back.

This needs no gait event such as a heel strike, and so no foot marker and no more than about one cycle.
"""

import numpy as np

from idspace.arrays import Array, flat, runs, unit
from idspace.errors import InputError
from idspace.kinds.motion.axes import FORWARD, UP
from idspace.kinds.motion.smoothing import bin_means, moving_mean
from idspace.peaks import local_maxima, parabolic_offset

SHORTEST_CYCLE, LONGEST_CYCLE = 0.6, 2.4  # seconds
TYPICAL_CYCLE = 1.1  # seconds

# A joint's swing is the standard deviation of its fore-aft position about the body's centre.
LEAST_SWING = 0.02  # metres; if no joint swings this much, the person is standing

# The search runs on a reduced copy of the walk, which keeps it fast at any rate and with any marker set.
SEARCH_RATE = 40  # frames a second, roughly
COMPONENTS = 6  # the principal components of the pose that are kept
COMPONENT_FRAMES = 150  # the components are estimated from this many frames, or up to twice as many
WELL_COVERED = 0.6  # with under this share of the cycles that would fit, a walk is searched again, coarsely
SMOOTHING, SMOOTHED_COMPONENTS = 0.15, 3  # seconds, and the components that are then kept

# The state has come back when, having gone away, it is nearer than a share of the farthest that it went.
LEAST_EXCURSION = 2 * LEAST_SWING  # metres; a smaller one is taken for jitter
RETURN_SHARE = 0.3
MOST_OVERLAP = 0.25  # the share of a cycle that may overlap the last one of the previous run of cycles

# The lowest joints stand for the feet, whatever the marker set. These say how they must swing in a walk.
LOW_JOINT_HEIGHT = 0.15  # as a share of the height from the lowest joint to the highest
LEAST_FUNDAMENTAL_SHARE = 0.5  # of their power, which must be fore-aft and at one swing a cycle
JUDGED_HARMONICS = 4  # that share is of these, since higher ones hold little but a tracker's noise
LEAST_SHARE_WITH_NOISE = 0.4  # the same share, of all the harmonics
LEAST_SWING_IN_HEIGHTS = 0.02  # of the body, for each of them
LEAST_JERKY_SWING = 0.06  # the same for a noisy tracker, whose jitter can pass for a smaller swing
LEAST_LOW_SWING = LEAST_SWING / 2  # metres, for each of them
LEAST_LOW_SWING_SHARE = 0.25  # of the swing of the joint that swings most, for each of them


def find_cycles(pose: Array, rate: float) -> Array:
    """Find the cycles of a repeating movement. A cycle may start at any phase.

    Parameters
    ----------
    pose : ndarray of shape (frames, joints, 3)
        In metres about the body's centre, in the walker's axes, with no gaps.
    rate : float
        Frames a second.

    Returns
    -------
    ndarray of shape (cycles, 2)
        The first and last frame of each cycle, which may lie between frames.

    Raises
    ------
    InputError
        If there is no cycle. The message says why.
    """
    if len(pose) <= SHORTEST_CYCLE * rate:
        raise InputError(f"no gait cycle found: {len(pose) / rate:.1f} s of tracking is too short for one")
    if pose[..., FORWARD].std(axis=0).max() < LEAST_SWING:
        raise InputError("no gait cycle found: the legs do not swing, as in standing still")

    bin_size = max(1, round(rate / SEARCH_RATE))
    search_rate = rate / bin_size
    bins = bin_means(pose, bin_size)
    cycles = _recurrences(flat(bins), search_rate, COMPONENTS)
    if len(cycles) < WELL_COVERED * len(pose) / (TYPICAL_CYCLE * rate):
        # Noise may hide the recurrence, which the smoothed fore-aft swing then still shows.
        swing = moving_mean(bins[..., FORWARD], round(SMOOTHING * search_rate))
        cycles = max(cycles, _recurrences(swing, search_rate, SMOOTHED_COMPONENTS), key=len)
    if not cycles:
        raise InputError("no gait cycle found: the movement does not repeat as a walk does")

    # Each frame of the search stands for the middle of its bin.
    bin_middle = (bin_size - 1) / 2
    return np.asarray(np.array(cycles) * bin_size + bin_middle)


def _recurrences(poses: Array, rate: float, components: int) -> list[tuple[int, float]]:
    return _consecutive_cycles(_return_times(_state(poses, rate, components), rate))


def _state(poses: Array, rate: float, components: int) -> Array:
    """The principal components of the pose, and their velocities, (frames, 2 * components).

    A limb passes each position twice in a cycle, once each way. The velocity tells the two apart.
    """
    centred = poses - poses.mean(axis=0)
    scores = centred @ _principal_axes(centred, components).T
    # Dividing by 2 pi gives a swing at 1 Hz, about a walk's, the same amplitude in velocity as in position.
    velocities = np.gradient(scores, axis=0) * rate / (2 * np.pi)
    return np.hstack([scores, velocities])


def _principal_axes(centred: Array, count: int) -> Array:
    """The directions in which the rows vary most, as unit rows."""
    sample = centred[:: max(1, len(centred) // COMPONENT_FRAMES)]
    # The Gram matrix of the frames stays small however many joints there are, unlike their covariance.
    frame_weights = np.linalg.eigh(sample @ sample.T).eigenvectors[:, -count:]
    return unit(frame_weights.T @ sample)


def _return_times(state: Array, rate: float) -> Array:
    """For each frame, the number of frames until its state first comes back, or NaN if it does not."""
    # A minimum at the longest cycle shows only if the lag after it is there too.
    distances = _squared_distances_ahead(state, longest_lag=int(LONGEST_CYCLE * rate) + 1)
    farthest_yet = np.fmax.accumulate(distances, axis=1)
    has_left = farthest_yet > LEAST_EXCURSION**2
    is_near = distances < RETURN_SHARE**2 * farthest_yet
    is_return = local_maxima(-distances) & has_left & is_near

    frames = np.flatnonzero(is_return.any(axis=1))
    lags = is_return[frames].argmax(axis=1)  # the first return of each frame
    offsets = parabolic_offset(
        distances[frames, lags - 1], distances[frames, lags], distances[frames, lags + 1]
    )
    periods = np.full(len(state), np.nan)
    periods[frames] = lags + offsets
    periods[periods < SHORTEST_CYCLE * rate] = np.nan
    return periods


def _squared_distances_ahead(state: Array, longest_lag: int) -> Array:
    """From each frame's state to the state at each lag after it, (frames, lags). NaN lies past the end."""
    frame_count = len(state)
    distances = np.full((frame_count, longest_lag + 1), np.nan)
    for lag in range(min(longest_lag + 1, frame_count)):
        pair_count = frame_count - lag
        distances[:pair_count, lag] = np.square(state[lag:] - state[:pair_count]).sum(axis=1)
    return distances


def _consecutive_cycles(periods: Array) -> list[tuple[int, float]]:
    """Choose cycles that cover the walk, as (first frame, last frame).

    Any frame that has a period could start a cycle. Of each run of such frames, the chosen ones are about a
    period apart.
    """
    cycles: list[tuple[int, float]] = []
    for run in runs(np.isfinite(periods)):
        earliest_start: float = run.start
        if cycles:
            _, previous_end = cycles[-1]
            earliest_start = max(earliest_start, previous_end - MOST_OVERLAP * periods[run.start])
        latest_start = run.stop - 1
        if earliest_start > latest_start:
            continue
        for start in _evenly_spaced(earliest_start, latest_start, spacing=np.median(periods[run])):
            cycles.append((start, start + periods[start]))
    return cycles


def _evenly_spaced(first: float, last: float, spacing: float) -> list[int]:
    """Frames from `first` to `last`, about `spacing` apart. If only one fits, it is the middle frame."""
    span = last - first
    count = round(span / spacing) + 1
    if count == 1:
        return [round(first + span / 2)]
    return [round(frame) for frame in np.linspace(first, first + span, count)]


def walk_like(cycles: Array, is_jerky: bool) -> Array:
    """Tell the cycles of a walk from those of other repeating movements, such as kicking or waving.

    In a walk, each of the lowest joints swings, and most of their movement is one fore-aft swing a cycle.

    Parameters
    ----------
    cycles : ndarray of shape (cycles, steps, joints, 3)
        From `closed_loops`, in metres and in the walker's axes.
    is_jerky : bool
        Whether the joints are a noisy tracker's.

    Returns
    -------
    ndarray of bool, of shape (cycles,)
    """
    pose = cycles - cycles.mean(axis=2, keepdims=True)
    heights = pose[..., UP].mean(axis=(0, 1))
    is_low = heights <= heights.min() + LOW_JOINT_HEIGHT * np.ptp(heights)

    spectrum = np.fft.rfft(pose, axis=1)[:, 1:]  # without the mean position
    power = np.abs(spectrum[:, :, is_low]) ** 2
    fundamental_power = power[:, 0, :, FORWARD].sum(axis=1)
    swings_once = fundamental_power > LEAST_FUNDAMENTAL_SHARE * power[:, :JUDGED_HARMONICS].sum(
        axis=(1, 2, 3)
    )
    swings_once &= fundamental_power > LEAST_SHARE_WITH_NOISE * power.sum(axis=(1, 2, 3))

    # The standard deviation of the first harmonic alone, to which noise adds little.
    swings = np.abs(spectrum[:, 0, :, FORWARD]) * np.sqrt(2) / pose.shape[1]
    in_heights = LEAST_JERKY_SWING if is_jerky else LEAST_SWING_IN_HEIGHTS
    least_swing = max(LEAST_LOW_SWING, in_heights * np.ptp(heights))
    required_swing = np.maximum(least_swing, LEAST_LOW_SWING_SHARE * swings.max(axis=1))
    every_low_joint_swings = swings[:, is_low].min(axis=1) > required_swing
    return np.asarray(swings_once & every_low_joint_swings)
