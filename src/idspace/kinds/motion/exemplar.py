"""Finding gait cycles by dynamic time warping (DTW) against an exemplar cycle.

This is the way of the MMC paper: M. Balazia and P. Sojka, "Learning Robust Features for Gait Recognition by
Maximum Margin Criterion", International Conference on Pattern Recognition (ICPR), 2016.
"""

from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, flat, sample_at
from idspace.errors import InputError
from idspace.kinds.motion.cycles import LONGEST_CYCLE, SHORTEST_CYCLE
from idspace.kinds.motion.joints import common_joints
from idspace.kinds.motion.preparation import Walk

DTW_RATE = 60  # frames a second, to which both recordings are resampled
# A match must overlap the better matches by less than this share of its frames. The frames at either end of
# a match are not counted as taken, since neighbouring cycles meet there.
MOST_OVERLAP = 0.1
FREE_END_FRAMES = 2  # at `DTW_RATE`
ROOT = 0  # the index of a skeleton's root


@dataclass(frozen=True)
class Exemplar:
    """A gait cycle that others are matched against.

    Attributes
    ----------
    walk : Walk
        The walk that holds the cycle.
    bounds : ndarray of shape (2,)
        The cycle's first and last frame.
    """

    walk: Walk
    bounds: Array


def match_exemplar(walk: Walk, stretch: slice, exemplar: Exemplar, within: float) -> Array:
    """Find the cycles in a stretch of a walk that are like an exemplar.

    Parameters
    ----------
    walk : Walk
    stretch : slice
        The frames to search, in which no joint may be lost.
    exemplar : Exemplar
    within : float
        The largest DTW distance, as a multiple of the exemplar's distance from its own mean pose.

    Returns
    -------
    ndarray of shape (cycles, 2)
        The first and last frame of each cycle, counted from the start of `stretch`.

    Raises
    ------
    InputError
        If the two recordings cannot be compared, or nothing is like the exemplar.
    """
    joints = common_joints(exemplar.walk.joints, walk.joints)
    first, last = (exemplar.bounds * DTW_RATE / exemplar.walk.motion.rate).round().astype(int)
    query = _compared_values(exemplar.walk, joints, frames=slice(None))[first : last + 1]
    series = _compared_values(walk, joints, stretch)
    if series.shape[1:] != query.shape[1:]:
        raise InputError("the exemplar and this recording are not both skeletons or both marker sets")

    # Mean poses differ with how each skeleton was fitted, which says nothing about cycles.
    query = flat(query - query.mean(axis=0))
    series = flat(series - series.mean(axis=0))
    matches = _best_matches(_subsequence_costs(query, series), within * float(np.linalg.norm(query)))
    if not matches:
        raise InputError("no gait cycle found: no stretch is like the exemplar")
    return np.asarray(np.array(sorted(matches)) * (walk.motion.rate / DTW_RATE))


def _compared_values(walk: Walk, joints: tuple[str, ...], frames: slice) -> Array:
    """A skeleton's bone rotations, or else the markers' positions: (frames at `DTW_RATE`, joints, values)."""
    if walk.motion.rotations is None:
        keys = list(walk.joints)
        values = walk.pose[frames][:, [keys.index(key) for key in joints]]
    else:
        # The root is left out, since its rotation holds the heading.
        bones = [walk.joints[key] for key in joints if walk.joints[key] != ROOT]
        matrices = walk.motion.rotations[frames][:, bones]
        values = matrices.reshape(len(matrices), len(bones), 3 * 3)
    return sample_at(values, np.arange(0, len(values) - 1, walk.motion.rate / DTW_RATE))


def _subsequence_costs(query: Array, series: Array) -> Array:
    """The accumulated costs of matching all of `query` to any part of `series`.

    Cell (i + 1, j + 1) is the DTW distance of the best path that ends at frame i of the query and frame j of
    the series. Row 0 and column 0 are a border.
    """
    from dtaidistance import dtw_ndim

    # These are the frames that a path may skip at the start and end of the query, and then of the series.
    may_skip = (0, 0, len(series), len(series))
    _, costs = dtw_ndim.warping_paths_fast(query, series, psi=may_skip, psi_neg=False)
    return np.asarray(costs)


def _best_matches(costs: Array, largest_distance: float) -> list[tuple[int, int]]:
    """The first and last frame of each match. Where two overlap, the better one is kept."""
    distances = costs[-1, 1:]  # of the best match that ends at each frame
    is_taken = np.zeros(len(distances), bool)
    matches = []
    for last in np.argsort(distances, kind="stable").tolist():
        if distances[last] > largest_distance:
            break
        if is_taken[last]:
            continue
        first = _path_start(costs, last)
        lasts_a_cycle = SHORTEST_CYCLE <= (last - first) / DTW_RATE <= LONGEST_CYCLE
        if lasts_a_cycle and is_taken[first:last].mean() < MOST_OVERLAP:
            is_taken[first + FREE_END_FRAMES : last + 1 - FREE_END_FRAMES] = True
            matches.append((first, last))
    return matches


def _path_start(costs: Array, last: int) -> int:
    """Trace the warping path that ends at frame `last` of the series back to the frame at which it starts."""
    row, column = len(costs) - 1, last + 1
    while row > 1 and column > 1:
        predecessors = [(row - 1, column - 1), (row - 1, column), (row, column - 1)]
        row, column = min(predecessors, key=lambda cell: costs[cell])
    return column - 1
