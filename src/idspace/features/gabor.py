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
    images: Array, scales: int = 5, orientations: int = 8, downsample: int = 4, sigma: float = 2 * np.pi
) -> Array:
    """The magnitude of each filter's response at every `downsample`-th pixel, in float32.

    `images` has the shape (images, height, width), and is taken to be zero outside its bounds. The result
    has the shape (images, scales, orientations, rows, columns).
    """
    count, height, width = images.shape
    bank = _filter_bank(height, width, scales, orientations, downsample, sigma)
    rows = len(_kept_pixels(height, downsample))
    columns = len(_kept_pixels(width, downsample))
    result = np.empty((count, scales, orientations, rows, columns), np.float32)
    batch_size = max(1, BATCH_PIXELS // (height * width))
    for start in range(0, count, batch_size):
        batch = slice(start, start + batch_size)
        # With the images on the last axis, one matrix product filters them all.
        pixels = np.ascontiguousarray(images[batch].transpose(1, 2, 0), dtype=np.float32)
        for scale, filters in enumerate(bank):
            magnitudes = _magnitudes_at_scale(pixels, filters, orientations, columns)
            result[batch, scale] = magnitudes.transpose(3, 0, 1, 2)
    return result


def standardised(magnitudes: Array) -> Array:
    """Each filter's response at zero mean and unit variance, with one row for each image (equation 5)."""
    responses = magnitudes.reshape(*magnitudes.shape[:3], -1)
    responses = responses - responses.mean(axis=-1, keepdims=True)
    variances = np.einsum("...i,...i->...", responses, responses) / responses.shape[-1]
    deviations = np.sqrt(variances)[..., None]
    responses /= np.where(deviations > 0, deviations, 1)
    return flat(responses)


def _magnitudes_at_scale(pixels: Array, filters: _Filters, orientations: int, columns: int) -> Array:
    """From pixels of shape (height, width, images) to magnitudes (orientations, rows, columns, images)."""
    height, _, count = pixels.shape
    angles = len(filters.vertical)
    rows = len(filters.vertical_constant)

    # One plane of shape (height, columns * images) for each horizontal factor.
    planes = (filters.horizontal @ pixels).reshape(height, -1, columns * count).transpose(1, 0, 2)
    constant_term = filters.vertical_constant @ planes[-1]
    products = filters.vertical[:, None] @ planes[:-1].reshape(angles, 2, height, -1)

    # Each name gives the vertical factor and then the horizontal one.
    cos_cos = products[:, 0, :rows] - constant_term
    sin_cos = products[:, 0, rows:]
    cos_sin = products[:, 1, :rows]
    sin_sin = products[:, 1, rows:]

    # The squared real and imaginary parts, by the formulas for cos(a + b) and sin(a + b).
    power = np.empty((orientations, rows, columns * count), np.float32)
    power[:angles] = (cos_cos - sin_sin) ** 2 + (sin_cos + cos_sin) ** 2
    # Mirroring an angle to 180 degrees less itself changes only the sign of the horizontal sine.
    mirrored = slice(1, (orientations + 1) // 2)
    real = cos_cos[mirrored] + sin_sin[mirrored]
    imaginary = sin_cos[mirrored] - cos_sin[mirrored]
    power[angles:] = (real**2 + imaginary**2)[::-1]
    np.sqrt(power, out=power)
    return power.reshape(orientations, rows, columns, count)


def _kept_pixels(length: int, downsample: int) -> Array:
    return np.arange(downsample // 2, length, downsample)


@lru_cache(maxsize=16)
def _filter_bank(
    height: int, width: int, scales: int, orientations: int, downsample: int, sigma: float
) -> list[_Filters]:
    """The filters of each scale, for images of one size."""
    # The offsets of each kept pixel from every pixel.
    x = _kept_pixels(width, downsample)[:, None] - np.arange(width)
    y = _kept_pixels(height, downsample)[:, None] - np.arange(height)
    angles = np.pi * np.arange(orientations // 2 + 1) / orientations

    bank = []
    for k in MAX_WAVE_NUMBER / SCALE_STEP ** np.arange(scales):
        envelope_x = _envelope(x, k, sigma)
        envelope_y = _envelope(y, k, sigma)
        waves_x = [_cosine_and_sine(k * np.cos(angle) * x, envelope_x) for angle in angles]
        waves_y = [_cosine_and_sine(k * np.sin(angle) * y, envelope_y) for angle in angles]
        filters = _Filters(
            horizontal=_as_taps(np.vstack([*waves_x, envelope_x])),
            vertical=_as_taps(np.stack(waves_y)),
            vertical_constant=_as_taps(envelope_y * np.exp(-(sigma**2) / 2)),
        )
        bank.append(filters)
    return bank


def _envelope(offsets: Array, k: float, sigma: float) -> Array:
    """One axis's factor of the Gaussian envelope."""
    return np.asarray(k / sigma * np.exp(-((k * offsets / sigma) ** 2) / 2))


def _cosine_and_sine(phases: Array, envelope: Array) -> Array:
    return np.vstack([np.cos(phases) * envelope, np.sin(phases) * envelope])


def _as_taps(values: Array) -> Array:
    return np.where(np.abs(values) < NEGLIGIBLE_TAP, 0, values).astype(np.float32)
