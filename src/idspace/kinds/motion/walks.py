"""A motion recording to its gait cycles."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from idspace.arrays import Array, runs, sample_at, spread_out
from idspace.errors import InputError, reading
from idspace.io.motion import Motion, checked_motion, read_motion
from idspace.io.motion.units import size_fault
from idspace.kinds.motion.axes import AXES, find_up, level, straighten, walker_axes
from idspace.kinds.motion.cycles import LONGEST, SHORTEST, closed_loops, find_cycles, in_phase, walk_like
from idspace.kinds.motion.exemplar import DTW_RATE, dtw_series, match_exemplar
from idspace.kinds.motion.joints import FEWEST_JOINTS, common_joints, usable_joints, well_tracked
from idspace.kinds.motion.samples import GaitCycles
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions

WELL_TRACKED = 0.9  # the share of the frames in which a joint must be tracked to be used
CYCLE_STEPS = 48
MOST_CYCLES = 64  # of one recording
# Rates at which a walk is looked for when the file's own finds none. A cycle may last from 0.6 to 2.4 s, so
# steps of about three times leave out no true rate between 6 and 1,800 frames a second.
TRIAL_RATES = 30, 100, 300, 10, 1000
TRIAL_FRAMES = 5000  # several cycles at the highest of those rates
LEAST_WALKED = 0.5  # the share of the frames in cycles; jitter can look like one quick cycle, but not many
TYPICAL_CYCLE = 1.1  # seconds


@dataclass(frozen=True)
class Walk:
    """A recording on its well-tracked joints, in the walker's axes."""

    motion: Motion
    joints: dict[str, int]  # key to index in `motion`
    up: str
    positions: Array  # (frames, joints, 3), walking along +Z; NaN where a joint is lost

    @property
    def pose(self) -> Array:
        return np.asarray(self.positions - self.positions.mean(axis=1, keepdims=True))

    @property
    def parents(self) -> Array:
        """Each joint's parent among the joints in use, or -1."""
        if not self.motion.skeleton:
            return np.full(len(self.joints), -1)
        place = {index: place for place, index in enumerate(self.joints.values())}
        return np.array([place.get(self.motion.skeleton.parents[index], -1) for index in place])


def motion_of(content: Path | Motion, options: ReadOptions) -> Motion:
    """The motion in a file or in memory, in metres and with short gaps filled."""
    if isinstance(content, Path):
        return read_motion(content, options.unit, options.rate, options.subject)
    if not isinstance(content, Motion):
        raise InputError(f"a motion recording is a file or a Motion, not {type(content).__name__}")
    return checked_motion(content, options.unit, options.rate, options.subject)


def observe_walk(content: Path | Motion, options: ReadOptions) -> Observation:
    """The walker's gait cycles. If there are none, the error still has the details of how it was read."""
    motion = motion_of(content, options)
    try:
        walk, bounds = analyse(motion, options)
    except InputError as error:
        error.details = _motion_details(motion)
        with suppress(InputError):
            error.details = _walk_details(prepare(motion, options))
        raise
    return Observation(
        cut_cycles(walk, bounds[spread_out(len(bounds), MOST_CYCLES)]),
        start=round(float(bounds.min()) / motion.rate, 3),
        end=round(float(bounds.max()) / motion.rate, 3),
        details=_walk_details(walk),
    )


def _motion_details(motion: Motion) -> dict[str, Any]:
    return {
        "frames": len(motion.positions),
        "rate": round(motion.rate, 2),
        "unit": motion.unit if isinstance(motion.unit, str) else f"{motion.unit:.4g} m",
        "unit_inferred": motion.unit_inferred,
    }


def _walk_details(walk: Walk) -> dict[str, Any]:
    joints = [walk.motion.joints[index] for index in walk.joints.values()]
    return _motion_details(walk.motion) | {"up": walk.up, "joints": joints}


def analyse(motion: Motion, options: ReadOptions) -> tuple[Walk, Array]:
    """The walk, and the first and last frame of each of its cycles."""
    fault = size_fault(motion)
    if fault:
        raise InputError(f"the unit is taken to be {motion.unit}, {fault}: give the true one with --unit")
    try:
        return _walk_and_cycles(motion, options)
    except InputError as error:
        frames = _cycle_at_another_rate(motion, options)
        if frames is None:
            raise
        raise InputError(
            f"no gait cycle found: the rate looks wrong. At {motion.rate:.4g} frames a second a cycle lasts "
            f"{frames / motion.rate:.2g} s, where about {TYPICAL_CYCLE} s is usual; "
            "give the true rate with --rate"
        ) from error


