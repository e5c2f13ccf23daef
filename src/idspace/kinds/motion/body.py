"""Body parts by their anatomical names, in the skeletons and marker sets that are common."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idspace.arrays import Array, unit
from idspace.errors import InputError
from idspace.kinds.motion.axes import UP
from idspace.kinds.motion.joints import name_list

SIDES = "left", "right"

# The names under which files give each part. The first that a recording has is used, and the order matters
# because formats use one word for different points. ASF names a joint after the bone that ends there, so its
# "femur" is the knee, while BVH names it after the bone that starts there, so its "foot" is the ankle. In a
# BVH file that has an "arm", "shoulder" is the start of the collarbone.
PAIRED_PARTS = {
    "hip": ("upleg", "upperleg", "hip", "hipjoint", "thigh", "gtr"),
    "knee": ("knee", "femur", "lowleg", "lowerleg", "leg", "shin", "calf"),
    "ankle": ("ankle", "tibia", "ank", "foot"),
    "foot": ("toebase", "toe", "bigtoe", "toetip", "mt1", "footend", "foot"),
    "shoulder": ("arm", "uparm", "upperarm", "clavicle", "shoulder", "sho", "acromium"),
    "elbow": ("elbow", "humerus", "forearm", "lowarm", "lowerarm", "elb"),
    "wrist": ("radius", "wrist", "hand"),
}
MIDLINE_PARTS = {
    "head": ("head", "tophead"),
    "neck": ("neck", "lowerneck", "shouldercenter", "spineshoulder", "c7"),
}
SIDE_MARKS = {"left": ("left", "l"), "right": ("right", "r")}  # A mark may come before or after the name.
RIG_PREFIX = re.compile(r"^(bip0*1|mixamorig)")  # 3ds Max and Mixamo put these before every joint's name.


@dataclass(frozen=True)
class Body:
    """A recording's gait cycles, by body part.

    A `part` is a key of `PAIRED_PARTS` or `MIDLINE_PARTS`. A `side` is "left", "right", or "" for the point
    midway between the two; a part on the midline ignores it. Asking for a part that no joint stands for
    raises `InputError`.

    Attributes
    ----------
    cycles : ndarray of shape (cycles, steps, joints, 3)
        In metres, with X left, Y up and Z forward.
    joints : ndarray of str, of shape (joints,)
        The key of each joint.
    seconds : ndarray of shape (cycles,)
        The duration of each cycle.
    """

    cycles: Array
    joints: Array
    seconds: Array

    def point(self, part: str, side: str = "") -> Array:
        """The position of a part, (cycles, steps, 3)."""
        if part in MIDLINE_PARTS:
            side = ""
        elif not side:
            return np.asarray((self.point(part, "left") + self.point(part, "right")) / 2)
        return np.asarray(self.cycles[:, :, self._joint_index(part, side)], dtype=float)

    def bone(self, start: str, end: str, side: str = "") -> Array:
        """The vector from the part `start` to the part `end`, (cycles, steps, 3)."""
        return np.asarray(self.point(end, side) - self.point(start, side))

    def length(self, start: str, end: str, side: str = "") -> Array:
        """The distance between two parts, (cycles, steps)."""
        return np.asarray(np.linalg.norm(self.bone(start, end, side), axis=-1))

    def gap(self, part: str) -> Array:
        """The vector from the right one of a paired part to the left one, (cycles, steps, 3)."""
        return np.asarray(self.point(part, "left") - self.point(part, "right"))

    def height_of(self, part: str, side: str = "") -> Array:
        """The height of a part above the lowest that either ankle comes in the cycle, (cycles, steps)."""
        lower_ankle = np.minimum(self.point("ankle", "left")[..., UP], self.point("ankle", "right")[..., UP])
        floor = lower_ankle.min(axis=1, keepdims=True)
        return np.asarray(self.point(part, side)[..., UP] - floor)

    def joint_angle(self, before: str, at: str, after: str, side: str = "") -> Array:
        """The angle at the middle one of three parts, (cycles, steps). A straight limb has 180 degrees."""
        return angle(self.bone(at, before, side), self.bone(at, after, side))

    @cached_property
    def _names(self) -> list[str]:
        return [RIG_PREFIX.sub("", key) for key in self.joints.tolist()]

    def _joint_index(self, part: str, side: str) -> int:
        for name in _spellings(part, side):
            if name not in self._names:
                continue
            index = self._names.index(name)
            # A joint called "foot" may already stand for the ankle, and cannot then be the toes as well.
            if part == "foot" and index == self._joint_index("ankle", side):
                continue
            return index
        wanted = f"{side} {part}" if side else part
        raise InputError(f"no joint stands for the {wanted}; the joints are {name_list(self._names)}")


def _spellings(part: str, side: str) -> Iterator[str]:
    """The keys that a joint may have if it stands for a part, in order of preference."""
    if part in MIDLINE_PARTS:
        yield from MIDLINE_PARTS[part]
        return
    for name in PAIRED_PARTS[part]:
        for mark in SIDE_MARKS[side]:
            yield mark + name
            yield name + mark


def angle(first: Array, second: Array) -> Array:
    """Measure the angle between vectors.

    Parameters
    ----------
    first, second : ndarray of shape (..., 3)

    Returns
    -------
    ndarray of shape (...)
        In degrees, from 0 to 180.
    """
    cosine = (unit(first) * unit(second)).sum(axis=-1)
    return np.asarray(np.degrees(np.arccos(cosine.clip(-1, 1))))
