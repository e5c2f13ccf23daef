"""What a gallery keeps of a face."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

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

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The faces of all `parts` together."""
        arrays = [part.to_arrays() for part in parts]
        return cls(**{name: np.concatenate([each[name] for each in arrays]) for name in arrays[0]})

    def digest(self) -> str:
        """A hash of the grey faces alone. An embedding's last digits depend on the processor."""
        return digest_of([self.face])
