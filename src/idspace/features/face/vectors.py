"""Aligned faces to vectors."""

from functools import cache

import numpy as np

from idspace.arrays import Array, Arrays, flat, unit
from idspace.features.face.detect import Box, warp
from idspace.features.face.samples import HEIGHT, WIDTH
from idspace.features.gabor import gabor_magnitudes
from idspace.features.vectors import Features, locally_normalised
from idspace.features.wavelet import wavelet_approximation

ROWS, COLUMNS = 57, 45  # every fourth pixel of these is symmetric about the middle


def masked_views(faces: Array) -> Array:
    """What the features see, (2, faces, ROWS, COLUMNS): the face, and the face with its lighting removed.

    Nothing outside the ellipse reaches either, not even through a blur or a mean.
    """
    matrix = Box(WIDTH / 2, 58, 108).transform(ROWS, COLUMNS / 2, ROWS / 2)
    small = np.stack([warp(face, matrix, (COLUMNS, ROWS)) for face in faces]).astype(np.float32)
    mask = _ellipse()

    def mean(images: Array) -> Array:
        return np.asarray((images * mask).sum(axis=(1, 2), keepdims=True) / mask.sum())

    def blur(images: Array, sigma: float) -> Array:
        down, across = _blur(ROWS, sigma), _blur(COLUMNS, sigma)
        return np.asarray(down @ (images * mask) @ across / (down @ mask @ across + 1e-6))

    logs = np.log(small + 8)
    detail = blur(logs, 0.6) - blur(logs, 2)
    detail = np.tanh(detail / (3 * mean(np.sqrt(np.abs(detail))) ** 2 + 1e-6))
    return np.asarray(np.stack([small - mean(small), detail]) * mask)


def symmetric_gabor(
    samples: Arrays, scales: int = 5, orientations: int = 8, sigma: float = 3.6
) -> list[Array]:
    """Gabor magnitudes of both views, added to their mirror image: a turn or a light to either side."""
    plain, detail = (
        gabor_magnitudes(view, scales, orientations, 4, sigma) for view in masked_views(samples["face"])
    )
    parts = []
    for magnitudes in (locally_normalised(plain, power=0.5), np.sqrt(detail)):
        both = magnitudes + magnitudes[:, :, -np.arange(orientations), :, ::-1]
        parts.append(unit(flat(both[..., : (both.shape[-1] + 1) // 2])))
    return [unit(np.hstack(parts))]


def altered_faces(samples: Arrays) -> Arrays:
    """The face a little larger, broader or shifted, either way, as pose and the detector make it."""
    face, copies = samples["face"][0], []
    changes = np.array([(0.08, 0.08, 0, 0), (0.08, 0, 0, 0), (0, 0, 4, 0), (0, 0, 0, 4)])
    for across, down, x, y in (*changes, *-changes):
        matrix = np.array(
            [[1 + across, 0, x - across * (WIDTH - 1) / 2], [0, 1 + down, y - down * HEIGHT / 2]]
        )
        copies.append(warp(face, matrix, (WIDTH, HEIGHT)))
    return {"face": np.stack(copies)}


def paper_wavelets(samples: Arrays, wavelet: str = "db4", level: int = 1) -> list[Array]:
    return [flat(wavelet_approximation(samples["face"] / 255, wavelet, level))]


@cache
def _ellipse() -> Array:
    y, x = np.meshgrid(np.linspace(-1, 1, ROWS), np.linspace(-1, 1, COLUMNS), indexing="ij")
    return np.asarray(((1 - np.hypot(x / 0.95, y / 1.1)) / 0.15).clip(0, 1), dtype=np.float32)


@cache
def _blur(size: int, sigma: float) -> Array:
    gaps = np.abs(np.arange(size)[:, None] - np.arange(size)) / sigma
    return np.asarray(np.exp(-(gaps**2) / 2) * (gaps < 4), dtype=np.float32)


DEFAULT = Features(
    symmetric_gabor, variants=altered_faces, ridge=0.005, between=0.02, stranger_distances=(0.18,)
)
PAPER = Features(paper_wavelets)
