"""What a gallery keeps of vectors, and their features."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from idspace.arrays import Array, unit
from idspace.kinds.features import Features
from idspace.kinds.observation import Samples

# Chosen on the enrolled recordings of `lfw-vectors`, and on scikit-learn's digits.
RIDGE, WHITEN_BETWEEN = 0.1, 0.2


@dataclass(frozen=True, eq=False)
class Vectors(Samples):
    """Vectors, as they were given."""

    vectors: Array  # (vectors, length) float32


@dataclass(frozen=True, eq=False)
class Directions(Features[Vectors]):
    """Each vector at length 1."""

    has_known_scores = False
    is_row_wise = True

    def blocks(self, samples: Vectors) -> list[Array]:
        return [unit(samples.vectors.astype(float))]


@dataclass(frozen=True, eq=False)
class DirectionsTwice(Directions):
    """The same block twice: once to be matched as it is, and once for a subspace.

    A good network's embeddings are best left alone, while raw measurements gain from a discriminant. The
    gallery's own recordings show which is the case.
    """

    learns_weights = True
    subspace_parameters: ClassVar[Mapping[str, Any]] = {"ridge": RIDGE, "whiten_between": WHITEN_BETWEEN}

    def blocks(self, samples: Vectors) -> list[Array]:
        return 2 * super().blocks(samples)

    def is_ready(self, block: int) -> bool:
        return block == 0

    def weight(self, block: int) -> float:
        return float(self.is_ready(block))
