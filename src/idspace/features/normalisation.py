"""Making Gabor magnitudes independent of local contrast."""

import numpy as np

from idspace.arrays import Array, powers

# Of an image's mean energy. It keeps flat regions from being raised to full contrast, and was chosen by
# comparing variants on the sets of docs/results.md.
ENERGY_FLOOR = 0.3


def locally_normalised(magnitudes: Array, power: float) -> Array:
    """`gabor_magnitudes` over the energy of all orientations at their place and scale, to a `power`."""
    energy = np.sqrt(np.einsum("nsoij,nsoij->nsij", magnitudes, magnitudes))[:, :, None]
    floor = ENERGY_FLOOR * energy.mean(axis=(1, 2, 3, 4), keepdims=True) + 1e-12
    return powers(magnitudes / (energy + floor), power)
