"""The rows of a training set that are left when some of its observations are taken out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array


class Shift(NamedTuple):
    """A person's augmented copies lie about their mean, so they move when it loses an observation."""

    copies: Array  # their places among the selected rows
    sources: Array  # the person's own rows, among all rows
    weights: Array  # the combination of `sources` by which the mean moves


@dataclass(frozen=True)
class Selection:
    """A linear map from all rows of a training set to those of a smaller one.

    Since it is linear, it also gives the smaller set's Gram matrix from that of the whole.
    """

    kept: Array  # indices into all rows, rising
    labels: Array  # each selected row's person, counted from 0, or UNLABELLED
    groups: Array  # each selected row's observation, so that validation leaves out a whole one
    shifts: list[Shift]

    def rows_of(self, matrix: Array) -> Array:
        """The selected rows of a `matrix` that has all rows, as a new array."""
        rows = matrix[self.kept]
        for copies, sources, weights in self.shifts:
            rows[copies] += weights.astype(rows.dtype) @ matrix[sources]
        return rows

    def gram_of(self, gram: Array) -> Array:
        """The Gram matrix of the selected rows, from that of all rows."""
        if len(self.kept) == len(gram):
            return gram
        if not self.shifts:
            return np.asarray(self.rows_of(gram).take(self.kept, axis=1))  # far quicker than transposing
        return self.rows_of(np.ascontiguousarray(self.rows_of(gram).T))

    def over_all_rows(self, coefficients: Array, row_count: int) -> Array:
        """Turn combinations of the selected rows, one in each column, into combinations of all rows."""
        spread = np.zeros((row_count, *coefficients.shape[1:]))
        spread[self.kept] = coefficients
        for copies, sources, weights in self.shifts:
            spread[sources] += np.multiply.outer(weights, coefficients[copies].sum(axis=0))
        return spread
