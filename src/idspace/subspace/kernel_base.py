"""Fitting a kernel estimator: settle the kernel, build its space, solve."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cache
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from idspace.arrays import Array, squared_distances
from idspace.subspace.base import Subspace
from idspace.subspace.criteria import Solution
from idspace.subspace.kernels import Kernel, KernelFunction, Scaling, kernel_name, kernel_sum
from idspace.subspace.landmarks import automatic_count, landmark_space
from idspace.subspace.memory import check_memory
from idspace.subspace.precision import working_dtype
from idspace.subspace.projection import Projection
from idspace.subspace.self_training import adopt
from idspace.subspace.spaces import GramSpace, Space
from idspace.subspace.tuning import USUAL_RIDGE, USUAL_WIDTH, WIDTHS, Validation, scalings_to_try, search


class KernelSubspace(Subspace, ABC):
    # Under metadata routing, `groups` is usually meant for the splitter, so it is taken only on request.
    __metadata_request__fit: ClassVar = {"groups": False}

    kernel: str | KernelFunction
    width: float | str
    gamma: float | None
    degree: float
    coef0: float
    scaling: str
    n_landmarks: int | str | None
    self_training: float = 0

    @abstractmethod
    def _solve(self, space: Space) -> Solution: ...

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Learn from `X` (n_samples, n_features). Samples of one of `groups` are validated together."""
        samples, labels, recordings = self._read(X, y, groups)
        self._require_contrast(samples)
        count = self._landmark_count(samples)
        check_memory(count, 8, "set n_landmarks to a few thousand")
        shell = self._settle_kernel(samples, labels, Validation(labels, recordings))
        if count < len(samples):
            space: Space = landmark_space(samples, labels, shell, count, self.supervised, self.balanced)
        else:
            basis = shell.scaling(samples)
            gram = kernel_sum(shell.kernels, basis, basis)
            if self.self_training and (labels < 0).any():
                labels = adopt(gram, labels, self.self_training)
            space = GramSpace(
                gram,
                labels,
                replace(shell, basis=basis[:, :0] if self._precomputed else basis),
                self.balanced,
            )
        if not space.variance > 0:
            raise ValueError("the samples do not vary under this kernel: change its width or gamma")
        self._keep(*self._solve(space))
        return self

    @property
    def _precomputed(self) -> bool:
        return str(getattr(self, "kernel", None)) == "precomputed"

    def _landmark_count(self, samples: Array) -> int:
        if self._precomputed and samples.shape[0] != samples.shape[1]:
            raise ValueError(f"a precomputed kernel must be square, not {samples.shape}")
        if self._precomputed or self.n_landmarks is None:
            return len(samples)
        if isinstance(self.n_landmarks, str):
            return automatic_count(len(samples), len(self.classes_) if self.supervised else 1)
        return min(self.n_landmarks, len(samples))

    def _settle_kernel(self, samples: Array, labels: Array, validate: Validation) -> Projection:
        """Make the automatic choices. The result has its scaling and kernels, and no weights yet."""
        kernel = self.kernel
        if hasattr(kernel, "fit"):
            kernel = clone(kernel).set_params(unlabeled=-1).fit(samples, labels)
        base = Kernel(kernel_name(kernel), degree=self.degree, coef0=self.coef0)
        scaling, (self.kernel_,) = self._choose(samples, validate, [base])
        return Projection(scaling, kernels=(self.kernel_,))

    def _choose(
        self, samples: Array, validate: Validation, bases: list[Kernel]
    ) -> tuple[Scaling, list[Kernel]]:
        """Set `scaling_`, `width_` and `ridge_`, judged on the sum of `bases` at like variances."""
        named = all(isinstance(base.name, str) and base.name != "precomputed" for base in bases)
        automatic = self.scaling == "auto" and named and self.gamma is None
        if self._precomputed and self.scaling not in ("auto", "none"):
            raise ValueError("a precomputed kernel cannot be scaled")
        modes = scalings_to_try(samples, True) if automatic else [self.scaling.replace("auto", "none")]
        widths = [self.width] if not isinstance(self.width, str) else [USUAL_WIDTH]
        if self.width == "auto" and named and self.gamma is None and any(b.name != "linear" for b in bases):
            widths = list(WIDTHS)
        # A fixed gamma or a function means the kernel of the samples as they are.
        centred = named and (self.gamma is None or all(base.name in ("linear", "gaussian") for base in bases))

        ridge = self._fixed_ridge
        # float32 needs kernels that are sized to the data. Landmarks would magnify its rounding errors.
        exact = self._landmark_count(samples) == len(samples)
        may_round = named and exact and self.gamma is None and min(widths) >= min(WIDTHS)
        dtype = working_dtype(samples, ridge) if may_round else np.float64

        @cache
        def prepared(mode: str) -> tuple[Scaling, Array]:
            scaling = Scaling.fit(samples, mode, centred, dtype)
            return scaling, scaling(samples[validate.rows])

        def sized(mode: str, width: float) -> list[Kernel]:
            return [replace(base, gamma=self._gamma(base, prepared(mode)[1], width)) for base in bases]

        def gram_of(mode: str, width: float) -> Array:
            some = prepared(mode)[1]
            if self._precomputed:
                return some[:, validate.rows]
            grams = [kernel_sum([kernel], some, some) for kernel in sized(mode, width)]
            return np.asarray(sum(gram / gram_variance(gram) for gram in grams))

        if validate.folds and (ridge is None or len(modes) > 1 or len(widths) > 1):
            self.scaling_, self.width_, chosen = search(
                lambda *choice: validate(gram_of(*choice), ridge), modes, widths
            )
        else:
            self.scaling_, chosen = modes[0], USUAL_RIDGE
            self.width_ = widths[0] if len(widths) == 1 else USUAL_WIDTH
        self._settle_ridge(chosen)
        return prepared(self.scaling_)[0], sized(self.scaling_, self.width_)

    def _gamma(self, kernel: Kernel, samples: Array, width: float) -> float:
        if self.width == "mean-distance" and kernel.name == "gaussian":
            distances = np.sqrt(squared_distances(*[kernel.view(samples)] * 2))
            return float(0.5 / (distances.sum() / (distances.size - len(samples))) ** 2)
        if self.gamma is not None:
            return float(self.gamma)
        return float(1 / (width * 2 * kernel.view(samples).var(axis=0).sum() or 1))


def gram_variance(gram: Array) -> float:
    """The total variance in the kernel's space, or 1 where there is none."""
    return float(abs(gram.diagonal().mean() - gram.mean())) or 1.0
