"""Choosing the scaling, the width and the ridge of a kernel estimator."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, squared_distances
from idspace.subspace.kernels import Kernel, Scaling, gram_variance, kernel_sum
from idspace.subspace.precision import working_dtype
from idspace.subspace.tuning import (
    USUAL_WIDTH,
    WIDTHS,
    Choice,
    Trial,
    Validation,
    scalings_to_try,
    search,
)


@dataclass(frozen=True)
class KernelOptions:
    """An estimator's parameters, some of which may be "auto"."""

    kernels: list[Kernel]  # each still without its gamma
    scaling: str
    width: float | str
    gamma: float | None
    ridge: float | None  # as a share of the total variance, or None if it is to be chosen
    exact: bool  # whether the fit does without landmarks

    @property
    def precomputed(self) -> bool:
        """Whether the samples are kernel values already."""
        return self.kernels[0].name == "precomputed"

    @property
    def named(self) -> bool:
        """Whether all kernels are built in, so that it is known what moving the samples does to them."""
        return not self.precomputed and all(isinstance(kernel.name, str) for kernel in self.kernels)

    @property
    def sized_to_data(self) -> bool:
        """Whether the kernels take their size from the data. Otherwise they apply to the samples as given."""
        return self.named and self.gamma is None

    @property
    def centred(self) -> bool:
        """Whether the samples are centred. That changes nothing under a linear or a Gaussian kernel."""
        return self.sized_to_data or all(kernel.name in ("linear", "gaussian") for kernel in self.kernels)

    @property
    def widths(self) -> list[float]:
        """The widths to try."""
        if not isinstance(self.width, str):
            return [self.width]
        has_width = any(kernel.name != "linear" for kernel in self.kernels)
        if self.width == "auto" and self.sized_to_data and has_width:
            return list(WIDTHS)
        return [USUAL_WIDTH]

    def scalings(self, samples: Array) -> list[str]:
        """The scalings to try."""
        if self.scaling == "auto":
            return scalings_to_try(samples, per_sample=True) if self.sized_to_data else ["none"]
        if self.precomputed and self.scaling != "none":
            raise ValueError("a precomputed kernel cannot be scaled")
        return [self.scaling]

    def dtype(self, samples: Array, choice: Choice) -> type[np.floating]:
        """The precision of the Gram matrix. Landmarks or a very narrow kernel would magnify its errors."""
        if not self.exact or not self.sized_to_data or choice.width < min(WIDTHS):
            return np.float64
        # A wide kernel's values differ only in their later digits, which leaves fewer to spare.
        return working_dtype(samples, choice.ridge / max(1, choice.width / USUAL_WIDTH))

    def sized_kernels(self, scaled: Array, width: float) -> list[Kernel]:
        """The kernels, each with the gamma that `width` means for these scaled samples."""
        return [replace(kernel, gamma=self._gamma(kernel, scaled, width)) for kernel in self.kernels]

    def _gamma(self, kernel: Kernel, scaled: Array, width: float) -> float:
        features = kernel.view(scaled)
        if self.width == "mean-distance" and kernel.name == "gaussian":
            n_pairs = len(features) * (len(features) - 1)
            sigma = np.sqrt(squared_distances(features, features)).sum() / n_pairs
            return float(1 / (2 * sigma**2))
        if self.gamma is not None:
            return float(self.gamma)
        mean_squared_distance = 2 * float(features.var(axis=0).sum())
        return 1 / (width * mean_squared_distance) if mean_squared_distance else 1.0


class KernelChoice(NamedTuple):
    """What was chosen, and the scaling and kernels that it gives."""

    choice: Choice
    scaling: Scaling
    kernels: list[Kernel]


def choose_kernels(options: KernelOptions, samples: Array, validate: Validation) -> KernelChoice:
    """Make the automatic choices. Several kernels are judged by their sum, each at a variance of 1."""
    modes = options.scalings(samples)
    widths = options.widths
    scalings = {mode: Scaling.fit(samples, mode, options.centred) for mode in modes}

    @cache
    def scaled(validation: Validation, mode: str) -> Array:
        return scalings[mode](samples[validation.rows])

    @cache
    def attempt(validation: Validation, mode: str, width: float) -> Trial:
        rows = scaled(validation, mode)
        if options.precomputed:
            return validation(rows[:, validation.rows], options.ridge)
        total = np.zeros((len(rows), len(rows)))
        for kernel in options.sized_kernels(rows, width):
            gram = kernel_sum([kernel], rows, rows)
            total += gram / gram_variance(gram)
        return validation(total, options.ridge)

    mode = modes[0]
    width = widths[0] if len(widths) == 1 else USUAL_WIDTH
    if validate.folds and len(modes) * len(widths) > 1:
        mode, width, _ = search(partial(attempt, validate.for_searching()), modes, widths)
    ridge = attempt(validate, mode, width).ridge if options.ridge is None else options.ridge
    choice = Choice(mode, width, ridge)
    kernels = options.sized_kernels(scaled(validate, mode), width)
    return KernelChoice(choice, scalings[mode].astype(options.dtype(samples, choice)), kernels)
