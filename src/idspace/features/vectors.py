"""What the features of every kind have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, Arrays


@dataclass(frozen=True)
class Features:
    """One way to turn a recording's samples into vectors."""

    blocks: Callable[..., list[Array]]  # samples to a (samples, size) array for each block
    weights: tuple[float, ...] = (1.0,)  # of the blocks in the default recogniser's score
    variants: Callable[[Arrays], Arrays] | None = None  # altered copies that show what may vary
    # From all recordings, and the joints to keep to, the arguments of `blocks` that a gallery settles.
    # It may also give `weights`.
    learn: Callable[[Sequence[Arrays], tuple[str, ...] | None], Arrays] | None = None
    # The rest is for the default recogniser.
    ridge: float = 0.02  # in people's worth of variance that is the same in every direction
    between: float = 0.2  # how far the differences between people are whitened too
    # For a gallery of one person: how far from them, in each block, the nearest 1% of strangers lie.
    stranger_distances: tuple[float, ...] = (1.0,)


def locally_normalised(magnitudes: Array, power: float) -> Array:
    """Gabor magnitudes relative to the energy at their place and scale, compressed by `power`."""
    energy = np.sqrt(np.einsum("nsoij,nsoij->nsij", magnitudes, magnitudes))[:, :, None]
    floor = 0.3 * energy.mean(axis=(1, 2, 3, 4), keepdims=True) + 1e-12
    return np.asarray((magnitudes / (energy + floor)) ** np.float32(power))
