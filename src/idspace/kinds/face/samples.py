"""What a gallery keeps of a photo."""

from dataclasses import dataclass

from idspace.arrays import Array
from idspace.kinds.observation import Samples

WIDTH, HEIGHT = 92, 112  # pixels, as in the MKFD paper


@dataclass(frozen=True, eq=False)
class Faces(Samples):
    """Aligned faces."""

    face: Array  # (faces, HEIGHT, WIDTH) uint8, in grey
