"""The steps that come before a projection's weights: scaling the samples, and kernels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from idspace.arrays import Array, spread_out, squared_distances, unit
from idspace.work import threaded_map

type KernelFunction = Callable[[Array, Array], Array]

NAMES = "linear", "gaussian", "polynomial", "sigmoid", "precomputed"
ALIASES = {"rbf": "gaussian", "poly": "polynomial"}  # scikit-learn's names

# A centre only has to lie among the samples, so these many rows are enough to place it.
ROWS_FOR_ROUGH_CENTRE = 64
ROWS_FOR_STANDARDISED_CENTRE = 5_000
# A feature whose deviation is below this share of its mean varies only by rounding.
CONSTANT_FEATURE = 1e-12
BAND = (
    672  # the side of a Gram matrix's tiles, which threads share out; a power of 2 would be slow to transpose
)


@dataclass(frozen=True)
class Kernel:
    """`weight` times a kernel on the features in `columns`, or on all features if that is None.

    The named kernels are::

        linear        x.z
        gaussian      exp(-gamma |x - z|^2)
        polynomial    (gamma x.z + coef0)^degree
        sigmoid       tanh(gamma x.z + coef0)
    """

    name: str | KernelFunction
    gamma: float = 1.0
    degree: float = 2.0
    coef0: float = 1.0
    weight: float = 1.0
    columns: Sequence[int] | None = None

    def __call__(self, a: Array, b: Array) -> Array:
        """The kernel between the rows of `a` and of `b`, as a new array of shape (len(a), len(b))."""
        left = self.view(a)
        # NumPy halves the work of a product if it sees the same array on both sides.
        right = left if b is a else self.view(b)
        if self.name == "precomputed":
            return left * self.weight
        values = _checked_call(self.name, left, right) if callable(self.name) else self._named(left, right)
        if self.weight != 1:
            values *= self.weight
        return values

    def view(self, samples: Array) -> Array:
        """The features that this kernel looks at."""
        return samples if self.columns is None else samples[:, self.columns]

    def _named(self, a: Array, b: Array) -> Array:
        if self.name == "gaussian":
            exponents = squared_distances(a, b)
            if b is a:
                np.fill_diagonal(exponents, 0)  # A narrow kernel would magnify the rounding errors here.
            exponents *= -self.gamma
            return np.asarray(np.exp(exponents, out=exponents))

        products: Array = a @ b.T
        if self.name == "linear":
            return products
        base = self.gamma * products.astype(float, copy=False) + self.coef0  # a power may overflow float32
        if self.name == "sigmoid":
            return np.asarray(np.tanh(base))
        if self.degree % 1:
            # A negative number has no fractional power, so its sign is kept aside.
            return np.asarray(np.sign(base) * np.abs(base) ** self.degree)
        return np.asarray(base**self.degree)


def _checked_call(function: KernelFunction, a: Array, b: Array) -> Array:
    values = np.array(function(a, b), dtype=float)
    if values.shape != (len(a), len(b)):
        raise ValueError(f"a kernel function must return shape {(len(a), len(b))}, not {values.shape}")
    return values


def kernel_name(kernel: object) -> str | KernelFunction:
    """The `name` of a Kernel, from an estimator's `kernel` parameter."""
    if callable(kernel):
        return kernel
    name = ALIASES.get(str(kernel), str(kernel))
    if name not in NAMES:
        raise ValueError(f"kernel must be one of {', '.join(NAMES)} or a function, not {kernel!r}")
    return name


def kernel_sum(kernels: Sequence[Kernel], a: Array, b: Array) -> Array:
    """The sum of the kernels between the rows of `a` and of `b`. It is refused if it overflows."""
    with np.errstate(over="ignore", invalid="ignore"):
        total = kernels[0](a, b)
        for kernel in kernels[1:]:
            total += kernel(a, b)
    if not np.isfinite(total.sum()):
        raise ValueError("the kernel's values are not finite: lower gamma or degree, or scale the features")
    return total


