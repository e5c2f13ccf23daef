"""The gait period of a pass, from any side."""

from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, flat

SHORTEST_STEP, LONGEST_STEP = 0.2, 0.85  # seconds
LEAST_RHYTHM = 0.08


@dataclass(frozen=True)
class Rhythm:
    step: float  # frames in half a gait cycle
    signal: Array  # (frames,), highest where the legs are farthest apart


def find_rhythm(frames: Array, rate: float) -> Rhythm | None:
    """The first lag at which the legs look the same again; None if there is none.

    Adding each frame's mirror image makes left and right steps alike from the side and from the front.
    Where they still differ, the lag is too long for a step, and is a whole cycle.
    """
    count, height, width = frames.shape
    legs = frames[:, height // 2 :]
    legs = legs[:, ::2] + legs[:, 1::2]
    legs = legs[:, :, ::2] + legs[:, :, 1::2]
    legs = flat(legs + legs[:, :, ::-1])
    trend = np.linalg.qr(np.vander(np.linspace(-1, 1, count), 1 + min(3, count // 30)))[0]
    legs = legs - trend @ (trend.T @ legs)
    lag = _first_return(legs, int(SHORTEST_STEP * rate), int(2 * LONGEST_STEP * rate))
    if lag is None:
        return None
    step = lag / 2 if lag > LONGEST_STEP * rate else lag
    wave = np.exp(2j * np.pi * np.arange(count) / step) @ legs
    pattern = (wave * np.exp(-0.5j * np.angle(wave @ wave))).real  # the change that has this period
    outward = np.tile(np.abs(np.linspace(-1, 1, width // 2)), height // 4)
    outward -= np.average(outward, weights=np.abs(pattern) + 1e-9)
    signal = legs @ pattern * np.sign(pattern @ outward)
    return Rhythm(step, signal / (signal.std() + 1e-9))


def _first_return(series: Array, shortest: int, longest: int) -> float | None:
    products = series @ series.T
    if products.trace() < len(series):  # less change than a pixel a frame
        return None
    lags = np.arange(max(2, shortest), min(longest + 1, len(series) - 2))
    likeness = np.array([products.diagonal(lag).mean() for lag in range(min(longest + 2, len(series)))])
    likeness /= likeness[0]
    # How much more alike frames are a lag apart than half of it apart, which slow change does not fake.
    contrast = likeness[lags] - (likeness[lags // 2] + likeness[(lags + 1) // 2]) / 2
    peaks = (likeness[lags] >= likeness[lags - 1]) & (likeness[lags] > likeness[lags + 1])
    peaks &= contrast > LEAST_RHYTHM
    if not peaks.any():
        return None
    lag = lags[peaks & (contrast >= 0.6 * contrast[peaks].max())][0]
    before, at, after = likeness[lag - 1 : lag + 2]
    return float(lag + (before - after) / (2 * (before - 2 * at + after)))
