"""Finding gait cycles: a cycle is the time after which pose and velocity come back."""

import numpy as np

from idspace.arrays import Array, runs, sample_at, unit
from idspace.errors import InputError

SHORTEST, LONGEST = 0.6, 2.4  # seconds
SEARCH_RATE = 40  # frames a second
CLOSED = 0.3  # the gap left after a cycle, as a share of the widest gap during it
LEAST_SWING = 0.02  # metres, the standard deviation of the joint that swings most


def find_cycles(pose: Array, rate: float) -> Array:
    """First and last frame of each cycle, (cycles, 2), in fractions of frames. Any phase may be first.

    `pose` is (frames, joints, 3) about the body's centre, in the walker's axes.
    """
    if len(pose) <= SHORTEST * rate:
        raise InputError(f"no gait cycle found: {len(pose) / rate:.1f} s of tracking is too short for one")
    if pose[..., 2].std(axis=0).max() < LEAST_SWING:
        raise InputError("no gait cycle found: the legs do not swing, as in standing still")
    step = max(1, round(rate / SEARCH_RATE))
    periods = _return_times(_state(pose, step, rate / step), rate / step)
    cycles: list[tuple[float, float]] = []
    for stretch in runs(np.isfinite(periods)):
        first = max(stretch.start, cycles[-1][1] - 0.25 * periods[stretch.start] if cycles else 0)
        span = stretch.stop - 1 - first
        if span >= 0:
            count = round(span / np.median(periods[stretch])) + 1
            starts = np.linspace(first, first + span, count) if count > 1 else [first + span / 2]
            cycles += [(round(start), round(start) + periods[round(start)]) for start in starts]
    if not cycles:
        raise InputError("no gait cycle found: the movement does not repeat as a walk does")
    return np.asarray(np.multiply(cycles, step) + (step - 1) / 2)


def _state(pose: Array, step: int, rate: float) -> Array:
    """Pose and velocity on the few directions that hold most of the movement."""
    count = len(pose) // step
    coarse = pose[: count * step].reshape(count, step, -1).mean(axis=1)
    coarse -= coarse.mean(axis=0)
    sample = coarse[:: max(1, count // 150)]
    main = coarse @ unit(np.linalg.eigh(sample @ sample.T)[1][:, -6:].T @ sample).T
    return np.hstack([main, np.gradient(main, axis=0) * rate / (2 * np.pi)])


def _return_times(state: Array, rate: float) -> Array:
    """For each frame, the frames until its state first comes back; NaN where it does not."""
    lags = np.arange(int(LONGEST * rate) + 2)
    gaps = np.full((len(state), len(lags)), np.nan)
    for lag in lags[: len(state)]:
        gaps[: len(state) - lag, lag] = np.square(state[lag:] - state[: len(state) - lag]).sum(axis=1)
    before, at, after = gaps[:, :-2], gaps[:, 1:-1], gaps[:, 2:]
    widest = np.fmax.accumulate(at, axis=1)
    back = (at <= before) & (at < after) & (at < CLOSED**2 * widest) & (widest > (2 * LEAST_SWING) ** 2)
    frames, first = np.arange(len(state)), back.argmax(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        vertex = ((before - after) / (2 * (before - 2 * at + after)))[frames, first]
    periods = first + 1 + vertex
    return np.where(back.any(axis=1) & (periods >= SHORTEST * rate), periods, np.nan)


def closed_loops(series: Array, bounds: Array, length: int) -> Array:
    """Each cycle of `series` in `length` steps, less its steady drift, so that its end meets its start."""
    fine = np.linspace(0, 1, 4 * length + 1)
    cycles = sample_at(series, bounds[:, :1] + np.diff(bounds) * fine)
    cycles -= (cycles[:, -1:] - cycles[:, :1]) * (fine - 0.5)[:, None, None]
    return np.fft.irfft(np.fft.rfft(cycles[:, :-1], axis=1)[:, : length // 2], length, axis=1) / 4


def in_phase(cycles: Array) -> Array:
    """Turn each closed cycle so that it starts with the left leg, or the only leg, farthest forward."""
    spectrum = np.fft.rfft(cycles, axis=1)
    swing = spectrum[:, 1, :, 2] - spectrum[:, 1, :, 2].mean(axis=1, keepdims=True)
    pose = cycles.mean(axis=1)
    height = pose[..., 1] - pose[..., 1].min(axis=1, keepdims=True)
    low = np.exp(-5 * height / (height.max(axis=1, keepdims=True) + 1e-9))
    side = pose[..., 0] - np.average(pose[..., 0], weights=low, axis=1)[:, None]
    together, opposed = (low * swing).sum(axis=1), (low * np.sign(side) * swing).sum(axis=1)
    one_leg = np.median(np.abs(together) / (np.abs(opposed) + 1e-9)) > 1
    turn = np.exp(-1j * np.outer(np.angle(together if one_leg else opposed), np.arange(spectrum.shape[1])))
    return np.fft.irfft(spectrum * turn[:, :, None, None], cycles.shape[1], axis=1)


def walk_like(cycles: Array) -> Array:
    """Which closed cycles have the lowest joints all swing fore and aft, once, more than any other way."""
    pose = cycles - cycles.mean(axis=2, keepdims=True)
    heights = pose[..., 1].mean(axis=(0, 1))
    low = heights <= heights.min() + 0.15 * np.ptp(heights)
    power = np.abs(np.fft.rfft(pose[:, :, low], axis=1)[:, 1:]) ** 2
    fore_and_aft = power[:, 0, :, 2].sum(axis=1) > 0.5 * power.sum(axis=(1, 2, 3))
    swings = pose[..., 2].std(axis=1)
    return np.asarray(
        fore_and_aft & (swings[:, low].min(axis=1) > np.maximum(LEAST_SWING / 2, swings.max(axis=1) / 4))
    )