def gram_matrix(kernels: Sequence[Kernel], samples: Array) -> Array:
    """What `kernel_sum` gives between `samples` and themselves. A built-in kernel takes only one triangle."""
    is_built_in = all(isinstance(kernel.name, str) and kernel.name != "precomputed" for kernel in kernels)
    if not is_built_in or len(samples) <= BAND:
        return kernel_sum(kernels, samples, samples)
    gram = np.empty((len(samples), len(samples)), kernel_sum(kernels, samples[:1], samples[:1]).dtype)

    def fill_tile(tile: tuple[slice, slice]) -> None:
        down, across = tile
        rows = samples[down]
        gram[down, across] = values = kernel_sum(kernels, rows, rows if down == across else samples[across])
        if down != across:
            gram[across, down] = values.T

    bands = [slice(start, start + BAND) for start in range(0, len(samples), BAND)]
    threaded_map(fill_tile, combinations_with_replacement(bands, 2))
    return gram


def gram_variance(gram: Array) -> float:
    """The total variance in the kernel's space, or 1 where there is none."""
    return float(abs(gram.diagonal().mean() - gram.mean())) or 1.0


def gram_distances(gram: Array) -> Array:
    """Squared distances in a kernel's space."""
    squared_lengths = gram.diagonal()
    return np.asarray((squared_lengths[:, None] + squared_lengths - 2 * gram).clip(0))


def centred_gram(gram: Array) -> Array:
    """The Gram matrix of the same samples less their mean."""
    centred: Array = gram - gram.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


@dataclass(frozen=True)
class Scaling:
    """(x - centre) / spread, after each sample is standardised on its own if `per_sample`.

    The result is float32 only if both the samples and `centre` are.
    """

    centre: Array
    spread: Array | None = None
    per_sample: bool = False

    @classmethod
    def fit(
        cls, samples: Array, mode: str, centred: bool = True, dtype: type[np.floating] = np.float64
    ) -> Scaling:
        """The scaling that standardises the "samples", the "features" or "none".

        With "none", the samples are still centred unless `centred` is False.
        """
        if mode == "samples":
            some = samples[:: max(1, len(samples) // ROWS_FOR_STANDARDISED_CENTRE)]
            return cls(_standardised_rows(some).mean(axis=0).astype(dtype), per_sample=True)
        if mode == "features":
            centre = samples.mean(axis=0, dtype=float)
            spread = feature_spread(samples.std(axis=0, dtype=float), centre)
            return cls(centre.astype(dtype), spread.astype(dtype))
        if not centred:
            return cls(np.zeros(samples.shape[1], dtype))
        if dtype == np.float32:
            # A matrix product is the quickest way to the mean.
            return cls(np.full(len(samples), 1 / len(samples), dtype) @ samples)
        return cls(samples.mean(axis=0, dtype=float))

    def astype(self, dtype: type[np.floating]) -> Scaling:
        """This scaling in another precision."""
        spread = None if self.spread is None else self.spread.astype(dtype)
        return Scaling(self.centre.astype(dtype), spread, self.per_sample)

    def __call__(self, samples: Array) -> Array:
        """The scaled samples, as a new array."""
        if self.per_sample:
            samples = _standardised_rows(samples).astype(np.result_type(samples, self.centre), copy=False)
        scaled: Array = samples - self.centre
        if self.spread is not None:
            scaled /= self.spread
        return scaled


def _standardised_rows(samples: Array) -> Array:
    """Each row with a mean of 0 and a length of 1."""
    return unit(samples - samples.mean(axis=1, keepdims=True, dtype=float))


def rough_centre(samples: Array, dtype: type[np.floating]) -> Array:
    """A point near the mean of the samples, found without reading them all."""
    some = samples[spread_out(len(samples), ROWS_FOR_ROUGH_CENTRE)]
    return np.asarray(some.mean(axis=0, dtype=float), dtype)


def feature_spread(deviations: Array, means: Array) -> Array:
    """The divisor that standardises each feature. It is infinite for a constant one, which removes it."""
    return np.where(deviations > CONSTANT_FEATURE * np.abs(means), deviations, np.inf)
