"""Dividing a whole recording into gait cycles, across its gaps, or saying why it has none."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError, reading
from idspace.io.motion import Motion, read_motion
from idspace.io.motion.units import size_fault
from idspace.kinds.motion.cycles import LONGEST_CYCLE, SHORTEST_CYCLE, TYPICAL_CYCLE, find_cycles, walk_like
from idspace.kinds.motion.exemplar import Exemplar, match_exemplar
from idspace.kinds.motion.normalisation import CYCLE_STEPS, closed_loops
from idspace.kinds.motion.preparation import Walk, frame_count, prepare, tracked_stretches
from idspace.kinds.options import ReadOptions

CYCLES_AT_A_TIME = 64  # how many are resampled together, which bounds the memory that a long walk takes
# A cycle ends this far before the last frame of its stretch at the latest. Interpolating at that frame itself
# would read the next one too, which is NaN.
END_MARGIN = 0.001  # frames
LENGTH_TOLERANCE = 0.3  # of the median cycle

# If a file's own rate gives no cycle, a walk is looked for at these rates. The longest cycle is four times
# the shortest, so rates about three times apart leave no true rate between them untried.
TRIAL_RATES = 30, 100, 300, 10, 1000  # frames a second
TRIAL_FRAMES = 5000  # enough for several cycles at the highest of those rates
# At a trial rate, cycles must cover this share of the frames. Jitter can pass for one cycle, not for many.
LEAST_WALKED_SHARE = 0.5


def analyse(motion: Motion, options: ReadOptions) -> tuple[Walk, Array]:
    """Find the gait cycles of a motion.

    Parameters
    ----------
    motion : Motion
        In metres.
    options : ReadOptions
        Its `joints`, `up`, `exemplar` and `exemplar_distance` are used. Its `unit` applies to the exemplar.

    Returns
    -------
    walk : Walk
    bounds : ndarray of shape (cycles, 2)
        The first and last frame of each cycle, in order of time. They may lie between frames.

    Raises
    ------
    InputError
        If there is no cycle. The message names the unit or the rate if that seems to be the cause.
    """
    fault = size_fault(motion)
    if fault:
        raise InputError(f"the unit is taken to be {motion.unit}, {fault}: give the true one with --unit")
    try:
        return _walk_and_cycles(motion, options)
    except InputError as error:
        cycle_frames = _cycle_length_at_any_rate(motion, options)
        if cycle_frames is None:
            raise
        seconds = cycle_frames / motion.rate
        if SHORTEST_CYCLE <= seconds <= LONGEST_CYCLE:
            raise  # The rate is plausible, so it is not the cause.
        raise InputError(
            f"no gait cycle found: the rate looks wrong. At {motion.rate:.4g} frames a second a cycle lasts "
            f"{seconds:.2g} s, where about {TYPICAL_CYCLE} s is usual; give the true rate with --rate"
        ) from error


def _cycle_length_at_any_rate(motion: Motion, options: ReadOptions) -> float | None:
    """The frames in a cycle, at the first trial rate at which the motion is a walk. None if it never is."""
    opening = motion.positions[:TRIAL_FRAMES]
    without_exemplar = replace(options, exemplar=None)
    for rate in TRIAL_RATES:
        try:
            _, bounds = _walk_and_cycles(replace(motion, positions=opening, rate=rate), without_exemplar)
        except InputError:
            continue
        lengths = np.diff(bounds)
        if lengths.sum() >= LEAST_WALKED_SHARE * len(opening):
            return float(np.median(lengths))
    return None


def _walk_and_cycles(motion: Motion, options: ReadOptions) -> tuple[Walk, Array]:
    walk = prepare(motion, options)
    try:
        return walk, _cycle_bounds(walk, options)
    except InputError:
        has_gaps = not np.isfinite(walk.positions).all()
        if not has_gaps:
            raise
    # The gaps may have broken every cycle, so try again with only the joints that are never lost.
    walk = prepare(motion, options, tracked_share=1)
    return walk, _cycle_bounds(walk, options)


def _cycle_bounds(walk: Walk, options: ReadOptions) -> Array:
    """The first and last frame of each gait cycle, from all the stretches between the walk's gaps."""
    pose = walk.pose
    cycles: list[Array] = []
    failure = InputError("no gait cycle found: the movement repeats, but the legs do not swing as in a walk")
    # Stretches go from short to long, so that the failure which is kept is that of the longest one to fail.
    for stretch in sorted(tracked_stretches(pose), key=frame_count):
        try:
            if options.exemplar:
                exemplar = _read_exemplar(Path(options.exemplar), options.unit, options.up)
                bounds = match_exemplar(walk, stretch, exemplar, options.exemplar_distance)
            else:
                bounds = find_cycles(pose[stretch], walk.motion.rate)
        except InputError as error:
            failure = error
            continue
        latest_end = frame_count(stretch) - (1 + END_MARGIN)
        cycles += _walk_like_cycles(pose, stretch.start + bounds.clip(max=latest_end), walk.is_jerky)
    if not cycles:
        raise failure
    return _of_usual_length(np.array(sorted(cycles, key=lambda bounds: bounds[0])))


def _of_usual_length(bounds: Array) -> Array:
    """Without the cycles that span a turn or a tracker's slip, and so are of an odd length."""
    lengths = np.diff(bounds)[:, 0]
    usual = np.quantile(lengths, 0.5, method="lower")
    return np.asarray(bounds[np.abs(lengths / usual - 1) < LENGTH_TOLERANCE])


def _walk_like_cycles(pose: Array, bounds: Array, is_jerky: bool) -> list[Array]:
    """The rows of `bounds` in which the legs swing as in a walk."""
    kept: list[Array] = []
    for batch in np.array_split(bounds, len(bounds) // CYCLES_AT_A_TIME + 1):
        is_walk = walk_like(closed_loops(pose, batch, CYCLE_STEPS), is_jerky)
        kept.extend(batch[is_walk])
    return kept


@lru_cache(maxsize=1)  # One exemplar serves all the recordings of a command.
def _read_exemplar(path: Path, unit: str | float | None, up: str | None) -> Exemplar:
    """The middle cycle of the walk in a file."""
    try:
        with reading(path):
            walk, bounds = analyse(read_motion(path, unit), ReadOptions(up=up))
    except InputError as error:
        raise InputError(f"the exemplar {error}") from error
    return Exemplar(walk, bounds[len(bounds) // 2])
