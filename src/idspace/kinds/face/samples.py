"""What a gallery keeps of a face."""

from dataclasses import dataclass, field

import numpy as np

from idspace.arrays import Array
from idspace.kinds.observation import Samples, digest_of

WIDTH, HEIGHT = 92, 112  # pixels, as in the MKFD paper


def _none() -> Array:
    return np.empty(0, np.uint8)


@dataclass(frozen=True, eq=False)
class Faces(Samples):
    """Aligned faces: one of a photo, and several of a track in a video."""

    face: Array  # (faces, HEIGHT, WIDTH) uint8, in grey
    # Without the networks, these two are empty.
    colour: Array = field(default_factory=_none)  # (faces, 112, 112, 3) uint8 in RGB, as SFace takes them
    embedding: Array = field(default_factory=_none)  # (faces, 128) float32

    def digest(self) -> str:
        """A hash of the grey faces alone. An embedding's last digits depend on the processor."""
        return digest_of([self.face])
