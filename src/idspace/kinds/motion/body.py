"""Body parts by name, in the skeletons and marker sets that are common."""

import re
from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, unit
from idspace.errors import InputError
from idspace.kinds.motion.joints import name_list

# Each part's names, most exact first. ASF names a joint for the bone that ends there, and BVH for the one
# that starts there. In a BVH with an arm, "shoulder" is the collar bone.
SIDED = {
    "hip": "upleg upperleg hip hipjoint thigh gtr",
    "knee": "knee femur lowleg lowerleg leg shin calf",
    "ankle": "ankle tibia ank foot",
    "foot": "toebase toe bigtoe toetip mt1 footend foot",
    "shoulder": "arm uparm upperarm clavicle shoulder sho acromium",
    "elbow": "elbow humerus forearm lowarm lowerarm elb",
    "wrist": "radius wrist hand",
}
MIDDLE = {"head": "head tophead", "neck": "neck lowerneck shouldercenter spineshoulder c7"}


@dataclass(frozen=True)
class Body:
    """A recording's cycles by body part. A point is (cycles, steps, 3), with X left, Y up and Z forward."""

    cycles: Array  # (cycles, steps, joints, 3)
    joints: Array
    seconds: Array  # (cycles,)

    def __call__(self, part: str, side: str = "") -> Array:
        """The point of `part`, on the "left" or "right"; without a side, the middle of both."""
        if part in SIDED and not side:
            return np.asarray((self(part, "left") + self(part, "right")) / 2)
        return np.asarray(self.cycles[:, :, self._index(part, side if part in SIDED else "")], dtype=float)

    def _index(self, part: str, side: str) -> int:
        joints = [re.sub(r"^(bip0*1|mixamorig)", "", name) for name in self.joints.tolist()]
        sides = ("left", "l") if side == "left" else ("right", "r") if side else ("",)
        for word in (SIDED | MIDDLE)[part].split():
            for name in (spelling for mark in sides for spelling in (mark + word, word + mark)):
                if name in joints and not (
                    part == "foot" and joints.index(name) == self._index("ankle", side)
                ):
                    return joints.index(name)
        raise InputError(
            f"no joint stands for the {f'{side} {part}'.strip()}; the joints are {name_list(joints)}"
        )

    def bone(self, start: str, end: str, side: str = "") -> Array:
        return np.asarray(self(end, side) - self(start, side))

    def length(self, start: str, end: str, side: str = "") -> Array:
        """(cycles, steps)."""
        return np.asarray(np.linalg.norm(self.bone(start, end, side), axis=-1))

    def gap(self, part: str) -> Array:
        """From the right to the left one."""
        return np.asarray(self(part, "left") - self(part, "right"))

    def height_of(self, part: str, side: str = "") -> Array:
        """Above the lowest that an ankle comes in the cycle."""
        floor = np.minimum(*(self("ankle", each)[..., 1] for each in ("left", "right"))).min(
            axis=1, keepdims=True
        )
        return np.asarray(self(part, side)[..., 1] - floor)

    def bend(self, before: str, at: str, after: str, side: str = "") -> Array:
        return angle(self.bone(at, before, side), self.bone(at, after, side))


def angle(first: Array, second: Array) -> Array:
    """In degrees."""
    return np.asarray(np.degrees(np.arccos((unit(first) * unit(second)).sum(axis=-1).clip(-1, 1))))
