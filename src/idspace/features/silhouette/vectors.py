"""Averaged silhouettes to vectors."""

import numpy as np

from idspace.arrays import Array, Arrays, flat, group_means, unit
from idspace.features.gabor import gabor_magnitudes, standardised
from idspace.features.vectors import Features, locally_normalised

BANDS = slice(0, 14), slice(0, 4), slice(4, 8), slice(8, 12)  # in sixteenths of the height


def body_bands(
    samples: Arrays, scales: int = 4, orientations: int = 8, downsample: int = 4, sigma: float = 4.5
) -> list[Array]:
    """Gabor magnitudes of the whole body but the feet, then of the head, the trunk and the thighs.

    Feet change with shoes and ground. A bag or a coat spoils one band, and the others still count.
    The images are the step's two phases, and where it moves: its mean times one less its mean.
    """
    steps = samples["steps"] / np.float32(255)
    mean = steps[:, :1]
    images = np.concatenate([steps[:, 1:] if steps.shape[1] > 1 else mean, 4 * mean * (1 - mean)], axis=1)
    magnitudes = gabor_magnitudes(
        images.reshape(-1, *images.shape[2:]), scales, orientations, downsample, sigma
    )
    compressed = locally_normalised(magnitudes, power=0.6)
    sixteenth = np.arange(compressed.shape[3]) * 16 // compressed.shape[3]
    bands = (compressed[:, :, :, (band.start <= sixteenth) & (sixteenth < band.stop)] for band in BANDS)
    return [unit(unit(flat(band)).reshape(len(steps), -1)) for band in bands]


def altered_bodies(samples: Arrays) -> Arrays:
    """The recording's mean as another view, segmentation or pair of shoes might show it."""
    import cv2

    mean = samples["steps"].mean(axis=0, dtype=np.float32).transpose(1, 2, 0)
    height, width = mean.shape[:2]
    maps = []
    for sign in (1, -1):
        lean, zoom, drop = 0.06 * sign, 1 + 0.05 * sign, 1.5 * sign
        maps += [
            [[1, lean, -lean * height / 3], [0, 1, 0]],
            [[zoom, 0, (1 - zoom) * (width - 1) / 2], [0, zoom, 0]],
            [[1, 0, 0], [0, 1 - drop / height, drop]],
        ]
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    copies = [cv2.warpAffine(mean, np.array(matrix, dtype=float), (width, height)) for matrix in maps]
    copies += [cv2.erode(mean, cross), cv2.dilate(mean, cross), mean[:, ::-1]]
    return {"steps": np.stack([np.atleast_3d(copy).transpose(2, 0, 1) for copy in copies])}


def cycle_averages(samples: Arrays) -> Array:
    """Equation 38: one mean image for each whole cycle, or for the one step if there is no more."""
    means = group_means(samples["steps"][:, 0] / np.float32(255), samples["cycle"])
    whole = np.unique(samples["cycle"], return_counts=True)[1] == 2
    return means[whole] if whole.any() else means


def paper_gabor(
    samples: Arrays, scales: int = 5, orientations: int = 8, downsample: int = 4, sigma: float = 2 * np.pi
) -> list[Array]:
    return [standardised(gabor_magnitudes(cycle_averages(samples), scales, orientations, downsample, sigma))]


DEFAULT = Features(
    body_bands,
    weights=(1, 0.25, 0.25, 0.25),
    ridge=0.01,
    between=0.07,
    variants=altered_bodies,
    stranger_distances=(0.14,) * 4,
)
PAPER = Features(paper_gabor)
