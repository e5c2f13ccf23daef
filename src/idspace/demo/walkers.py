"""Simulated walkers. They show how the product works, and say nothing about its accuracy.

Every walk is drawn from seeded generators. Stored galleries in the tests hold walks that were made here, so
the values below, and the order in which random numbers are drawn, must stay as they are.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.demo import bvh
from idspace.demo.skeleton import JOINTS, LEFT_LIMBS, NAMES, PARENTS, ROOT, TRUNK
from idspace.io.motion.model import Motion, euler_rotation, forward_kinematics

CENTIMETRES_IN_A_METRE = 100
ROTATION_AXES = [1, 0, 2]  # A joint's three angles are about Y, X and Z, in that order.
YAW, FLEXION = 0, 1  # the indices of the angles about Y and about X

# The average walk.
CYCLE_TIME = 1.1  # seconds
STRIDE_LENGTH = 1.4  # leg lengths
HIP_DROP = 2  # centimetres by which the hips are lower, on average, than in standing
BOUNCE = 1.8  # centimetres; the amplitude with which the hips rise and fall at each step

# The standard deviations with which people differ from that average.
BONE_LENGTH_SD = 0.04  # as a share of each bone's length
BODY_SIZE_SD = 0.05  # as a share of the whole body's size
CYCLE_TIME_SD = 0.06  # seconds
POSTURE_SD = 2  # degrees, in the mean of each angle
MANNERISM_SD = 1.2  # degrees, in the amplitude of a first harmonic added to each angle; harmonic n has 1/n
SWING_AMPLITUDE_SD = 0.1  # as a share of each harmonic of flexion
SWING_LAG_SD = 0.1  # radians, in each harmonic of flexion
BOUNCE_SD = 0.3  # centimetres

MANNERISM_HARMONICS = 1, 2, 3
MANNERISM_PHASES = 0, 7  # radians; the range of a uniform draw, which covers a whole turn
GIRTHS = 0.8, 1.25  # times the average; the range of a uniform draw
TAKE_SHARE = 0.25  # how much a habit varies between one person's takes, as a share of its spread among people
SENSOR_NOISE_SD = 0.05  # degrees, in each angle of each frame

# These lead the seeds, so that a person's random numbers are independent of those of their takes.
PERSON_STREAM, TAKE_STREAM = 1, 2


@dataclass(frozen=True)
class Walk:
    """A simulated walk, with Y up. The joints are those of `NAMES`.

    Attributes
    ----------
    offsets : ndarray of shape (joints, 3)
        Each joint's offset from its parent at rest, in centimetres.
    angles : ndarray of shape (frames, joints, 3)
        In degrees about Y, X and Z.
    path : ndarray of shape (frames, 3)
        The position of the hips, in centimetres.
    rate : float
        Frames a second.
    girth : float
        How thick the body is drawn in a video, as a multiple of the average.
    """

    offsets: Array
    angles: Array
    path: Array
    rate: float
    girth: float

    def positions(self) -> Array:
        """The position of each joint in centimetres, (frames, joints, 3)."""
        radians_by_joint = np.radians(self.angles).transpose(1, 2, 0)  # (joints, 3, frames)
        rotations = np.array([euler_rotation(ROTATION_AXES, radians) for radians in radians_by_joint])
        translations = np.repeat(self.offsets[:, :, None], len(self.path), axis=2)
        translations[ROOT] = self.path.T
        positions, _ = forward_kinematics(PARENTS, rotations, translations)
        return positions

    def motion(self) -> Motion:
        """The walk as a recording in memory, in metres."""
        return Motion(self.positions() / CENTIMETRES_IN_A_METRE, tuple(NAMES), self.rate)

    def write_bvh(self, path: Path) -> None:
        """Write the walk as a BVH file, in centimetres. Its folder is made if need be."""
        bvh.write_bvh(path, self.offsets, self.path, self.angles, self.rate)


class _Variation:
    """The random numbers of one walk: those that a person keeps, and those that change with each take."""

    def __init__(self, person: int, take: int) -> None:
        self.of_person = np.random.default_rng([PERSON_STREAM, person])
        self.of_take = np.random.default_rng([TAKE_STREAM, person, take])
        self.of_sensor = np.random.default_rng(take)

    def habit(self, sd: float, shape: tuple[int, ...] = ()) -> Array:
        """A departure from the average walk that is the person's own, but varies a little between takes."""
        lasting = self.of_person.normal(size=shape)
        passing = self.of_take.normal(size=shape)
        return sd * (lasting + TAKE_SHARE * passing)


