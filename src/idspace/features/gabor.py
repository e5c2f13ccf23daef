"""Gabor magnitudes (Wang et al., 2013, equations 1-5).

The filter with the wave vector k is, at the offset z from its centre::

    |k|^2 / sigma^2 * exp(-|k|^2 |z|^2 / (2 sigma^2)) * (exp(i k.z) - exp(-sigma^2 / 2))

That is a Gaussian envelope times a wave, less a constant that cancels the response to a flat image. Both
terms are separable, so filtering takes one matrix product along the rows and one down the columns. Only
the pixels that are kept are computed.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, flat

# The paper's wave numbers: |k| = MAX_WAVE_NUMBER / SCALE_STEP^scale.
MAX_WAVE_NUMBER = np.pi / 2  # radians per pixel
SCALE_STEP = np.sqrt(2)

BATCH_PIXELS = 2**18  # so that a batch's intermediate products stay in cache
NEGLIGIBLE_TAP = 1e-12  # smaller taps are zeroed, because products that underflow are many times slower


class _Filters(NamedTuple):
    """The separable factors of one scale's filters, as matrices from all pixels to the kept pixels.

    They cover the angles from 0 to 90 degrees. The other orientations are mirror images of those.
    """

    horizontal: Array  # the cosine and the sine of each angle, and last the envelope, stacked
    vertical: Array  # (angles, 2 * rows, height): each angle's cosine above its sine
    vertical_constant: Array  # (rows, height): the envelope times the constant term


def gabor_magnitudes(
    images: Array,
    scales: int = 5,
    orientations: int = 8,
    downsample: int | tuple[int, int] = 4,
    sigma: float = 2 * np.pi,
) -> Array:
    """The magnitude of each filter's response at every `downsample`-th pixel, in float32.

    A pair gives the step between rows, and then that between columns.

    `images` has the shape (images, height, width), and is taken to be zero outside its bounds. The result
    has the shape (images, scales, orientations, rows, columns).
    """
    count, height, width = images.shape
    steps = downsample if isinstance(downsample, tuple) else (downsample, downsample)
    rows, columns = len(_kept_pixels(height, steps[0])), len(_kept_pixels(width, steps[1]))
    result = np.empty((count, scales, orientations, rows, columns), np.float32)
    batch_size = max(1, BATCH_PIXELS // (height * width))
    for start in range(0, count, batch_size):
        batch = slice(start, start + batch_size)
        pixels = np.ascontiguousarray(images[batch].transpose(1, 2, 0), dtype=np.float32)
        for scale in range(scales):
            responses = gabor_responses(pixels, scale, orientations, steps, sigma)
            result[batch, scale] = magnitudes_of(responses).transpose(3, 0, 1, 2)
    return result


def gabor_responses(
    pixels: Array, scale: int, orientations: int, steps: tuple[int, int], sigma: float
) -> Array:
    """The responses of the filters of one `scale`, at pixels that lie `steps` rows and columns apart.

    `pixels` is float32 of shape (height, width, images): with the images last, one matrix product filters
    them all. The result has the shape (2, orientations, rows, columns, images), with real parts first.
    """
    height, width, count = pixels.shape
    filters = _filters(height, width, scale, orientations, steps, sigma)
    angles, rows = len(filters.vertical), len(filters.vertical_constant)
    columns = len(_kept_pixels(width, steps[1]))

    # One plane of shape (height, columns * images) for each horizontal factor.
    planes = (filters.horizontal @ pixels).reshape(height, -1, columns * count).transpose(1, 0, 2)
    products = filters.vertical[:, None] @ planes[:-1].reshape(angles, 2, height, -1)

    # Each name gives the vertical factor and then the horizontal one.
    cos_cos, sin_cos = products[:, 0, :rows], products[:, 0, rows:]
    cos_sin, sin_sin = products[:, 1, :rows], products[:, 1, rows:]
    cos_cos -= filters.vertical_constant @ planes[-1]

    # The real and imaginary parts follow from the formulas for cos(a + b) and sin(a + b).
    real, imaginary = responses = np.empty((2, orientations, rows, columns * count), np.float32)
    np.subtract(cos_cos, sin_sin, out=real[:angles])
    np.add(sin_cos, cos_sin, out=imaginary[:angles])
    # Mirroring an angle to 180 degrees less itself changes only the sign of the horizontal sine.
    mirrored = slice(orientations - angles, 0, -1)
    np.add(cos_cos[mirrored], sin_sin[mirrored], out=real[angles:])
    np.subtract(sin_cos[mirrored], cos_sin[mirrored], out=imaginary[angles:])
    return responses.reshape(2, orientations, rows, columns, count)


def magnitudes_of(responses: Array) -> Array:
    """The magnitudes of what `gabor_responses` gives, without its first axis."""
    power: Array = np.einsum("p...,p...->...", responses, responses)
    np.sqrt(power, out=power)
    return power


def standardised(magnitudes: Array) -> Array:
    """Each filter's response at zero mean and unit variance, with one row for each image (equation 5)."""
    responses = magnitudes.reshape(*magnitudes.shape[:3], -1)
    responses = responses - responses.mean(axis=-1, keepdims=True)
    variances = np.einsum("...i,...i->...", responses, responses) / responses.shape[-1]
    deviations = np.sqrt(variances)[..., None]
    responses /= np.where(deviations > 0, deviations, 1)
    return flat(responses)


def _kept_pixels(length: int, downsample: int) -> Array:
    return np.arange(downsample // 2, length, downsample)


@lru_cache(maxsize=64)
def _filters(
    height: int, width: int, scale: int, orientations: int, steps: tuple[int, int], sigma: float
) -> _Filters:
    """The filters of one scale, for images of one size."""
    # The offsets of each kept pixel from every pixel.
    y = _kept_pixels(height, steps[0])[:, None] - np.arange(height)
    x = _kept_pixels(width, steps[1])[:, None] - np.arange(width)
    angles = np.pi * np.arange(orientations // 2 + 1) / orientations
    k = MAX_WAVE_NUMBER / SCALE_STEP**scale

    envelope_x, envelope_y = _envelope(x, k, sigma), _envelope(y, k, sigma)
    waves_x = [_cosine_and_sine(k * np.cos(angle) * x, envelope_x) for angle in angles]
    waves_y = [_cosine_and_sine(k * np.sin(angle) * y, envelope_y) for angle in angles]
    return _Filters(
        horizontal=_as_taps(np.vstack([*waves_x, envelope_x])),
        vertical=_as_taps(np.stack(waves_y)),
        vertical_constant=_as_taps(envelope_y * np.exp(-(sigma**2) / 2)),
    )


def _envelope(offsets: Array, k: float, sigma: float) -> Array:
    """One axis's factor of the Gaussian envelope."""
    return np.asarray(k / sigma * np.exp(-((k * offsets / sigma) ** 2) / 2))


def _cosine_and_sine(phases: Array, envelope: Array) -> Array:
    return np.vstack([np.cos(phases) * envelope, np.sin(phases) * envelope])


def _as_taps(values: Array) -> Array:
    return np.where(np.abs(values) < NEGLIGIBLE_TAP, 0, values).astype(np.float32)