def _cycle_at_another_rate(motion: Motion, options: ReadOptions) -> float | None:
    """The frames in a cycle, if the motion is a walk that its own rate makes too slow or too fast for one."""
    start = motion.positions[:TRIAL_FRAMES]
    for rate in TRIAL_RATES:
        try:
            trial = replace(motion, positions=start, rate=rate)
            _, bounds = _walk_and_cycles(trial, replace(options, exemplar=None))
        except InputError:
            continue
        lengths = np.diff(bounds)
        if lengths.sum() < LEAST_WALKED * len(start):
            continue
        frames = float(np.median(lengths))
        return None if SHORTEST <= frames / motion.rate <= LONGEST else frames
    return None


def _walk_and_cycles(motion: Motion, options: ReadOptions) -> tuple[Walk, Array]:
    """If gaps leave no cycle, the markers with gaps are dropped."""
    walk = prepare(motion, options)
    try:
        return walk, _cycle_bounds(walk, options)
    except InputError:
        if np.isfinite(walk.positions).all():
            raise
    walk = prepare(motion, options, tracked=1)
    return walk, _cycle_bounds(walk, options)


def prepare(motion: Motion, options: ReadOptions, tracked: float = WELL_TRACKED) -> Walk:
    usable = usable_joints(motion, options.joints)
    good = well_tracked(motion.positions[:, list(usable.values())], tracked)
    joints = {key: index for place, (key, index) in enumerate(usable.items()) if place in good}
    world = motion.positions[:, list(joints.values())]
    stretches = [s for s in runs(np.isfinite(world).all(axis=(1, 2))) if s.stop - s.start > 2]
    if len(joints) < FEWEST_JOINTS or not stretches:
        raise InputError(f"no gait cycle found: too few frames have {FEWEST_JOINTS} joints tracked together")
    up = find_up(world[max(stretches, key=lambda s: s.stop - s.start)], options.up)
    positions = np.full_like(world, np.nan)
    for stretch in stretches:
        positions[stretch] = straighten(world[stretch], walker_axes(world[stretch], motion.rate, AXES[up]))
    return Walk(motion, joints, up, positions)


def cut_cycles(walk: Walk, bounds: Array) -> GaitCycles:
    ends = sample_at(walk.positions.mean(axis=1), bounds)
    cycles = level(closed_loops(walk.positions, bounds, CYCLE_STEPS), ends[:, 1] - ends[:, 0])
    return GaitCycles(
        cycles=in_phase(cycles - cycles.mean(axis=(1, 2), keepdims=True)).astype(np.float32),
        seconds=(np.diff(bounds)[:, 0] / walk.motion.rate).astype(np.float32),
        joints=np.array(list(walk.joints)),
        parents=walk.parents,
    )


def _cycle_bounds(walk: Walk, options: ReadOptions) -> Array:
    pose, rate, found = walk.pose, walk.motion.rate, []
    failure = InputError("no gait cycle found: the movement repeats, but the legs do not swing as in a walk")
    for stretch in sorted(runs(np.isfinite(pose).all(axis=(1, 2))), key=lambda s: s.stop - s.start):
        try:
            bounds = (
                _like_exemplar(walk, stretch, options)
                if options.exemplar
                else find_cycles(pose[stretch], rate)
            )
        except InputError as error:
            failure = error  # the longest stretch has the last word
            continue
        bounds = bounds.clip(max=stretch.stop - stretch.start - 1.001) + stretch.start
        for batch in np.array_split(bounds, len(bounds) // MOST_CYCLES + 1):
            found += list(batch[walk_like(closed_loops(pose, batch, CYCLE_STEPS))])
    if not found:
        raise failure
    return np.array(sorted(found, key=min))


def _like_exemplar(walk: Walk, stretch: slice, options: ReadOptions) -> Array:
    model, bounds = _exemplar(Path(options.exemplar or ""), options.unit, options.up)
    joints = common_joints(model.joints, walk.joints)
    first, last = (bounds * DTW_RATE / model.motion.rate).round().astype(int)
    exemplar = _dtw_series(model, joints, slice(None))[first : last + 1]
    series = _dtw_series(walk, joints, stretch)
    return match_exemplar(series, exemplar, options.exemplar_distance, walk.motion.rate)


@lru_cache(maxsize=1)
def _exemplar(path: Path, unit: str | float | None, up: str | None) -> tuple[Walk, Array]:
    try:
        with reading(path):
            walk, bounds = analyse(read_motion(path, unit), ReadOptions(up=up))
    except InputError as error:
        raise InputError(f"the exemplar {error}") from error
    return walk, bounds[len(bounds) // 2]


def _dtw_series(walk: Walk, joints: tuple[str, ...], frames: slice) -> Array:
    rotations = walk.motion.rotations
    if rotations is not None:  # the root's rotation is the heading
        rotations = rotations[frames][:, [walk.joints[key] for key in joints if walk.joints[key] > 0]]
    places = [list(walk.joints).index(key) for key in joints]
    return dtw_series(walk.pose[frames][:, places], rotations, walk.motion.rate)
