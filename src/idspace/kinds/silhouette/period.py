"""The gait period of a pass, from the autocorrelation of the legs. It is found from any view."""

from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, flat
from idspace.peaks import local_maxima, parabolic_offset

SHORTEST_STEP = 0.2  # seconds, or 300 steps a minute
USUAL_STEP = 0.5  # seconds
LONGEST_STEP = 0.85  # seconds, or about 70 steps a minute
SHORTEST_LAG = 3  # frames; a shorter period cannot be told from flicker

# The trend of each pixel is a polynomial in time, which gains a degree for every so many frames.
FRAMES_PER_DEGREE = 30
HIGHEST_DEGREE = 3

# A peak of the autocorrelation is judged by its contrast: how far it rises above the value at half its lag.
LEAST_CONTRAST = 0.08
# Multiples of the period give peaks too, so the first peak with this share of the best contrast is taken.
SHARE_OF_BEST_CONTRAST = 0.6

# A longer step is of slow motion, or of a very slow walk. It can be told from a whole gait cycle only from
# the side, where the legs part widely, and just once a step. No oblique walk of `casia-b` passes both limits.
SLOWDOWNS = 1, 2, 4, 8  # the frames are thinned by each of these in turn
LEAST_SWING = 2.8  # pixels; the amplitude of the shins' mean distance from the middle
STRONGEST_OVERTONE = 0.25  # the amplitude at twice the frequency, as a share of that

EPSILON = 1e-9  # guards against division by zero


@dataclass(frozen=True)
class Rhythm:
    """The gait period of a pass, and the phase of each frame.

    Attributes
    ----------
    step : float
        The number of frames in a step, which is half a gait cycle.
    signal : ndarray of shape (frames,)
        The spread of the legs, with unit variance. It is highest where they are farthest apart.
    is_slow : bool, default=False
        Whether a step lasts longer than `LONGEST_STEP`.
    """

    step: float
    signal: Array
    is_slow: bool = False


def find_rhythm(frames: Array, rate: float) -> Rhythm | None:
    """Find the gait period, as the first lag at which the legs look the same again.

    Parameters
    ----------
    frames : ndarray of shape (frames, height, width)
        Normalised silhouettes from 0 to 1, evenly timed.
    rate : float
        Frames a second.

    Returns
    -------
    Rhythm or None
        None if the legs do not repeat as a walker's do.
    """
    leg_images = _symmetric_legs(frames)
    legs = _detrended(flat(leg_images))
    lags = {"shortest": int(SHORTEST_STEP * rate), "longest": int(2 * LONGEST_STEP * rate)}
    for slowdown in SLOWDOWNS:
        period = _period(legs if slowdown == 1 else _detrended(flat(leg_images[::slowdown])), **lags)
        if period is None:
            continue
        period *= slowdown
        is_long = period > LONGEST_STEP * rate
        is_slow = is_long and _legs_part_once(frames, period)
        if is_slow or slowdown == 1:
            # Where left and right steps still look different, the period is a whole gait cycle.
            step = period / 2 if is_long and not is_slow else period
            return Rhythm(step, _leg_spread(legs, step, leg_images.shape[1:]), is_slow)
    return None


def _legs_part_once(frames: Array, period: float) -> bool:
    """Whether the legs part widely once in each `period` of frames, and not twice."""
    count, height, width = frames.shape
    shins = frames[:, -height // 4 :].sum(axis=1) + EPSILON
    spread = shins @ np.abs(np.arange(width) - (width - 1) / 2) / shins.sum(axis=1)
    waves = np.exp(2j * np.pi * np.outer([1, 2], np.arange(count)) / period)
    swing, overtone = 2 * np.abs(waves @ (spread - spread.mean())) / count
    return bool(swing > LEAST_SWING and overtone < STRONGEST_OVERTONE * swing)


def _symmetric_legs(frames: Array) -> Array:
    """The lower half of each frame, summed over blocks of 2x2 pixels and added to its mirror image.

    The mirror image makes left and right steps look alike from the front, as they do from the side.
    """
    height = frames.shape[1]
    legs = frames[:, height // 2 :]
    legs = legs[:, ::2] + legs[:, 1::2]
    legs = legs[:, :, ::2] + legs[:, :, 1::2]
    return np.asarray(legs + legs[:, :, ::-1])


def _detrended(series: Array) -> Array:
    """Subtract from each column its least-squares polynomial, to remove slow changes such as of the view."""
    degree = min(HIGHEST_DEGREE, len(series) // FRAMES_PER_DEGREE)
    powers = np.vander(np.linspace(-1, 1, len(series)), degree + 1)
    basis, _ = np.linalg.qr(powers)
    return np.asarray(series - basis @ (basis.T @ series))


def _period(series: Array, shortest: int, longest: int) -> float | None:
    """The lag of the first clear peak in the autocorrelation of `series` (frames, pixels), in frames."""
    frame_count = len(series)
    products = series @ series.T
    stands_still = products.trace() < frame_count  # less than one pixel's worth of change in a frame
    if stands_still:
        return None

    # One lag beyond the longest is needed to tell whether that is a peak.
    all_lags = range(min(longest + 2, frame_count))
    autocorrelation = np.array([products.trace(lag) / (frame_count - lag) for lag in all_lags])
    autocorrelation /= autocorrelation[0]

    # Periodic motion is least like itself at half its period. Drift only grows less alike with the lag, so
    # its contrast is negative however high its autocorrelation is.
    lags = np.arange(max(SHORTEST_LAG, shortest), min(longest + 1, frame_count - 2))
    at_half_lag = (autocorrelation[lags // 2] + autocorrelation[(lags + 1) // 2]) / 2
    contrast = autocorrelation[lags] - at_half_lag

    is_peak = local_maxima(autocorrelation)[lags] & (contrast > LEAST_CONTRAST)
    if not is_peak.any():
        return None
    is_clear = contrast >= SHARE_OF_BEST_CONTRAST * contrast[is_peak].max()
    lag = lags[is_peak & is_clear][0]
    return float(lag + parabolic_offset(*autocorrelation[lag - 1 : lag + 2]))


def _leg_spread(legs: Array, step: float, image_shape: tuple[int, ...]) -> Array:
    """Project each row of `legs` (frames, pixels) on the pattern of pixels that changes once a step."""
    fourier_coefficients = np.exp(2j * np.pi * np.arange(len(legs)) / step) @ legs
    # The pixels change nearly in phase or in antiphase, so their coefficients lie near one line in the
    # complex plane. Half the angle of the sum of their squares is the direction of that line.
    phase = np.angle(fourier_coefficients @ fourier_coefficients) / 2
    pattern = (fourier_coefficients * np.exp(-1j * phase)).real

    # That leaves the sign open. Legs that part fill the outer pixels and empty the inner ones.
    rows, columns = image_shape
    outwardness = np.tile(np.abs(np.linspace(-1, 1, columns)), rows)
    outwardness -= np.average(outwardness, weights=np.abs(pattern) + EPSILON)
    spread = legs @ pattern * np.sign(pattern @ outwardness)
    return np.asarray(spread / (spread.std() + EPSILON))
