"""What a motion file holds, and forward kinematics."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from idspace.arrays import Array

BLOCK_FRAMES = 1024  # read at a time: enough for NumPy to be fast, and little memory beside the result
FARTHEST = 1e6  # metres from the origin; a position beyond it is damage


@dataclass(frozen=True)
class Skeleton:
    """A tree of joints, each after its parent.

    Attributes
    ----------
    parents : ndarray of shape (joints,)
        The index of each joint's parent, and -1 for the root.
    offsets : ndarray of shape (joints, 3)
        From the parent, in the rest pose.
    """

    parents: Array
    offsets: Array

    def scaled(self, factor: float) -> Skeleton:
        """A copy whose lengths are multiplied by `factor`."""
        return replace(self, offsets=self.offsets * factor)


@dataclass(frozen=True)
class Motion:
    """A recording in the file's own axes.

    Attributes
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In metres once `read_motion` returns it, and NaN where a joint was not tracked.
    joints : tuple of str
        The names of the joints or markers, as the file spells them.
    rate : float
        Frames a second.
    unit : str, float or None
        The file's length unit: a name, or its length in metres.
    unit_inferred : bool
        Whether the unit comes from the size of the body.
    skeleton : Skeleton or None
        The tree of joints, where the file has one.
    rotations : ndarray of shape (frames, joints, 3, 3), or None
        Each relative to the parent.
    why_no_rate : str or None
        Set by the reader of a format when a file gives no rate, which is then a guess or NaN.
        `read_motion` never returns such a motion.
    """

    positions: Array
    joints: tuple[str, ...]
    rate: float
    unit: str | float | None = None
    unit_inferred: bool = False
    skeleton: Skeleton | None = None
    rotations: Array | None = None
    why_no_rate: str | None = None

    def scaled(self, factor: float) -> Motion:
        """A copy whose lengths are multiplied by `factor`."""
        skeleton = self.skeleton.scaled(factor) if self.skeleton else None
        return replace(self, positions=np.multiply(self.positions, factor, order="C"), skeleton=skeleton)


def frame_blocks(frames: int) -> Iterator[slice]:
    """Slices that cover `frames` frames, a block at a time."""
    for start in range(0, frames, BLOCK_FRAMES):
        yield slice(start, min(start + BLOCK_FRAMES, frames))


# Below, frames are the last axis, so that each operation runs over contiguous memory.


def euler_rotation(axes: list[int], angles: Array) -> Array:
    """The product, left to right, of turns about the coordinate axes.

    Parameters
    ----------
    axes : list of int
        0, 1 or 2 for each turn.
    angles : ndarray of shape (turns, frames)
        In radians.

    Returns
    -------
    ndarray of shape (3, 3, frames)
    """
    rotation = np.zeros((3, 3, angles.shape[1]))
    for diagonal in range(3):
        rotation[diagonal, diagonal] = 1
    for turn, (axis, cos, sin) in enumerate(zip(axes, np.cos(angles), np.sin(angles), strict=True)):
        # A turn about one axis mixes the columns of the other two.
        i, j = (axis + 1) % 3, (axis + 2) % 3
        if turn == 0:  # there is nothing to multiply yet
            rotation[i, i] = rotation[j, j] = cos
            rotation[j, i] = sin
            rotation[i, j] = -sin
        else:
            first, second = rotation[:, i], rotation[:, j]
            first_by_sin = first * sin
            first *= cos
            first += second * sin
            second *= cos
            second -= first_by_sin
    return rotation


def forward_kinematics(
    parents: Array, rotations: Array, translations: Array, bone_ends: bool = False
) -> tuple[Array, Array]:
    """Pose a skeleton.

    Parameters
    ----------
    parents : ndarray of shape (joints,)
    rotations : ndarray of shape (joints, 3, 3, frames)
        Relative to the parent.
    translations : ndarray of shape (joints, 3, frames)
        Relative to the parent. It is overwritten.
    bone_ends : bool
        Whether a joint is the end of the bone that it turns, as in ASF. In BVH it is the start.

    Returns
    -------
    positions : ndarray of shape (frames, joints, 3)
    rotations : ndarray of shape (frames, joints, 3, 3)
        The given rotations, with frames first.
    """
    world = np.empty(rotations.shape)
    world[0] = rotations[0]
    positions = translations
    has_children = set(parents.tolist())
    for joint, parent in enumerate(parents.tolist()):
        if parent >= 0:
            if bone_ends or joint in has_children:  # otherwise its turn moves nothing
                np.einsum("abf,bcf->acf", world[parent], rotations[joint], out=world[joint])
            carrier = world[joint if bone_ends else parent]
            positions[joint] = positions[parent] + np.einsum("abf,bf->af", carrier, positions[joint])
    return positions.transpose(2, 0, 1), rotations.transpose(3, 0, 1, 2)
