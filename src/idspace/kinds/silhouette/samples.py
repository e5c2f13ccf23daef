"""What a gallery keeps of a video or of masks."""

from dataclasses import dataclass

from idspace.arrays import Array
from idspace.kinds.observation import Samples


@dataclass(frozen=True, eq=False)
class SilhouetteSteps(Samples):
    """The averaged silhouettes of a walk's steps."""

    # (steps, images, height, width) uint8. The images are the step's mean and, except of a ready-made
    # average, means that favour the legs together and the legs apart.
    steps: Array
    cycle: Array  # (steps,), the gait cycle that each step is of
