"""Kernels, and the scaling of samples before them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, spread_out, squared_distances, unit

KernelFunction = Callable[[Array, Array], Array]
ALIASES = {"rbf": "gaussian", "poly": "polynomial"}
NAMES = "linear", "gaussian", "polynomial", "sigmoid", "precomputed"


@dataclass(frozen=True)
class Kernel:
    """`weight` times a kernel on the features in `columns`.

    linear: x.y; gaussian: exp(-gamma |x - y|^2); polynomial: (gamma x.y + coef0)^degree, where a
    fractional power keeps the sign of a negative base; sigmoid: tanh(gamma x.y + coef0).
    """

    name: str | KernelFunction
    gamma: float = 1.0
    degree: float = 2.0
    coef0: float = 1.0
    weight: float = 1.0
    columns: Sequence[int] | None = None

    def __call__(self, a: Array, b: Array) -> Array:
        a, b = (self.view(a),) * 2 if a is b else (self.view(a), self.view(b))
        if callable(self.name):
            values = np.array(self.name(a, b), dtype=float)
            if values.shape != (len(a), len(b)):
                raise ValueError(
                    f"a kernel function must return shape {(len(a), len(b))}, not {values.shape}"
                )
            return np.asarray(values * self.weight)
        if self.name == "precomputed":
            return a * self.weight
        products = squared_distances(a, b) if self.name == "gaussian" else a @ b.T
        return self.of(products.astype(float, copy=False))

    def view(self, samples: Array) -> Array:
        return samples if self.columns is None else samples[:, self.columns]

    def of(self, values: Array) -> Array:
        """The kernel from squared distances (gaussian) or inner products, which it overwrites."""
        if self.name == "gaussian":
            np.exp(np.multiply(values, -self.gamma, out=values), out=values)
        elif self.name == "sigmoid":
            values = np.tanh(self.gamma * values + self.coef0)
        elif self.name == "polynomial":
            base = self.gamma * values + self.coef0
            values = np.sign(base) * np.abs(base) ** self.degree if self.degree % 1 else base**self.degree
        return values if self.weight == 1 else values * self.weight


def kernel_name(kernel: object) -> str | KernelFunction:
    if callable(kernel):
        return kernel
    if (name := ALIASES.get(str(kernel), str(kernel))) not in NAMES:
        raise ValueError(f"kernel must be one of {', '.join(NAMES)} or a function, not {kernel!r}")
    return name


def kernel_sum(kernels: Sequence[Kernel], a: Array, b: Array) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        total = kernels[0](a, b)
        for kernel in kernels[1:]:
            total += kernel(a, b)
    if not np.isfinite(total.sum()):
        raise ValueError("the kernel's values are not finite: lower gamma or degree, or scale the features")
    return total


@dataclass(frozen=True)
class Scaling:
    """(x - centre) / spread, after each sample is standardised on its own if `per_sample`."""

    centre: Array
    spread: Array | None = None
    per_sample: bool = False

    @classmethod
    def fit(
        cls, samples: Array, mode: str, centred: bool = True, dtype: type[np.floating] = np.float64
    ) -> "Scaling":
        """`mode` is "none", "features" (each to unit variance) or "samples"."""
        if mode == "samples":
            some = samples[:: max(1, len(samples) // 5_000)]
            return cls(cls(np.zeros(1), per_sample=True)(some).mean(axis=0).astype(dtype), per_sample=True)
        if mode == "none" and centred and dtype == np.float32:
            return cls(np.full(len(samples), 1 / len(samples), dtype) @ samples)
        centre = samples.mean(axis=0, dtype=float)
        if mode == "features":
            return cls(
                centre.astype(dtype), feature_spread(samples.std(axis=0, dtype=float), centre).astype(dtype)
            )
        return cls(centre * centred)

    def __call__(self, samples: Array) -> Array:
        if self.per_sample:
            samples = unit(samples - samples.mean(axis=1, keepdims=True, dtype=float))
            samples = samples.astype(self.centre.dtype, copy=False)
        scaled: Array = samples - self.centre
        if self.spread is not None:
            scaled /= self.spread
        return scaled


def rough_centre(samples: Array, dtype: type[np.floating]) -> Array:
    """A point near the mean of the samples, found without reading them all."""
    some = samples[spread_out(len(samples), 64)]
    return np.asarray(some.mean(axis=0, dtype=float), dtype)


def feature_spread(deviations: Array, means: Array) -> Array:
    """What standardises each feature. One that is constant but for rounding is left out."""
    return np.where(deviations > 1e-12 * np.abs(means), deviations, np.inf)
