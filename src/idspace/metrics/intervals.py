"""Confidence intervals. One person's trials are correlated, so the bootstrap resamples people."""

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
    """A bootstrap percentile interval of any figure, with people as the unit of resampling.

    Parameters
    ----------
    figure : callable
        Takes an array of indices into the trials, and returns the figure on those trials. If it raises
        ValueError, as it may on a resample with no impostor, that resample is left out.
    people : array-like of shape (n_trials,)
        The person of each trial.
    level : float, default=0.95
        The confidence level.
    resamples : int, default=200
        The number of bootstrap resamples.
    seed : int, default=0
        The seed of the resampling.

    Returns
    -------
    low : float
        The lower end of the interval.
    high : float
        The upper end.

    Examples
    --------
    >>> import numpy as np
    >>> from idspace.metrics import interval
    >>> right = np.array([1, 1, 1, 0, 1, 1, 0, 0])
    >>> low, high = interval(lambda trials: right[trials].mean(), people=[0, 0, 1, 1, 2, 2, 3, 3])
    >>> low < 5 / 8 < high
    True
    """
    trials_of = group_members(np.ravel(people))
    n_people = len(trials_of)
    values = []
    for drawn in np.random.default_rng(seed).integers(n_people, size=(resamples, n_people)):
        trials = np.concatenate([trials_of[person] for person in drawn])
        try:
            values.append(figure(trials))
        except ValueError:
            continue
    if not values:
        raise ValueError("the figure is undefined on every resample")
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)
