"""The skeleton of the simulated walkers, and how its joints swing in an average walk.

The numbers only need to look like an adult's walk. Do not take them for normative gait data.
"""

from typing import NamedTuple

import numpy as np


class Harmonic(NamedTuple):
    """One term of a joint's swing: `amplitude * cos(number * phase - lag)`, in degrees and radians."""

    amplitude: float
    lag: float


class Joint(NamedTuple):
    """A joint of the skeleton, and its swing about the X axis, which is flexion and extension.

    Attributes
    ----------
    name : str
        As in common BVH files, where a joint is named after the bone that starts there.
    parent : str
        The parent's name, or "" for the root.
    offset : tuple of int
        From the parent at rest, in centimetres, with X left, Y up and Z forward.
    mean_angle : float
        In degrees.
    first, second : Harmonic
        The swing that repeats once in a gait cycle, and the swing that repeats twice.
    """

    name: str
    parent: str
    offset: tuple[int, int, int]
    mean_angle: float
    first: Harmonic
    second: Harmonic


STILL = Harmonic(0, 0)
TRUNK = [
    Joint("Hips", "", (0, 0, 0), 3, STILL, Harmonic(1, 0)),
    Joint("Spine", "Hips", (0, 22, 0), 1, STILL, Harmonic(1, 1)),
    Joint("Neck", "Spine", (0, 30, 0), 4, STILL, Harmonic(1, 2)),
    Joint("Head", "Neck", (0, 16, 1), 0, STILL, Harmonic(1, 0)),
]
LEFT_LIMBS = [
    Joint("LeftUpLeg", "Hips", (9, -4, 0), -12, Harmonic(-23, 0), Harmonic(3, 0)),
    Joint("LeftLeg", "LeftUpLeg", (0, -43, 0), 23, Harmonic(20, 4.9), Harmonic(15, 2.6)),
    Joint("LeftFoot", "LeftLeg", (0, -42, 0), -4, Harmonic(5, 4), Harmonic(7, 1.9)),
    Joint("LeftToeBase", "LeftFoot", (0, -6, 15), 0, STILL, STILL),
    Joint("LeftArm", "Spine", (18, 24, 0), 2, Harmonic(17, 0), Harmonic(2, 0)),
    Joint("LeftForeArm", "LeftArm", (1, -29, 0), -24, Harmonic(11, 0.3), Harmonic(3, 0)),
    Joint("LeftHand", "LeftForeArm", (0, -26, 0), 0, Harmonic(4, 0), Harmonic(1, 0)),
]


def _on_the_right(left: Joint) -> Joint:
    """The mirror image of a left joint, half a cycle behind it."""
    x, y, z = left.offset
    return left._replace(
        name=left.name.replace("Left", "Right"),
        parent=left.parent.replace("Left", "Right"),
        offset=(-x, y, z),
        # A delay of half a cycle negates the first harmonic, and leaves the second as it is.
        first=Harmonic(-left.first.amplitude, left.first.lag),
    )


JOINTS = TRUNK + LEFT_LIMBS + [_on_the_right(joint) for joint in LEFT_LIMBS]
NAMES = [joint.name for joint in JOINTS]
PARENTS = np.array([NAMES.index(joint.parent) if joint.parent else -1 for joint in JOINTS])
ROOT = 0  # the index of the hips
