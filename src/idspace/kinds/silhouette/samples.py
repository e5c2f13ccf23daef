"""What a gallery keeps of a video or of masks."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from idspace.arrays import Array
from idspace.kinds.observation import Samples, digest_of

FRAME_RATE = 25  # frames a second, of those that are kept


def no_frames() -> Array:
    """The frames of a ready-made average, and of a recording in a gallery of format 1."""
    return np.empty((0, 0, 0), np.uint8)


@dataclass(frozen=True, eq=False)
class SilhouetteSteps(Samples):
    """The averaged silhouettes of a walk's steps, and a bounded number of its single frames."""

    SHARED = ("frames",)
    COMPRESSIBLE = True

    # (steps, images, height, width) uint8. The images are the step's mean and, except of a ready-made
    # average, means that favour the legs together and the legs apart.
    steps: Array
    cycle: Array  # (steps,), the gait cycle that each step is of
    # (frames, height / 8, width) uint8: masks at FRAME_RATE, with eight rows packed into each byte.
    frames: Array = field(default_factory=no_frames)

    def split(self) -> list[Self]:
        """Each step on its own, without the frames, which are those of the whole walk."""
        return [replace(step, frames=no_frames()) for step in super().split()]

    def digest(self) -> str:
        """A hash of the averages alone, so that a recording is known again in a gallery of format 1."""
        return digest_of([self.steps, self.cycle])
