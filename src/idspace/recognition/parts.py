"""Rows of features that come in parts, such as one part for each observation or for each person."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from idspace.arrays import Array, batches, split_like
from idspace.subspace.projection import Projection

VALUES_IN_CACHE = 2**17


class Parts:
    """One block's rows, as a matrix for each part. Their means are computed once, when first needed."""

    def __init__(self, parts: Sequence[Array]) -> None:
        self.parts = parts

    @classmethod
    def of_means(cls, means: Array) -> Self:
        """Parts of one row each. To a linear projection they are as good as the rows that were averaged."""
        single_rows = cls(list(means[:, None]))
        single_rows.means = means
        return single_rows

    @cached_property
    def means(self) -> Array:
        """The mean row of each part."""
        means = np.empty((len(self.parts), self.parts[0].shape[1]), self.parts[0].dtype)
        for part, total in zip(self.parts, means, strict=True):
            np.add.reduce(part, out=total)
        means /= np.array([[len(part)] for part in self.parts], means.dtype)
        return means

    @cached_property
    def centre(self) -> Array:
        """The mean of the means."""
        return np.asarray(np.full(len(self.means), 1 / len(self.means), self.means.dtype) @ self.means)

    @cached_property
    def spread(self) -> float:
        """The root of the summed squared distances of the means from their centre."""
        return float(np.linalg.norm(self.distances_from(self.centre)))

    def distances_from(self, point: Array) -> Array:
        """The distance of each part's mean from `point`."""
        offsets = (means - point for means in batches(self.means, max(1, VALUES_IN_CACHE // len(point))))
        return np.concatenate([np.sqrt(np.vecdot(each, each)) for each in offsets])

    def mean_projections(self, projection: Projection) -> Array:
        """The mean projection of each part's rows. Where that is linear, it is taken of their mean."""
        if not projection.kernels and not projection.scaling.per_sample:
            return projection(self.means)
        return Parts(split_like(projection(np.vstack(self.parts)), self.parts)).means


def by_block(observations: Sequence[Sequence[Array]]) -> list[Parts]:
    """Turn the blocks of each observation into the observations of each block."""
    return [Parts(parts) for parts in zip(*observations, strict=True)]