def simulate(
    person: int, take: int, seconds: float = 4, rate: float = 60, heading: float | None = None
) -> Walk:
    """Simulate a walk in a straight line. The same arguments always give the same walk.

    Parameters
    ----------
    person : int
        Decides the build and the habits of the walker.
    take : int
        Decides the phase at which the walk starts, and small changes in pace and habits.
    seconds : float, default=4
    rate : float, default=60
        Frames a second.
    heading : float, optional
        The direction of the walk in degrees, where 0 is along +Z and 90 along +X. By default it is random.

    Returns
    -------
    Walk

    Examples
    --------
    >>> simulate(person=0, take=0, seconds=2, rate=30).positions().shape
    (60, 18, 3)
    """
    variation = _Variation(person, take)
    offsets = _build(variation)

    times = np.arange(round(seconds * rate)) / rate
    cycle_time = CYCLE_TIME + variation.habit(CYCLE_TIME_SD)
    starting_share = variation.of_take.random()  # of a cycle
    phase = 2 * np.pi * (times / cycle_time + starting_share)

    angles = _posture_and_mannerisms(variation, phase)
    _add_flexion(angles, variation, phase)
    if heading is None:
        heading = variation.of_take.uniform(0, 360)
    angles[:, ROOT, YAW] += heading

    leg_length = _leg_length(offsets)
    distance = STRIDE_LENGTH * leg_length * times / cycle_time
    bounce = BOUNCE + variation.habit(BOUNCE_SD)
    hip_height = leg_length - HIP_DROP - bounce * np.cos(2 * phase)  # There are two steps in a cycle.
    direction = np.radians(heading)
    path = np.column_stack([distance * np.sin(direction), hip_height, distance * np.cos(direction)])

    girth = variation.of_person.uniform(*GIRTHS)
    return Walk(offsets, angles, path, rate, girth)


def _build(variation: _Variation) -> Array:
    """The person's offsets, (joints, 3). The right limbs are as long as the left."""
    bone_scales = 1 + BONE_LENGTH_SD * variation.of_person.normal(size=len(TRUNK) + len(LEFT_LIMBS))
    limb_scales = bone_scales[len(TRUNK) :]
    scales = np.concatenate([bone_scales, limb_scales])
    body_size = variation.of_person.normal(1, BODY_SIZE_SD)
    average_offsets = np.array([joint.offset for joint in JOINTS])
    return np.asarray(average_offsets * scales[:, None] * body_size)


def _leg_length(offsets: Array) -> float:
    """The height of the hips above the toes at rest."""
    leg = [NAMES.index(name) for name in ("LeftUpLeg", "LeftLeg", "LeftFoot", "LeftToeBase")]
    return float(-offsets[leg, 1].sum())


def _posture_and_mannerisms(variation: _Variation, phase: Array) -> Array:
    """Small angles about all three axes, with sensor noise, (frames, joints, 3)."""
    shape = len(JOINTS), 3
    posture = variation.habit(POSTURE_SD, shape)
    angles = posture + variation.of_sensor.normal(0, SENSOR_NOISE_SD, (len(phase), *shape))
    for number in MANNERISM_HARMONICS:
        amplitudes = variation.habit(MANNERISM_SD / number, shape)
        leads = variation.of_person.uniform(*MANNERISM_PHASES, shape)
        angles += amplitudes * np.cos(number * phase[:, None, None] + leads)
    return np.asarray(angles)


def _add_flexion(angles: Array, variation: _Variation, phase: Array) -> None:
    """Add to `angles`, in place, the person's version of the swing of each joint."""
    angles[..., FLEXION] += [joint.mean_angle for joint in JOINTS]
    harmonics = {1: [joint.first for joint in JOINTS], 2: [joint.second for joint in JOINTS]}
    for number, of_each_joint in harmonics.items():
        average_amplitudes, average_lags = np.array(of_each_joint, float).T
        amplitudes = average_amplitudes * (1 + variation.habit(SWING_AMPLITUDE_SD, (len(JOINTS),)))
        leads = variation.habit(SWING_LAG_SD, (len(JOINTS),))
        angles[..., FLEXION] += amplitudes * np.cos(number * phase[:, None] - average_lags + leads)
