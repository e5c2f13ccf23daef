"""Gabor magnitudes (MAKSDA paper, equations 1-5)."""

from functools import lru_cache

import numpy as np

from idspace.arrays import Array, flat

BATCH_PIXELS = 2**18  # so that a batch's intermediate products stay in cache


def gabor_magnitudes(
    images: Array, scales: int = 5, orientations: int = 8, downsample: int = 4, sigma: float = 2 * np.pi
) -> Array:
    """|image * filter| at every `downsample`-th pixel: (images, scales, orientations, rows, columns).

    The filter with wave vector k is |k|^2 / sigma^2 exp(-|k|^2 |z|^2 / 2 sigma^2) (exp(i k.z) -
    exp(-sigma^2 / 2)), where |k| = (pi / 2) / sqrt(2)^scale. Images are zero outside their bounds.

    A filter is a separable wave less a separable blur, so it takes one product across the image and
    one down it. Orientations that mirror each other share both.
    """
    count, height, width = images.shape
    across, down, blur = _bank(height, width, scales, orientations, downsample, sigma)
    rows, columns = len(blur[0]), len(range(downsample // 2, width, downsample))
    angles = orientations // 2 + 1
    mirrored = slice(1, (orientations + 1) // 2)
    result = np.empty((count, scales, orientations, rows, columns), np.float32)
    batch = max(1, BATCH_PIXELS // (height * width))
    for start in range(0, count, batch):
        lines = np.ascontiguousarray(images[start : start + batch].transpose(1, 2, 0), dtype=np.float32)
        size = lines.shape[2]
        for scale in range(scales):
            halves = (across[scale] @ lines).reshape(height, -1, columns * size).transpose(1, 0, 2)
            mean = blur[scale] @ halves[-1]
            products = down[scale][:, None] @ halves[:-1].reshape(angles, 2, height, -1)
            cos_cos, sin_cos = products[:, 0, :rows] - mean, products[:, 0, rows:]
            cos_sin, sin_sin = products[:, 1, :rows], products[:, 1, rows:]
            power = np.empty((orientations, rows, columns * size), np.float32)
            power[:angles] = (cos_cos - sin_sin) ** 2 + (sin_cos + cos_sin) ** 2
            power[: angles - 1 : -1] = (cos_cos[mirrored] + sin_sin[mirrored]) ** 2 + (
                sin_cos[mirrored] - cos_sin[mirrored]
            ) ** 2
            np.sqrt(power, out=power)
            result[start : start + size, scale] = power.reshape(orientations, rows, columns, size).transpose(
                3, 0, 1, 2
            )
    return result


def standardised(magnitudes: Array) -> Array:
    """Equation 5: each filter's response at zero mean and unit variance, all in one row an image."""
    responses = magnitudes.reshape(*magnitudes.shape[:3], -1)
    responses = responses - responses.mean(axis=-1, keepdims=True)
    spread = np.sqrt(np.einsum("...i,...i->...", responses, responses) / responses.shape[-1])[..., None]
    responses /= np.where(spread > 0, spread, 1)
    return flat(responses)


@lru_cache(maxsize=16)
def _bank(
    height: int, width: int, scales: int, orientations: int, downsample: int, sigma: float
) -> tuple[Array, Array, Array]:
    """For each scale: the cosines, sines and blur across; the cosines and sines down; the blur down."""
    x, y = (np.arange(downsample // 2, n, downsample)[:, None] - np.arange(n) for n in (width, height))
    angles = np.pi * np.arange(orientations // 2 + 1) / orientations
    across, down, blur = [], [], []
    for k in np.pi / 2 / np.sqrt(2) ** np.arange(scales):
        fade_x, fade_y = (k / sigma * np.exp(-((k * z / sigma) ** 2) / 2) for z in (x, y))
        waves = [wave(k * np.cos(angle) * x) * fade_x for angle in angles for wave in (np.cos, np.sin)]
        across.append(np.vstack([*waves, fade_x]))
        down.append(
            [
                np.vstack([wave(k * np.sin(angle) * y) * fade_y for wave in (np.cos, np.sin)])
                for angle in angles
            ]
        )
        blur.append(fade_y * np.exp(-(sigma**2) / 2))
    # Values near underflow would make every product with them many times slower.
    first, second, third = (
        np.where(np.abs(b) < 1e-12, 0, b).astype(np.float32) for b in (across, down, blur)
    )
    return first, second, third
