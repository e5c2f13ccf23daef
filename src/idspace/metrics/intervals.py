"""Confidence intervals. One person's scores go together, so it is people that are resampled."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array, group_members


def interval(
    figure: Callable[[Array], float],
    people: ArrayLike,
    level: float = 0.95,
    resamples: int = 200,
    seed: int = 0,
) -> tuple[float, float]:
    """The bootstrap percentile interval of `figure`, a function of indices into the trials of `people`.

    A resample on which `figure` raises ValueError, as one with no impostor does, is passed over.
    """
    own = group_members(np.ravel(people))
    values = []
    for draw in np.random.default_rng(seed).integers(len(own), size=(resamples, len(own))):
        try:
            values.append(figure(np.concatenate([own[person] for person in draw])))
        except ValueError:
            continue
    if not values:
        raise ValueError("the figure is undefined on every resample")
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)
