"""What every fitted subspace comes down to. It needs NumPy alone, and is stored as plain arrays."""

import json
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from idspace.arrays import Array, Arrays
from idspace.subspace.kernels import Kernel, Scaling, kernel_sum

BATCH_VALUES = 2**23


@dataclass(frozen=True)
class Projection:
    """x to k(scaling(x), basis) @ weights + offset; with no kernels, scaling(x) @ weights + offset.

    Until it has weights, it stops before them.
    """

    scaling: Scaling
    weights: Array = field(default_factory=lambda: np.empty(0))
    offset: Array = field(default_factory=lambda: np.empty(0))
    kernels: tuple[Kernel, ...] = ()
    basis: Array = field(default_factory=lambda: np.empty((0, 0)))

    def __call__(self, samples: Array) -> Array:
        step = max(1, BATCH_VALUES // max(len(self.weights), samples.shape[1]))
        return np.vstack(
            [self._project(samples[start : start + step]) for start in range(0, len(samples), step)]
        )

    def _project(self, samples: Array) -> Array:
        scaled = self.scaling(samples)
        inputs = kernel_sum(self.kernels, scaled, self.basis) if self.kernels else scaled
        return np.asarray(inputs @ self.weights + self.offset) if self.weights.size else inputs

    def rescaled(self, factors: Array) -> "Projection":
        """With each component multiplied by its factor. Components beyond the last factor are dropped."""
        count = len(factors)
        factors = factors.astype(self.weights.dtype)
        return replace(self, weights=self.weights[:, :count] * factors, offset=self.offset[:count] * factors)

    def mixed(self, matrix: Array) -> "Projection":
        """With the components multiplied by `matrix`, of shape (components, new components)."""
        matrix = matrix.astype(self.weights.dtype)
        return replace(self, weights=(matrix.T @ self.weights.T).T, offset=self.offset @ matrix)

    def to_arrays(self) -> Arrays:
        scaling = {name: np.asarray(value) for name, value in vars(self.scaling).items() if value is not None}
        kernels = np.array(json.dumps([asdict(kernel) for kernel in self.kernels]))
        return {
            **scaling,
            "weights": self.weights,
            "offset": self.offset,
            "kernels": kernels,
            "basis": self.basis,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Projection":
        scaling = Scaling(arrays["centre"], arrays.get("spread"), bool(arrays["per_sample"]))
        kernels = tuple(Kernel(**fields) for fields in json.loads(str(arrays["kernels"])))
        return cls(scaling, arrays["weights"], arrays["offset"], kernels, arrays["basis"])
