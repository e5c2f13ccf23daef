"""Preparing a motion for the search for cycles: its well-tracked joints, in the walker's axes."""

from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, runs
from idspace.errors import InputError
from idspace.io.motion import Motion
from idspace.kinds.motion.axes import AXES, find_up, straighten, walker_axes
from idspace.kinds.motion.cleaning import cleaned, is_jerky, jolts
from idspace.kinds.motion.joints import FEWEST_JOINTS, usable_joints, well_tracked
from idspace.kinds.motion.passing import with_legs_passing
from idspace.kinds.motion.sides import mirror_pairs
from idspace.kinds.options import ReadOptions

WELL_TRACKED = 0.9  # the share of the frames in which a joint must be tracked to be used
SHORTEST_STRETCH = 3  # frames; fewer do not show how a velocity varies, which `find_up` relies on


@dataclass(frozen=True)
class Walk:
    """A recording on its well-tracked joints, in the walker's axes.

    Attributes
    ----------
    motion : Motion
        The recording as it was read.
    joints : dict of str to int
        The joints in use: each one's index in `motion`, under its key, in the order of `positions`.
    up : str
        The axis of the file that points up.
    positions : ndarray of shape (frames, joints, 3)
        In metres, heading along +Z. A frame in which any of the joints is lost is all NaN.
    is_jerky : bool
        Whether the joints jolt, as those of a depth camera do.
    """

    motion: Motion
    joints: dict[str, int]
    up: str
    positions: Array
    is_jerky: bool

    @property
    def pose(self) -> Array:
        """The positions about the body's centre in each frame, (frames, joints, 3)."""
        return np.asarray(self.positions - self.positions.mean(axis=1, keepdims=True))

    @property
    def parents(self) -> Array:
        """The index of each joint's parent among the joints in use, or -1 if it has none there."""
        skeleton = self.motion.skeleton
        if not skeleton:
            return np.full(len(self.joints), -1)
        motion_indices = list(self.joints.values())
        to_own_index = {motion_index: own_index for own_index, motion_index in enumerate(motion_indices)}
        return np.array([to_own_index.get(parent, -1) for parent in skeleton.parents[motion_indices]])


def prepare(motion: Motion, options: ReadOptions, tracked_share: float = WELL_TRACKED) -> Walk:
    """Choose a motion's joints, and put them in the walker's axes.

    Parameters
    ----------
    motion : Motion
        In metres.
    options : ReadOptions
        Its `joints` and `up` are used.
    tracked_share : float, default=WELL_TRACKED
        The share of the frames in which a joint must be tracked to be used.

    Returns
    -------
    Walk

    Raises
    ------
    InputError
        If too few joints are tracked together.
    """
    joints = _chosen_joints(motion, options, tracked_share)
    recorded, pairs = motion.positions[:, list(joints.values())], mirror_pairs(tuple(joints))
    has_jolt = jolts(recorded, motion.rate)
    jerky = is_jerky(has_jolt)
    recorded = cleaned(recorded, has_jolt, motion.rate, pairs)
    stretches = [each for each in tracked_stretches(recorded) if frame_count(each) >= SHORTEST_STRETCH]
    if len(joints) < FEWEST_JOINTS or not stretches:
        raise InputError(f"no gait cycle found: too few frames have {FEWEST_JOINTS} joints tracked together")

    longest_stretch = max(stretches, key=frame_count)
    up = find_up(
        recorded[longest_stretch],
        motion.rate,
        [motion.joints[index] for index in joints.values()],
        options.up,
    )
    positions = np.full_like(recorded, np.nan)
    for stretch in stretches:
        axes = walker_axes(recorded[stretch], motion.rate, AXES[up])
        positions[stretch] = straighten(recorded[stretch], axes)
        if jerky:  # markers are not mixed up, and a limp in which the legs do not pass must stay so
            positions[stretch] = with_legs_passing(positions[stretch], motion.rate, pairs)
    return Walk(motion, joints, up, positions, jerky)


def _chosen_joints(motion: Motion, options: ReadOptions, tracked_share: float) -> dict[str, int]:
    usable = usable_joints(motion, options.joints)
    keys = list(usable)
    kept = well_tracked(motion.positions[:, list(usable.values())], tracked_share)
    return {keys[index]: usable[keys[index]] for index in kept}


def tracked_stretches(positions: Array) -> list[slice]:
    """The stretches of frames in which no joint of `positions`, (frames, joints, 3), is lost."""
    # One axis after the other is ten times as fast as both at once.
    return runs(np.all(np.isfinite(positions).all(axis=1), axis=1))


def frame_count(stretch: slice) -> int:
    """The number of frames in one of the `tracked_stretches`."""
    return int(stretch.stop - stretch.start)
