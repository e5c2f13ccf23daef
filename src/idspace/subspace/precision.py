"""Deciding when the large matrix products of a fit may be taken in float32, at twice the speed."""

import numpy as np

from idspace.arrays import Array, spread_out

# With fewer features, the large products are too small a part of a fit to be worth any rounding.
MIN_FEATURES = 64
# Rounding the products changes the solution by about eps / (ridge * sqrt(n_samples)), where eps is 1.2e-7
# in float32. This bound on the denominator keeps the change near 0.1% at worst.
MIN_DAMPING = 1e-4
# Sums of squares of values in this range neither overflow nor underflow in float32.
MIN_MAGNITUDE = 1e-10
MAX_MAGNITUDE = 1e10
ROWS_INSPECTED = 16


def working_dtype(samples: Array, ridge: float) -> type[np.floating]:
    """float32 if the samples are float32 and the ridge hides its rounding errors, otherwise float64.

    `ridge` is a share of the total variance.
    """
    n_samples, n_features = samples.shape
    if samples.dtype != np.float32 or n_features < MIN_FEATURES:
        return np.float64
    if ridge * np.sqrt(n_samples) < MIN_DAMPING:
        return np.float64
    magnitude = np.abs(samples[spread_out(n_samples, ROWS_INSPECTED)]).max()
    return np.float32 if MIN_MAGNITUDE < magnitude < MAX_MAGNITUDE else np.float64
