"""What a gallery keeps of a motion recording."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from idspace.arrays import Array
from idspace.kinds.observation import Layout, Samples, digest_of


def no_build() -> Array:
    """The build of a recording in a gallery of format 1, and of one cycle. The cycles stand in for it."""
    return np.empty((0, 0), np.float32)


@dataclass(frozen=True, eq=False)
class GaitCycles(Samples):
    """The gait cycles of one walk, in the walker's axes: X left, Y up, Z forward."""

    SHARED = ("joints", "parents", "build")

    cycles: Array  # (cycles, steps, joints, 3), in metres about the centre of each cycle
    seconds: Array  # (cycles,), the length of each
    joints: Array  # their keys, sorted
    parents: Array  # the index of each joint's parent, or -1
    build: Array = field(default_factory=no_build)  # (quantiles, pairs of joints), from all the frames

    @property
    def layout(self) -> Layout:
        return tuple(self.joints.tolist())

    def split(self) -> list[Self]:
        """Each cycle on its own, without the build, which is that of the whole walk."""
        return [replace(cycle, build=no_build()) for cycle in super().split()]

    def digest(self) -> str:
        """A hash of all but the build, so that a recording is known again in a gallery of format 1."""
        return digest_of([self.cycles, self.seconds, self.joints, self.parents])
