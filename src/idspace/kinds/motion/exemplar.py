"""The MMC paper's way to find cycles: stretches whose DTW distance to an exemplar cycle is small."""

import numpy as np

from idspace.arrays import Array, flat, sample_at
from idspace.errors import InputError
from idspace.kinds.motion.cycles import LONGEST, SHORTEST

DTW_RATE = 60  # frames a second


def dtw_series(pose: Array, rotations: Array | None, rate: float) -> Array:
    """What is compared, (frames at DTW_RATE, joints, values): bone rotations, or positions of markers."""
    series = pose if rotations is None else rotations.reshape(*rotations.shape[:2], 9)
    return sample_at(series, np.arange(0, len(series) - 1, rate / DTW_RATE))


def match_exemplar(series: Array, exemplar: Array, within: float, rate: float) -> Array:
    """First and last frame of each stretch of `series` that is like `exemplar`, (cycles, 2).

    `within` is the largest distance, as a multiple of the exemplar's distance from its own mean pose.
    """
    from dtaidistance import dtw_ndim

    if series.shape[1:] != exemplar.shape[1:]:
        raise InputError("the exemplar and this recording are not both skeletons or both marker sets")
    # Mean poses differ with how each skeleton was fitted, which says nothing about cycles.
    query, series = (flat(x - x.mean(axis=0)) for x in (exemplar, series))
    _, costs = dtw_ndim.warping_paths_fast(query, series, psi=(0, 0, len(series), len(series)), psi_neg=False)
    taken, bounds = np.zeros(len(series), bool), []
    for last in np.argsort(costs[-1, 1:]):
        if costs[-1, last + 1] > within * np.linalg.norm(query):
            break
        if not taken[last]:
            first = _path_start(costs, int(last))
            if SHORTEST <= (last - first) / DTW_RATE <= LONGEST and taken[first:last].mean() < 0.1:
                taken[first + 2 : last - 1] = True
                bounds.append((first, last))
    if not bounds:
        raise InputError("no gait cycle found: no stretch is like the exemplar")
    return np.asarray(np.multiply(sorted(bounds), rate / DTW_RATE))


def _path_start(costs: Array, last: int) -> int:
    row, column = len(costs) - 1, last + 1
    while row > 1 and column > 1:
        row, column = min(
            [(row - 1, column - 1), (row - 1, column), (row, column - 1)], key=costs.__getitem__
        )
    return column - 1
