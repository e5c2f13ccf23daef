"""From a motion recording to an observation of its walker's gait cycles.

`preparation` chooses the joints and the axes, `segmentation` finds the cycles, and `normalisation` makes them
comparable.
"""

from pathlib import Path
from typing import Any

import numpy as np

from idspace.arrays import Array, sample_at, spread_out
from idspace.errors import InputError
from idspace.io.motion import Motion, checked_motion, read_motion
from idspace.kinds.motion.axes import level
from idspace.kinds.motion.build import build_of
from idspace.kinds.motion.normalisation import CYCLE_STEPS, centred, closed_loops, in_phase
from idspace.kinds.motion.preparation import Walk, prepare
from idspace.kinds.motion.samples import GaitCycles
from idspace.kinds.motion.segmentation import analyse
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions

MOST_CYCLES = 64  # A longer recording keeps this many cycles, spread evenly over it.


def motion_of(content: Path | Motion, options: ReadOptions) -> Motion:
    """Read a motion file, or check a motion that is in memory.

    Parameters
    ----------
    content : Path or Motion
    options : ReadOptions
        Its `unit`, `rate` and `subject` are used.

    Returns
    -------
    Motion
        In metres, and with short gaps filled.
    """
    if isinstance(content, Path):
        return read_motion(content, options.unit, options.rate, options.subject)
    if not isinstance(content, Motion):
        raise InputError(f"a motion recording is a file or a Motion, not {type(content).__name__}")
    return checked_motion(content, options.unit, options.rate, options.subject)


def observe_walk(content: Path | Motion, options: ReadOptions) -> Observation:
    """Find the gait cycles of the walker in a recording.

    Parameters
    ----------
    content : Path or Motion
    options : ReadOptions

    Returns
    -------
    Observation
        Its samples are `GaitCycles`, and its details say how the recording was read.

    Raises
    ------
    InputError
        If the recording cannot be read, or has no gait cycle. In the second case, the error's `details`
        still say how it was read.
    """
    motion = motion_of(content, options)
    try:
        walk, bounds = analyse(motion, options)
    except InputError as error:
        error.details = _refusal_details(motion, options)
        raise
    kept_bounds = bounds[spread_out(len(bounds), MOST_CYCLES)]
    return Observation(
        cut_cycles(walk, kept_bounds),
        start=round(float(bounds.min()) / motion.rate, 3),
        end=round(float(bounds.max()) / motion.rate, 3),
        details=_walk_details(walk),
    )


def cut_cycles(walk: Walk, bounds: Array) -> GaitCycles:
    """Cut cycles out of a walk, and make them level, centred and alike in length and phase.

    Parameters
    ----------
    walk : Walk
    bounds : ndarray of shape (cycles, 2)
        The first and last frame of each cycle.

    Returns
    -------
    GaitCycles
    """
    centre_at_bounds = sample_at(walk.positions.mean(axis=1), bounds)
    strides = centre_at_bounds[:, 1] - centre_at_bounds[:, 0]
    cycles = level(closed_loops(walk.positions, bounds, CYCLE_STEPS), strides)
    seconds = (bounds[:, 1] - bounds[:, 0]) / walk.motion.rate
    return GaitCycles(
        cycles=in_phase(centred(cycles)).astype(np.float32),
        seconds=seconds.astype(np.float32),
        joints=np.array(list(walk.joints)),
        parents=walk.parents,
        build=build_of(walk.positions),
    )


def _motion_details(motion: Motion) -> dict[str, Any]:
    return {
        "frames": len(motion.positions),
        "rate": round(motion.rate, 2),
        "unit": motion.unit if isinstance(motion.unit, str) else f"{motion.unit:.4g} m",
        "unit_inferred": motion.unit_inferred,
    }


def _walk_details(walk: Walk) -> dict[str, Any]:
    names = [walk.motion.joints[index] for index in walk.joints.values()]
    return _motion_details(walk.motion) | {"up": walk.up, "joints": names}


def _refusal_details(motion: Motion, options: ReadOptions) -> dict[str, Any]:
    """As much as can be said of a motion that has no gait cycle."""
    try:
        return _walk_details(prepare(motion, options))
    except InputError:
        return _motion_details(motion)
