"""Aligned faces to vectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from idspace.arrays import Array, flat, unit
from idspace.features.gabor import gabor_magnitudes
from idspace.features.normalisation import locally_normalised
from idspace.features.wavelet import wavelet_approximation
from idspace.kinds.face.samples import HEIGHT, WIDTH, Faces
from idspace.kinds.features import Features
from idspace.kinds.observation import Layout
from idspace.vision.geometry import Box, warp, warp_each

ROWS, COLUMNS = 57, 45  # of a view; every fourth pixel of these is symmetric about the middle
DOWNSAMPLE = 4
# The rest were chosen by comparing variants on `orl`, `pie`, `yale`, `georgia-tech` and `lfw`.
VIEW = Box(x=WIDTH / 2, y=58, size=108)  # the part of a sample from the forehead to the chin
ELLIPSE_WIDTH, ELLIPSE_HEIGHT = 0.95, 1.1  # of the view's
ELLIPSE_EDGE = 0.15  # of its radius, over which it fades out
DARKEST = 1  # grey levels, added before the logarithm so that noise in black does not count
FINE_BLUR, COARSE_BLUR = 0.6, 1.5  # pixels; between the two lies the detail that light does not change
SATURATION = 3  # times the usual strength of that detail, beyond which it is compressed
COMPRESSION = 0.5  # the power of the magnitudes
STRETCH, SHIFT = 0.08, 4  # of augmented copies: a share of the size, and pixels
RIDGE, WHITEN_BETWEEN = 0.002, 0.02
ENOUGH_PHOTOS = 16  # of a person, to learn a subspace from; their reference is still made of all
EMBEDDING_WEIGHT = 0.9  # until a gallery has learned its own; most photos are ordinary ones
STRANGER_DISTANCE = 0.192  # measured by benchmarks/thresholds.py


@dataclass(frozen=True, eq=False)
class SymmetricGabor(Features[Faces]):
    """Gabor magnitudes of a face and of a copy with its lighting removed.

    They are added to their mirror image, so that a turn or a light to either side gives the same.
    """

    subspace_parameters: ClassVar[Mapping[str, Any]] = {"ridge": RIDGE, "whiten_between": WHITEN_BETWEEN}
    is_row_wise = True
    enough_recordings = ENOUGH_PHOTOS

    scales: int = 5
    orientations: int = 8
    sigma: float = 3.6

    def blocks(self, samples: Faces) -> list[Array]:
        plain, detail = (
            gabor_magnitudes(view, self.scales, self.orientations, DOWNSAMPLE, self.sigma)
            for view in masked_views(samples.face)
        )
        parts = [
            _with_mirror_image(locally_normalised(plain, COMPRESSION)),
            _with_mirror_image(detail**COMPRESSION),
        ]
        return [unit(np.hstack(parts))]

    def augmented(self, samples: Faces) -> Faces:
        """The face a little larger, broader or shifted, either way, as pose and the detector make it."""
        changes = np.array([(STRETCH, STRETCH, 0, 0), (STRETCH, 0, 0, 0), (0, 0, SHIFT, 0), (0, 0, 0, SHIFT)])
        copies = []
        for wider, taller, right, down in (*changes, *-changes):
            across = [1 + wider, 0, right - wider * (WIDTH - 1) / 2]
            upright = [0, 1 + taller, down - taller * HEIGHT / 2]
            copies.append(warp(samples.face[0], np.array([across, upright]), (WIDTH, HEIGHT)))
        return Faces(np.stack(copies))

    def storage_key(self, layout: Layout) -> str:
        return self.fingerprint

    def stranger_distance(self, block: int) -> float:
        return STRANGER_DISTANCE


@dataclass(frozen=True, eq=False)
class GaborAndEmbedding(SymmetricGabor):
    """The Gabor block, which copes with hard light, and SFace's embedding, which copes with pose and age."""

    learns_weights = True

    def blocks(self, samples: Faces) -> list[Array]:
        # Augmented copies have no embedding, which as a ready block would not use them.
        embeddings = [samples.embedding] if samples.embedding.size else []
        return super().blocks(samples) + embeddings

    def is_ready(self, block: int) -> bool:
        return block == 1

    def weight(self, block: int) -> float:
        return EMBEDDING_WEIGHT if self.is_ready(block) else 1 - EMBEDDING_WEIGHT


@dataclass(frozen=True, eq=False)
class WaveletFace(Features[Faces]):
    """The MKFD paper's features: the low-pass band of a wavelet transform (section 4.1)."""

    wavelet: str = "db4"
    level: int = 1

    def blocks(self, samples: Faces) -> list[Array]:
        return [flat(wavelet_approximation(samples.face / 255, self.wavelet, self.level))]


def masked_views(faces: Array) -> Array:
    """What the features see, (2, faces, ROWS, COLUMNS): each face, and each with its lighting removed.

    Nothing outside the ellipse reaches either, not even through a blur or a mean.
    """
    matrix = VIEW.transform(ROWS, COLUMNS / 2, ROWS / 2)
    small = np.array(warp_each(faces, matrix, (COLUMNS, ROWS)), np.float32)
    logs = np.log(small + DARKEST)
    detail = _masked_blur(logs, FINE_BLUR) - _masked_blur(logs, COARSE_BLUR)
    usual_strength = _masked_mean(np.sqrt(np.abs(detail))) ** 2
    detail = np.tanh(detail / (SATURATION * usual_strength + 1e-6))
    return np.asarray(np.stack([small - _masked_mean(small), detail]) * _ellipse())


def _with_mirror_image(magnitudes: Array) -> Array:
    """The left half of the sum of `magnitudes` and of those of the mirrored face, as one unit row a face."""
    mirrored_orientations = -np.arange(magnitudes.shape[2])
    both = magnitudes + magnitudes[:, :, mirrored_orientations, :, ::-1]
    return unit(flat(both[..., : (both.shape[-1] + 1) // 2]))


def _masked_mean(images: Array) -> Array:
    return np.asarray((images * _ellipse()).sum(axis=(1, 2), keepdims=True) / _ellipse().sum())


def _masked_blur(images: Array, sigma: float) -> Array:
    down, across = _blur_matrix(ROWS, sigma), _blur_matrix(COLUMNS, sigma)
    return np.asarray(down @ (images * _ellipse()) @ across / (down @ _ellipse() @ across + 1e-6))


@cache
def _ellipse() -> Array:
    y, x = np.meshgrid(np.linspace(-1, 1, ROWS), np.linspace(-1, 1, COLUMNS), indexing="ij")
    radius = np.hypot(x / ELLIPSE_WIDTH, y / ELLIPSE_HEIGHT)
    return np.asarray(((1 - radius) / ELLIPSE_EDGE).clip(0, 1), dtype=np.float32)


@cache
def _blur_matrix(size: int, sigma: float) -> Array:
    """A Gaussian, cut off at four standard deviations, since tinier values slow every product with them."""
    deviations = np.abs(np.arange(size)[:, None] - np.arange(size)) / sigma
    return np.asarray(np.exp(-(deviations**2) / 2) * (deviations < 4), dtype=np.float32)
