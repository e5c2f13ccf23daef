"""The features of a pretrained model: how Gabor responses vary together, along each row of a walker.

Every frame is filtered, which gives a short vector of channels at each point of a grid. The vectors of one
row, over all frames, are pooled into their second moments. Those hold how edges and their movement go
together, but little of where in the row they lie, which is what changes most with the view. They need many
training recordings: with a gallery's few, the averaged silhouettes of `BodyBands` are steadier.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from idspace.arrays import Array, unit
from idspace.errors import InputError
from idspace.features.gabor import gabor_responses, magnitudes_of
from idspace.kinds.features import Features
from idspace.kinds.silhouette.samples import SilhouetteSteps

# All were chosen on people 1-74 of CASIA-B, as docs/pretraining.md describes.
ROW_STEP, COLUMN_STEP = 4, 2  # pixels between the points of the grid
ORIENTATIONS = 6, 6, 4  # at each scale, from the finest
SIGNED_WEIGHT, BODY_WEIGHT, PLACE_WEIGHT = 0.7, 0.3, 1.8  # of channels, where a magnitude has 1
CONTRAST_POWER = 0.7  # each point's vector is divided by its length to this power
CONTRAST_FLOOR = 0.05  # is added to that length, so that empty background stays near zero
ROOT_ITERATIONS = 6
# From the crown to the soles. The trunk counts least, since coats and bags change it most.
ROW_WEIGHTS = 1.2, 1.2, 0.8, 0.5, 0.4, 0.4, 0.4, 0.5, 0.6, 0.8, 1, 1, 1, 1, 1, 1.3
RHYTHM_WEIGHT = 0.8
RHYTHM_LAGS = 30  # frames, or a little over one gait cycle
RIDGE, WHITEN_BETWEEN = 0.001, 0.02

FILTER_GAIN = 2 * np.pi  # the integral of a Gabor filter's envelope
TINY = 1e-4  # keeps a magnitude or a variance above zero
FEWEST_PAIRS = 5  # of frames; a correlation that rests on fewer is shrunk toward zero


@dataclass(frozen=True, eq=False)
class RowMoments(Features[SilhouetteSteps]):
    """A block for each of 16 rows: the matrix square roots of the moments of its front and its back half.

    A last block holds the rhythm of the rows, which looks the same from every side.

    `sigma` is that of the Gabor filters, and `lag` the number of frames over which movement is seen.
    """

    pools = True
    subspace_parameters: ClassVar[Mapping[str, Any]] = {"ridge": RIDGE, "whiten_between": WHITEN_BETWEEN}

    sigma: float = 3.1
    lag: int = 4

    def blocks(self, samples: SilhouetteSteps) -> list[Array]:
        if not len(samples.frames):
            raise InputError(
                "a pretrained model needs a walk's frames, which single steps lack, "
                "and so do the recordings that idspace 0.1.0 enrolled: enroll those in a new gallery"
            )
        masks = np.ascontiguousarray(np.unpackbits(samples.frames, axis=1).transpose(1, 2, 0), np.float32)
        row_means = masks.reshape(-1, ROW_STEP, *masks.shape[1:]).mean(axis=1)
        channels = self._channels(masks, row_means)

        count, rows = channels.shape[:2]
        halves = channels.reshape(count, 2 * rows, -1).transpose(1, 0, 2)  # (halves, channels, points)
        roots = _square_roots(halves @ halves.transpose(0, 2, 1))
        return [*unit(_upper_triangles(roots).reshape(rows, 1, -1)), _rhythm(row_means)]

    def weight(self, block: int) -> float:
        return (*ROW_WEIGHTS, RHYTHM_WEIGHT)[block]

    def _channels(self, masks: Array, row_means: Array) -> Array:
        """From masks of shape (height, width, frames) to an array (channels, rows, columns, frames)."""
        strengths = []
        for scale, orientations in enumerate(ORIENTATIONS):
            responses = gabor_responses(masks, scale, orientations, (ROW_STEP, COLUMN_STEP), self.sigma)
            # The root of a magnitude keeps strong edges from drowning the others.
            strengths.append(np.sqrt(magnitudes_of(responses) / FILTER_GAIN + TINY))

        # The coarsest responses also keep their phase, which says on which side of a point an edge lies.
        signed = responses * (SIGNED_WEIGHT / FILTER_GAIN / strengths[-1])
        body = row_means.reshape(len(row_means), -1, COLUMN_STEP, masks.shape[2]).mean(axis=2)
        outline = np.concatenate([*signed, BODY_WEIGHT * body[None]])

        # Products with the next row's outline hold the slant of a limb, and with an earlier one its speed.
        below = np.zeros_like(outline)
        below[:, :-1] = outline[:, 1:]
        earlier = np.concatenate([outline[..., : self.lag], outline[..., : -self.lag]], axis=-1)

        across = np.linspace(-PLACE_WEIGHT, PLACE_WEIGHT, outline.shape[2], dtype=np.float32)
        place = strengths[-1].mean(axis=0, keepdims=True) * across[:, None]

        channels = np.concatenate([*strengths, outline, below, earlier, place])
        lengths = np.sqrt(np.einsum("c...,c...->...", channels, channels))
        channels *= (lengths + CONTRAST_FLOOR) ** -CONTRAST_POWER
        return channels


def _rhythm(row_means: Array) -> Array:
    """The autocorrelation over time of each row of (rows, width, frames), as one vector."""
    # With its mirror image added, a left step looks like a right one.
    changes = row_means + row_means[:, ::-1]
    changes -= changes.mean(axis=2, keepdims=True)
    products = changes.transpose(0, 2, 1) @ changes
    pairs = (products.diagonal(lag, axis1=1, axis2=2) for lag in range(RHYTHM_LAGS + 1))
    covariances = np.column_stack([each.sum(axis=1) / max(each.shape[1], FEWEST_PAIRS) for each in pairs])
    return np.asarray(covariances[:, 1:] / (covariances[:, :1] + TINY)).reshape(1, -1)


def _square_roots(matrices: Array) -> Array:
    """The square roots of semidefinite matrices, by the coupled Newton-Schulz iteration.

    A root lets weak patterns count beside strong ones. The iteration takes only matrix products, and stopping
    it early leaves the very weakest, which are noise, small.
    """
    norms = np.linalg.norm(matrices, axis=(1, 2), keepdims=True)
    identity = np.eye(matrices.shape[-1], dtype=matrices.dtype)
    root, inverse_root = matrices / norms, identity
    for _ in range(ROOT_ITERATIONS):
        correction = 1.5 * identity - 0.5 * (inverse_root @ root)
        root, inverse_root = root @ correction, correction @ inverse_root
    return np.asarray(root * np.sqrt(norms))


def _upper_triangles(matrices: Array) -> Array:
    """Symmetric matrices as vectors, whose distances are in proportion to those between the matrices."""
    rows, columns = np.triu_indices(matrices.shape[-1])
    weights = np.where(rows == columns, np.sqrt(0.5), 1).astype(matrices.dtype)
    return np.asarray(matrices[:, rows, columns] * weights)
