"""What a motion file holds, and forward kinematics."""

from dataclasses import dataclass, replace

import numpy as np

from idspace.arrays import Array


@dataclass(frozen=True)
class Skeleton:
    """A tree of joints, each after its parent."""

    parents: Array  # (joints,), -1 for the root
    offsets: Array  # (joints, 3), from the parent in the rest pose


@dataclass(frozen=True)
class Motion:
    """A recording in the file's own axes. A position that was not tracked is NaN."""

    positions: Array  # (frames, joints, 3); in metres once `read_motion` returns it
    joints: tuple[str, ...]
    rate: float  # frames a second
    unit: str | float | None = None  # the file's length unit: a name, or its length in metres
    unit_inferred: bool = False
    skeleton: Skeleton | None = None
    rotations: Array | None = None  # (frames, joints, 3, 3), each relative to the parent

    def scaled(self, factor: float) -> "Motion":
        skeleton = self.skeleton and replace(self.skeleton, offsets=self.skeleton.offsets * factor)
        return replace(self, positions=np.multiply(self.positions, factor, order="C"), skeleton=skeleton)


# Below, frames are the last axis, so that each operation runs over contiguous memory.


def euler_rotation(axes: list[int], angles: Array) -> Array:
    """The product, left to right, of turns about `axes` by `angles` (axes, frames): (3, 3, frames)."""
    rotation = np.zeros((3, 3, angles.shape[1]))
    rotation[range(3), range(3)] = 1
    for axis, cos, sin in zip(axes, np.cos(angles), np.sin(angles), strict=True):
        first, second = rotation[:, (axis + 1) % 3], rotation[:, (axis + 2) % 3]
        first[:], second[:] = first * cos + second * sin, second * cos - first * sin
    return rotation


def forward_kinematics(
    parents: Array, rotations: Array, translations: Array, bone_ends: bool = False
) -> tuple[Array, Array]:
    """Positions (frames, joints, 3) and `rotations` as (frames, joints, 3, 3).

    `rotations` is (joints, 3, 3, frames) and `translations` (joints, 3, frames), both relative to the
    parent; `translations` is overwritten. A BVH joint is the start of the bone that it turns, and an ASF
    joint is its end (`bone_ends`).
    """
    world, positions = np.empty_like(rotations), translations
    world[0] = rotations[0]
    for joint, parent in enumerate(parents):
        if parent >= 0:
            np.einsum("abf,bcf->acf", world[parent], rotations[joint], out=world[joint])
            carrier = world[joint if bone_ends else parent]
            positions[joint] = positions[parent] + np.einsum("abf,bf->af", carrier, positions[joint])
    return positions.transpose(2, 0, 1), rotations.transpose(3, 0, 1, 2)
