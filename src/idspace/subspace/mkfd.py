"""Kernel direct discriminant analysis, and multiple kernel Fisher discriminant analysis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from idspace.arrays import Array
from idspace.subspace.criteria import Solution, direct, ratio
from idspace.subspace.kernel_base import KernelSubspace, gram_variance
from idspace.subspace.kernel_weights import newton_weights, validated_weights
from idspace.subspace.kernels import Kernel, KernelFunction, kernel_name, kernel_sum
from idspace.subspace.landmarks import EXACT_UP_TO
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import Space
from idspace.subspace.tuning import Validation


class KDDA(KernelSubspace):
    """Kernel direct discriminant analysis (MKFD paper, equation 8): whiten S_b, then diagonalise S_w.

    As printed: `KDDA(**KDDA.PRINTED)`, which has the paper's base kernels under their names.
    """

    PRINTED: ClassVar[dict[str, Any]] = {
        "width": "mean-distance",
        "gamma": 1,
        "degree": 0.5,
        "ridge": 0,
        "scaling": "none",
        "output": "plain",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        ridge: float | str = "auto",
        output: str = "weighted",
        whiten_between: float = 1,
        balanced: bool = False,
        kernel: str | KernelFunction = "gaussian",
        width: float | str = "auto",
        gamma: float | None = None,
        degree: float = 2,
        coef0: float = 1,
        scaling: str = "auto",
        n_landmarks: int | str | None = "auto",
    ) -> None:
        self.n_components = n_components
        self.ridge = ridge
        self.output = output
        self.whiten_between = whiten_between
        self.balanced = balanced
        self.kernel = kernel
        self.width = width
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling
        self.n_landmarks = n_landmarks

    def _solve(self, space: Space) -> Solution:
        return direct(space, self._settings)


class MKFD(KernelSubspace):
    """Fisher discriminant analysis on a weighted sum of base kernels.

    kernels
        Each is a name, a function, or a pair of one and the feature columns that it looks at.
    weights
        "validated" (by leave-one-out; it always converges), "newton" (section 3.5 of the MKFD paper,
        stopped by `tol` and `max_iter`), "equal", or one number for each kernel.
    normalize
        Whether each base kernel is first scaled to a total variance of 1.
    solver
        "ridge" as in KLDA, or "direct" as in KDDA and the paper.

    `weights_` holds the learned weights, `kernels_` the kernels with them applied, and `n_iter_` the steps
    taken. As printed: `MKFD(**MKFD.PRINTED)`. docs/estimators.md describes the other parameters.
    """

    PRINTED: ClassVar[dict[str, Any]] = KDDA.PRINTED | {
        "weights": "newton",
        "normalize": False,
        "solver": "direct",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernels: Sequence[Any] = ("linear", "gaussian", "polynomial"),
        weights: str | Sequence[float] = "validated",
        normalize: bool = True,
        solver: str = "ridge",
        tol: float = 5e-3,
        max_iter: int = 100,
        ridge: float | str = "auto",
        output: str = "weighted",
        whiten_between: float = 1,
        balanced: bool = False,
        width: float | str = "auto",
        gamma: float | None = None,
        degree: float = 2,
        coef0: float = 1,
        scaling: str = "auto",
        n_landmarks: int | str | None = "auto",
    ) -> None:
        self.n_components = n_components
        self.kernels = kernels
        self.weights = weights
        self.normalize = normalize
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.ridge = ridge
        self.output = output
        self.whiten_between = whiten_between
        self.balanced = balanced
        self.width = width
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling
        self.n_landmarks = n_landmarks

    def _settle_kernel(self, samples: Array, labels: Array, validate: Validation) -> Projection:
        if isinstance(self.kernels, str) or not len(self.kernels):
            raise ValueError(f"kernels must be a list of one or more kernels, not {self.kernels!r}")
        scaling, bases = self._choose(
            samples, validate, [self._base(entry, samples) for entry in self.kernels]
        )
        known = np.flatnonzero(labels >= 0)
        rows = known if str(self.weights) == "newton" and len(known) <= EXACT_UP_TO else validate.rows
        some = scaling(samples[rows])
        grams = [kernel_sum([base], some, some) for base in bases]
        sizes = np.array([gram_variance(gram) if self.normalize else 1 for gram in grams])
        self.weights_ = self._weights(
            [gram / size for gram, size in zip(grams, sizes, strict=True)], labels[rows], validate
        )
        self.kernels_ = [
            replace(base, weight=float(w)) for base, w in zip(bases, self.weights_ / sizes, strict=True)
        ]
        return Projection(scaling, kernels=tuple(k for k in self.kernels_ if k.weight))

    def _base(self, entry: Any, samples: Array) -> Kernel:
        name, columns = entry if isinstance(entry, tuple | list) else (entry, None)
        if kernel_name(name) == "precomputed":
            raise ValueError(
                "base kernels cannot be precomputed: pass functions, or sum the matrices for KLDA"
            )
        if columns is not None:
            try:
                columns = np.arange(samples.shape[1])[columns].ravel().tolist()
            except IndexError as error:
                raise ValueError(f"the columns of a base kernel do not fit the features: {error}") from error
        return Kernel(kernel_name(name), degree=self.degree, coef0=self.coef0, columns=columns)

    def _weights(self, grams: list[Array], labels: Array, validate: Validation) -> Array:
        self.n_iter_, scheme = 1, self.weights if isinstance(self.weights, str) else None
        if scheme == "validated":
            weights, ridge, self.n_iter_ = validated_weights(
                grams, validate, self._fixed_ridge, self.max_iter
            )
            self._settle_ridge(ridge)
        elif scheme == "newton":
            weights, self.n_iter_ = newton_weights(grams, labels, self.balanced, self.tol, self.max_iter)
        elif scheme == "equal":
            weights = np.full(len(grams), 1 / len(grams))
        elif (
            scheme
            or np.shape(weights := np.array(self.weights, dtype=float)) != (len(grams),)
            or weights.min() < 0
            or not weights.any()
        ):
            raise ValueError(
                'weights must be "validated", "newton", "equal" or a number from 0 for each kernel'
            )
        return weights

    def _solve(self, space: Space) -> Solution:
        if self.solver == "direct":
            return direct(space, self._settings)
        return ratio(space, space.priors, self._settings)
