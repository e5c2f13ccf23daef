"""Gait cycles to vectors: the default's movement and pose, and the MMC paper's raw coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from idspace.arrays import Array, flat, unit
from idspace.kinds.features import Features, not_learned
from idspace.kinds.motion.marker_sets import joint_products, on_joints
from idspace.kinds.motion.samples import GaitCycles
from idspace.kinds.observation import Layout

# All were chosen by comparing variants on `santos` and `cmu`.
HARMONICS = 12  # about 11 Hz, which a recording at 30 frames a second still holds
CURVE_STEPS = 32  # enough for that many harmonics
CURVE_POWER = 0.6  # compresses peaks, so that the heel strike does not outweigh the rest of the cycle
HARMONIC_POWER = 1.5  # lifts the higher harmonics, which are weak but personal
POSE_SCALE = 0.2  # metres a joint; it brings the pose to about the length of the other blocks
ATYPICAL = 1.5  # times the median distance from the median cycle
MOVEMENT_WEIGHT, STRENGTH_WEIGHT, POSE_WEIGHT = 1, 0.4, 0.4
# Markers are misplaced by as much on any body, so the pose says little where they span little of it.
WHOLE_LEGS = 0.7  # metres
PART_POSE_WEIGHT = 0.05
RIDGE, WHITEN_BETWEEN = 0.05, 1
STRANGER_DISTANCES = 0.43, 0.15, 0.11  # measured by benchmarks/thresholds.py


@dataclass(frozen=True, eq=False)
class JointFeatures(Features[GaitCycles]):
    """Features of a fixed set of joints, which `fit` settles."""

    joints_: Array = field(default_factory=not_learned)
    products_: Array = field(default_factory=not_learned)  # for filling in the joints that a walk lacks

    def fit(self, samples: Sequence[GaitCycles], layout: Layout) -> Self:
        # A large gallery trains on some of its walks, of which none may have the whole layout.
        shared = [np.intersect1d(walk.joints, layout or walk.joints) for walk in samples]
        joints = max(shared, key=len)
        complete = [walk for walk, own in zip(samples, shared, strict=True) if np.array_equal(own, joints)]
        return replace(self, joints_=joints, products_=joint_products(complete, joints))._learn(complete)

    def _learn(self, walks: Sequence[GaitCycles]) -> Self:
        """Learn anything further from `walks`, which have all the joints."""
        return self

    def _cycles(self, samples: GaitCycles) -> Array:
        return on_joints(samples, self.joints_, self.products_)


@dataclass(frozen=True, eq=False)
class MovementAndPose(JointFeatures):
    """Three blocks: velocity and acceleration, the strength of each harmonic, and the mean pose.

    Movement lasts from day to day. The pose holds the body's build, but also where markers were put.
    """

    subspace_parameters: ClassVar[Mapping[str, Any]] = {"ridge": RIDGE, "whiten_between": WHITEN_BETWEEN}

    span_: float = 0.0  # metres from the lowest joint to the highest

    def _learn(self, walks: Sequence[GaitCycles]) -> Self:
        heights = [
            walk.cycles[..., np.isin(walk.joints, self.joints_), 1].mean(axis=(0, 1)) for walk in walks
        ]
        return replace(self, span_=float(np.median(np.ptp(heights, axis=1))))

    def blocks(self, samples: GaitCycles) -> list[Array]:
        cycles = _typical(self._cycles(samples))
        spectrum = np.fft.rfft(cycles, axis=1)[:, : HARMONICS + 1]
        harmonic = np.arange(HARMONICS + 1)[:, None, None]

        movement = []
        for order in (1, 2):  # velocity, then acceleration
            curves = np.fft.irfft(spectrum * (1j * harmonic) ** order, CURVE_STEPS, axis=1)
            movement.append(_each_axis_alike(np.sign(curves) * np.abs(curves) ** CURVE_POWER))
        strengths = np.sqrt(np.abs(spectrum) * harmonic**HARMONIC_POWER)[:, 1:]
        pose = flat(cycles.mean(axis=1)) / (POSE_SCALE * np.sqrt(len(self.joints_)))
        return [unit(np.hstack(movement)), unit(_each_axis_alike(strengths)), pose]

    def weight(self, block: int) -> float:
        pose_weight = POSE_WEIGHT if self.span_ > WHOLE_LEGS else PART_POSE_WEIGHT
        return (MOVEMENT_WEIGHT, STRENGTH_WEIGHT, pose_weight)[block]

    def stranger_distance(self, block: int) -> float:
        return STRANGER_DISTANCES[block]


def _each_axis_alike(values: Array) -> Array:
    """One row a cycle, with each axis scaled to length 1, so that small sideways movements count."""
    return flat(unit(values, axis=(1, 2)))


def _typical(cycles: Array) -> Array:
    """Without the cycles that are far from the others, as in starting, stopping or turning."""
    distances = np.linalg.norm(flat(cycles - np.median(cycles, axis=0)), axis=1)
    return np.asarray(cycles[distances <= ATYPICAL * np.median(distances)])


@dataclass(frozen=True, eq=False)
class SkeletonFeatures(JointFeatures):
    """Features of cycles about the root, or about the centre of markers, as the MMC paper takes them.

    `mean_skeleton` hides body size: it gives each bone the mean length, and keeps its direction.
    """

    mean_skeleton: bool = False
    parents_: Array = field(default_factory=not_learned)
    bone_lengths_: Array = field(default_factory=not_learned)

    def _learn(self, walks: Sequence[GaitCycles]) -> Self:
        names, parents = walks[0].joints, walks[0].parents
        parent_of = {name: names[parent] for name, parent in zip(names, parents, strict=True) if parent >= 0}
        index_of = {name: index for index, name in enumerate(self.joints_)}
        tree = np.array([index_of.get(parent_of.get(name), -1) for name in self.joints_])
        lengths = []
        for cycles in map(self._cycles, walks):
            lengths.append(np.linalg.norm(cycles - cycles[:, :, tree], axis=-1).mean(axis=(0, 1)))
        return replace(self, parents_=tree, bone_lengths_=np.mean(lengths, axis=0))

    def _posed(self, samples: GaitCycles) -> Array:
        cycles = self._cycles(samples)
        has_parent = self.parents_ >= 0
        if np.count_nonzero(~has_parent) != 1:  # markers, or a skeleton with a gap in it
            return np.asarray(cycles - cycles.mean(axis=2, keepdims=True))
        bones = cycles - cycles[:, :, self.parents_]
        if self.mean_skeleton:
            bones = unit(bones) * self.bone_lengths_[:, None]
        # A joint is the sum of the bones up to the root. With P for "has as parent", (I - P)^-1 is "has
        # as ancestor, or is".
        identity = np.eye(len(self.joints_))
        is_parent = identity[self.parents_] * has_parent[:, None]
        return np.asarray((np.linalg.inv(identity - is_parent) * has_parent) @ bones)


@dataclass(frozen=True, eq=False)
class RawCoordinates(SkeletonFeatures):
    """Every joint's position at every step of a cycle: equation 1 of the MMC paper."""

    mean_skeleton: bool = True

    def blocks(self, samples: GaitCycles) -> list[Array]:
        return [flat(self._posed(samples))]
