"""Checking scores, and finding a threshold among them."""

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array

COUNT_TOLERANCE = 1e-9  # lets 0.29 * 100, which is just under 29 in floating point, count as 29


def checked(scores: ArrayLike, name: str) -> Array:
    """The scores as an array of floats. An error message calls them the `name` scores."""
    values = np.asarray(scores)
    if values.dtype.kind != "f":
        values = values.astype(float)
    if not values.size:
        raise ValueError(f"there are no {name} scores")
    if np.isnan(values.min()):
        raise ValueError(f"the {name} scores hold NaN")
    return values


def highest_rejected(impostor: Array, rate: float) -> float:
    """The score above which at most `rate` of the `impostor` scores lie."""
    if not 0 <= rate < 1:
        raise ValueError(f"a rate lies from 0 to under 1, not {rate}")
    n_accepted = int(rate * impostor.size + COUNT_TOLERANCE)
    place = max(0, impostor.size - 1 - n_accepted)
    return float(np.partition(impostor, place, axis=None)[place])
