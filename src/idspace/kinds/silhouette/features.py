"""Averaged silhouettes to vectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from idspace.arrays import Array, flat, group_means, unit
from idspace.features.gabor import gabor_magnitudes, standardised
from idspace.features.normalisation import locally_normalised
from idspace.kinds.features import Features
from idspace.kinds.observation import Layout
from idspace.kinds.silhouette.samples import SilhouetteSteps

# All were chosen by comparing variants on `usf`, `casia-a`, `kth` and people 1-74 of `casia-b`.
BANDS = (0, 14), (0, 4), (4, 8), (8, 12), (12, 15)  # from the top, in sixteenths of the height
BAND_WEIGHTS = 1, 0.3, 0.3, 0.3, 0.2
COMPRESSION = 0.6  # the power of the normalised magnitudes
# A body is narrow and centred, so five columns tell people apart as well as eleven do, in half the time.
WIDE_COLUMN_STEP = 9
RIDGE, WHITEN_BETWEEN = 0.01, 0.12
DISTRUST = 2
STRANGER_DISTANCES = 0.14, 0.1, 0.12, 0.12, 0.13  # measured by benchmarks/thresholds.py


@dataclass(frozen=True, eq=False)
class BodyBands(Features[SilhouetteSteps]):
    """Gabor magnitudes of the whole body but the feet, then of the head, trunk, thighs and shins.

    Feet change with shoes and ground. A bag or a coat spoils some bands, and the others then count for more.

    The magnitudes are taken at every `downsample`-th row and every `column_step`-th column.
    """

    subspace_parameters: ClassVar[Mapping[str, Any]] = {"ridge": RIDGE, "whiten_between": WHITEN_BETWEEN}
    distrust = DISTRUST
    is_row_wise = True

    scales: int = 4
    orientations: int = 8
    downsample: int = 4
    sigma: float = 4.5
    column_step: int = 4

    def blocks(self, samples: SilhouetteSteps) -> list[Array]:
        steps = samples.steps / np.float32(255)
        mean = steps[:, :1]
        phases = steps[:, 1:] if steps.shape[1] > 1 else mean
        movement = 4 * mean * (1 - mean)  # 1 where a pixel is of the body for half the step
        images = np.concatenate([phases, movement], axis=1).reshape(-1, *steps.shape[2:])
        grid = self.downsample, self.column_step
        magnitudes = gabor_magnitudes(images, self.scales, self.orientations, grid, self.sigma)
        magnitudes = locally_normalised(magnitudes, COMPRESSION)

        rows = magnitudes.shape[3]
        bounds = np.searchsorted(np.arange(rows) * 16 // rows, BANDS)
        bands = [magnitudes[:, :, :, top:bottom] for top, bottom in bounds]
        return [unit(unit(flat(band)).reshape(len(steps), -1)) for band in bands]

    def augmented(self, samples: SilhouetteSteps) -> SilhouetteSteps:
        from idspace.kinds.silhouette.augmentation import altered_copies

        copies = altered_copies(samples.steps.mean(axis=0, dtype=np.float32))
        return SilhouetteSteps(copies, np.arange(len(copies)))

    def weight(self, block: int) -> float:
        return BAND_WEIGHTS[block]

    def storage_key(self, layout: Layout) -> str:
        return self.fingerprint

    def stranger_distance(self, block: int) -> float:
        return STRANGER_DISTANCES[block]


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
