"""What a gallery keeps of a motion recording."""

from dataclasses import dataclass

from idspace.arrays import Array
from idspace.kinds.observation import Layout, Samples


@dataclass(frozen=True, eq=False)
class GaitCycles(Samples):
    """The gait cycles of one walk, in the walker's axes: X left, Y up, Z forward."""

    SHARED = ("joints", "parents")

    cycles: Array  # (cycles, steps, joints, 3), in metres about the centre of each cycle
    seconds: Array  # (cycles,), the length of each
    joints: Array  # their keys, sorted
    parents: Array  # the index of each joint's parent, or -1

    @property
    def layout(self) -> Layout:
        return tuple(self.joints.tolist())
