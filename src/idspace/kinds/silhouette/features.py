"""Averaged silhouettes to vectors."""

from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, flat, group_means, unit
from idspace.features.gabor import gabor_magnitudes, standardised
from idspace.features.normalisation import locally_normalised
from idspace.kinds.features import Features
from idspace.kinds.silhouette.samples import SilhouetteSteps

# All were chosen by comparing variants on `usf`, `casia-a` and `kth`.
BANDS = (0, 14), (0, 4), (4, 8), (8, 12)  # from the top, in sixteenths of the height
BAND_WEIGHTS = 1, 0.25, 0.25, 0.25
COMPRESSION = 0.6  # the power of the normalised magnitudes
LEAN = 0.06  # of the height
ZOOM = 0.05
DROP = 1.5  # pixels
STRANGER_DISTANCE = 0.14  # measured by benchmarks/thresholds.py


@dataclass(frozen=True, eq=False)
class BodyBands(Features[SilhouetteSteps]):
    """Gabor magnitudes of the whole body but the feet, then of the head, the trunk and the thighs.

    Feet change with shoes and ground. A bag or a coat spoils one band, and the others still count.
    """

    scales: int = 4
    orientations: int = 8
    downsample: int = 4
    sigma: float = 4.5

    def blocks(self, samples: SilhouetteSteps) -> list[Array]:
        steps = samples.steps / np.float32(255)
        mean = steps[:, :1]
        phases = steps[:, 1:] if steps.shape[1] > 1 else mean
        movement = 4 * mean * (1 - mean)  # 1 where a pixel is of the body for half the step
        images = np.concatenate([phases, movement], axis=1).reshape(-1, *steps.shape[2:])
        magnitudes = gabor_magnitudes(images, self.scales, self.orientations, self.downsample, self.sigma)
        magnitudes = locally_normalised(magnitudes, COMPRESSION)

        rows = magnitudes.shape[3]
        sixteenth = np.arange(rows) * 16 // rows
        bands = [magnitudes[:, :, :, (top <= sixteenth) & (sixteenth < bottom)] for top, bottom in BANDS]
        return [unit(unit(flat(band)).reshape(len(steps), -1)) for band in bands]

    def augmented(self, samples: SilhouetteSteps) -> SilhouetteSteps:
        """The walk's mean as another view, segmentation or pair of shoes might show it."""
        import cv2

        mean = np.moveaxis(samples.steps.mean(axis=0, dtype=np.float32), 0, -1)
        height, width = mean.shape[:2]
        maps = []
        for sign in (1, -1):
            lean, zoom, drop = sign * LEAN, 1 + sign * ZOOM, sign * DROP
            maps.append([[1, lean, -lean * height / 3], [0, 1, 0]])
            maps.append([[zoom, 0, (1 - zoom) * (width - 1) / 2], [0, zoom, 0]])
            maps.append([[1, 0, 0], [0, 1 - drop / height, drop]])
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        copies = [cv2.warpAffine(mean, np.array(matrix, dtype=float), (width, height)) for matrix in maps]
        copies += [cv2.erode(mean, cross), cv2.dilate(mean, cross), mean[:, ::-1]]
        steps = np.stack([np.moveaxis(np.atleast_3d(copy), -1, 0) for copy in copies])
        return SilhouetteSteps(steps, np.arange(len(steps)))

    def weight(self, block: int) -> float:
        return BAND_WEIGHTS[block]

    def stranger_distance(self, block: int) -> float:
        return STRANGER_DISTANCE


@dataclass(frozen=True, eq=False)
class CycleGabor(Features[SilhouetteSteps]):
    """The MAKSDA paper's features: standardised Gabor magnitudes of each cycle's average (equations 1-5)."""

    scales: int = 5
    orientations: int = 8
    downsample: int = 4
    sigma: float = 2 * np.pi

    def blocks(self, samples: SilhouetteSteps) -> list[Array]:
        images = cycle_averages(samples)
        return [
            standardised(
                gabor_magnitudes(images, self.scales, self.orientations, self.downsample, self.sigma)
            )
        ]


def cycle_averages(samples: SilhouetteSteps) -> Array:
    """Equation 38 of the MAKSDA paper: the mean image of each whole cycle, or else of single steps."""
    means = group_means(samples.steps[:, 0] / np.float32(255), samples.cycle)
    is_whole = np.unique(samples.cycle, return_counts=True)[1] == 2
    return means[is_whole] if is_whole.any() else means
