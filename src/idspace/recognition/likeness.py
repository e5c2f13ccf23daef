"""Cosines that do not rise with the number of samples, for vectors that all point much the same way.

Averaging such vectors removes their noise and leaves what everyone shares. Brought to length 1, a mean of
many is thus nearer to every stranger than a single vector is. So a probe's mean keeps its length, and a
person's is divided by an estimate of the length that it would have with endless samples.
"""

from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array, group_members

LEAST_LIKENESS = 0.05  # keeps a length above zero where a person's vectors have nothing in common


def likenesses(people: Sequence[Array]) -> Array:
    """For each person's rows, the mean inner product of two different ones, or 0 if there is just one.

    That estimates the squared length of the person's true mean.
    """
    counts = np.array([len(rows) for rows in people])
    rows, starts = np.concatenate(people, dtype=float), np.cumsum(counts) - counts
    totals, squared_lengths = np.add.reduceat(rows, starts), np.add.reduceat(np.vecdot(rows, rows), starts)
    return np.asarray((np.vecdot(totals, totals) - squared_lengths) / np.maximum(1, counts * (counts - 1)))


def usual_likeness(templates: Array, labels: Array) -> float:
    """The mean likeness of the people who have several `templates`, or 1 if nobody has."""
    several = [templates[own] for own in group_members(labels) if len(own) > 1]
    return max(LEAST_LIKENESS, float(likenesses(several).mean())) if several else 1.0


def steady_lengths(people: Sequence[Array], usual: float) -> Array:
    """The length of each person's true mean, over a typical person's. `usual` counts as one more row."""
    counts = np.array([len(rows) for rows in people])
    estimates = ((counts - 1) * likenesses(people) + usual) / counts
    return np.asarray(np.sqrt(np.maximum(LEAST_LIKENESS, estimates) / usual))
