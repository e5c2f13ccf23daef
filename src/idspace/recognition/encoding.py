"""Samples to vectors, under one method's features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from idspace.arrays import Array, Arrays
from idspace.errors import InputError
from idspace.features.motion.joints import common_joints
from idspace.recognition.kinds import Reading
from idspace.recognition.methods import GEOMETRIC, Method
from idspace.work import parallel_map


@dataclass(frozen=True)
class Encoder:
    method: Method
    context: Arrays  # what the features learned from the gallery, such as the joints in common

    @classmethod
    def fit(
        cls, method: Method, recordings: Sequence[Arrays], joints: tuple[str, ...] | None = None
    ) -> "Encoder":
        """Settle the features on `recordings`, or on `joints` of them."""
        learn = method.features.learn
        return cls(method, learn(recordings, joints) if learn else {})

    @property
    def weights(self) -> Array:
        """Of the blocks, in a score."""
        return np.asarray(self.context.get("weights", self.method.features.weights))

    def blocks(self, samples: Arrays) -> list[Array]:
        learned = {name: value for name, value in self.context.items() if name != "weights"}
        blocks = self.method.features.blocks(samples, **learned, **self.method.feature_parameters)
        return [block.astype(np.float32, copy=False) for block in blocks]

    def encode(self, recordings: Sequence[Arrays]) -> list["Encoded"]:
        vectors = parallel_map(self.blocks, recordings, "Features")
        return [Encoded(self, samples, blocks) for samples, blocks in zip(recordings, vectors, strict=True)]

    def narrowed(self, samples: Arrays) -> tuple[str, ...] | None:
        """The joints in common, if `samples` lacks some that the features use."""
        known = self.context.get("joints")
        if known is None or np.isin(known, samples["joints"]).all():
            return None
        return common_joints(known.tolist(), samples["joints"].tolist())


@dataclass(frozen=True)
class Encoded:
    """One recording as vectors: for each block of the features, an array (samples, size)."""

    encoder: Encoder
    samples: Arrays
    blocks: list[Array]
    _variants: list[Array] = field(default_factory=list)  # shared by copies, so that it is made once

    @property
    def variants(self) -> list[Array]:
        """The blocks of altered copies. Only training needs them, and only of some recordings."""
        if not self._variants:
            alter = self.encoder.method.features.variants
            self._variants[:] = (
                self.encoder.blocks(alter(self.samples)) if alter else [b[:0] for b in self.blocks]
            )
        return self._variants

    def joined(self) -> Array:
        """The blocks side by side, each at its weight."""
        weights = self.encoder.weights.tolist()
        return np.hstack([block * weight**0.5 for block, weight in zip(self.blocks, weights, strict=True)])

    def rows(self, index: Array | slice) -> "Encoded":
        return replace(self, blocks=[block[index] for block in self.blocks])

    def sample(self, index: int) -> "Encoded":
        """One sample as a recording. It has no variants, which would bring in the others."""
        return Encoded(
            self.encoder, {}, [b[index : index + 1] for b in self.blocks], [b[:0] for b in self.blocks]
        )

    def __len__(self) -> int:
        return len(self.blocks[0])


def screened(
    readings: Sequence[Reading], method: Method, context: Arrays, together: bool = True
) -> list[Reading]:
    """Refuse the recordings whose joints `method` cannot match with those of `context`.

    With no context, the commonest marker set is the standard. `together` makes each one that passes
    narrow the joints for the next, as enrolling it does.
    """
    sets = Counter(tuple(r.samples["joints"].tolist()) for r in readings if "joints" in r.samples)
    if not sets:
        return list(readings)
    known = tuple(context["joints"].tolist()) if "joints" in context else sets.most_common(1)[0][0]
    results = []
    for reading in readings:
        try:
            if reading.samples:
                common = common_joints(known, reading.samples["joints"].tolist())
                if method.name in GEOMETRIC:  # which names a body part that is missing
                    Encoder.fit(method, [reading.samples], common).blocks(reading.samples)
                known = common if together else known
            results.append(reading)
        except InputError as error:
            results.append(reading.refused(error.cause))
    return results
