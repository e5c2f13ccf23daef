"""Gait cycles to vectors: what all features of joints share, and the MMC paper's raw coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self, cast

import numpy as np

from idspace.arrays import Array, flat, spread_out, unit
from idspace.kinds.features import Features, not_learned
from idspace.kinds.motion.marker_sets import joint_products, on_joints
from idspace.kinds.motion.samples import GaitCycles
from idspace.kinds.observation import AnyObservation, Layout

MOST_WALKS = 100  # that features learn from; what they learn are means and medians, which settle well before


@dataclass(frozen=True, eq=False)
class JointFeatures(Features[GaitCycles]):
    """Features of a fixed set of joints, which `fit` settles."""

    joints_: Array = field(default_factory=not_learned)
    products_: Array = field(default_factory=not_learned)  # for filling in the joints that a walk lacks

    def fit(self, observations: Sequence[AnyObservation], layout: Layout) -> Self:
        # A large gallery trains on some of its walks, of which none may have the whole layout.
        layouts = dict.fromkeys(each.layout for each in observations)
        shared = {own: np.intersect1d(own, layout or own) for own in layouts}
        joints = max(shared.values(), key=len)
        complete = [each for each in observations if np.array_equal(shared[each.layout], joints)]
        walks = [cast(GaitCycles, complete[index].samples) for index in spread_out(len(complete), MOST_WALKS)]
        return replace(self, joints_=joints, products_=joint_products(walks, joints))._learn(walks)

    def _learn(self, walks: Sequence[GaitCycles]) -> Self:
        """Learn anything further from `walks`, which have all the joints."""
        return self

    def _cycles(self, samples: GaitCycles) -> Array:
        return on_joints(samples, self.joints_, self.products_)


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
