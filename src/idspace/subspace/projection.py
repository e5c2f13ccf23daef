"""What every fitted subspace comes down to. It needs NumPy alone, and is stored as plain arrays."""

import json
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from idspace.arrays import Array, Arrays, batches
from idspace.subspace.kernels import Kernel, Scaling, kernel_sum

BATCH_VALUES = 2**21  # bounds the memory of a batch's scaled samples and kernel values


@dataclass(frozen=True)
class Projection:
    """The map from samples to templates.

    With kernels, x maps to k(scaling(x), basis) @ weights + offset, where k is their sum. Without, it maps
    to scaling(x) @ weights + offset. While `weights` is empty, the map ends before that product.
    """

    scaling: Scaling
    weights: Array = field(default_factory=lambda: np.empty(0))
    offset: Array = field(default_factory=lambda: np.empty(0))
    kernels: tuple[Kernel, ...] = ()
    basis: Array = field(default_factory=lambda: np.empty((0, 0)))

    def __call__(self, samples: Array) -> Array:
        """The templates of `samples`, one in each row."""
        batch_rows = max(1, BATCH_VALUES // max(len(self.weights), samples.shape[1]))
        return np.vstack([self._project(batch) for batch in batches(samples, batch_rows)])

    def _project(self, samples: Array) -> Array:
        scaled = self.scaling(samples)
        inputs = kernel_sum(self.kernels, scaled, self.basis) if self.kernels else scaled
        return np.asarray(inputs @ self.weights + self.offset) if self.weights.size else inputs

    def rescaled(self, factors: Array) -> Projection:
        """With each component multiplied by its factor. Components beyond the last factor are dropped."""
        count = len(factors)
        factors = factors.astype(self.weights.dtype)
        return replace(self, weights=self.weights[:, :count] * factors, offset=self.offset[:count] * factors)

    def mixed(self, matrix: Array) -> Projection:
        """With the components multiplied by `matrix`, of shape (components, new components)."""
        matrix = matrix.astype(self.weights.dtype)
        return replace(self, weights=(matrix.T @ self.weights.T).T, offset=self.offset @ matrix)

    def to_arrays(self) -> Arrays:
        """The projection as arrays of numbers and text. Its kernels must be named ones."""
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
    def from_arrays(cls, arrays: Arrays) -> Projection:
        """The projection that `to_arrays` stored."""
        scaling = Scaling(arrays["centre"], arrays.get("spread"), bool(arrays["per_sample"]))
        kernels = tuple(Kernel(**fields) for fields in json.loads(str(arrays["kernels"])))
        return cls(scaling, arrays["weights"], arrays["offset"], kernels, arrays["basis"])
