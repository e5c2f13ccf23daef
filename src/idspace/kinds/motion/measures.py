"""The lengths, angles and areas that the geometric baselines are made of.

Lengths are in metres and angles in degrees. A signal is an array of shape (cycles, steps).
"""

import numpy as np

from idspace.arrays import Array
from idspace.kinds.motion.axes import FORWARD, UP
from idspace.kinds.motion.body import SIDES, Body, angle

# Each bone is given by the parts at its two ends.
LEG_BONES = ("hip", "knee"), ("knee", "ankle")
ARM_BONES = ("shoulder", "elbow"), ("elbow", "wrist")
LIMBS = LEG_BONES + ARM_BONES
VERTICAL = np.array([0, 1, 0])


def tilt(across: Array, along: Array) -> Array:
    """The signed angle of a vector to an axis, from its parts `across` and `along` that axis."""
    return np.asarray(np.degrees(np.arctan2(across, along)))


def leg_angles(body: Body) -> list[Array]:
    """Six signals: for each leg, the thigh to the vertical, knee flexion, and the foot to the horizontal."""
    angles = []
    for side in SIDES:
        thigh = body.bone("hip", "knee", side)
        foot = body.bone("ankle", "foot", side)
        thigh_swing = tilt(thigh[..., FORWARD], -thigh[..., UP])
        knee_flexion = 180 - body.joint_angle("hip", "knee", "ankle", side)
        foot_pitch = 90 - angle(foot, VERTICAL)
        angles += [thigh_swing, knee_flexion, foot_pitch]
    return angles


def paired_lengths(body: Body, bones: tuple[tuple[str, str], ...]) -> list[Array]:
    """Two signals for each of `bones`: its length on the left, and on the right."""
    return [body.length(start, end, side) for start, end in bones for side in SIDES]


def bone_lengths(body: Body) -> list[Array]:
    """Fourteen signals: the lengths of the limb bones, feet and collarbones, and of the trunk and neck."""
    paired = paired_lengths(body, (*LIMBS, ("ankle", "foot"), ("neck", "shoulder")))
    return [*paired, body.length("hip", "neck"), body.length("neck", "head")]


def leg_length(body: Body) -> Array:
    """One signal: the thigh plus the shank, averaged over the two legs."""
    return np.asarray(sum(paired_lengths(body, LEG_BONES)) / 2)


def stature(body: Body) -> Array:
    """One signal: the length of the chain of bones from the ankles to the head."""
    return np.asarray(leg_length(body) + body.length("hip", "neck") + body.length("neck", "head"))


def step_length(body: Body) -> Array:
    """For each cycle, the largest fore-aft distance between the ankles."""
    return np.asarray(np.abs(body.gap("ankle")[..., FORWARD]).max(axis=1))


def stride_length(body: Body) -> Array:
    """For each cycle, a left step plus a right step. This is defined on a treadmill too."""
    return np.asarray(np.ptp(body.gap("ankle")[..., FORWARD], axis=1))


def speed(body: Body) -> Array:
    """For each cycle, the stride length over the duration, in metres a second."""
    return np.asarray(stride_length(body) / body.seconds)


def polygon_area(corners: list[Array]) -> Array:
    """One signal: the area within `corners`, each (cycles, steps, 3), by the shoelace formula in 3D."""
    points = np.array(corners)
    previous_points = np.roll(points, 1, axis=0)
    twice_vector_area = np.cross(points, previous_points).sum(axis=0)
    return np.asarray(np.linalg.norm(twice_vector_area, axis=-1) / 2)
