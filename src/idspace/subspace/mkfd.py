"""Kernel direct discriminant analysis, and multiple kernel Fisher discriminant analysis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from idspace.arrays import Array
from idspace.subspace.criteria import Solution, direct, ratio
from idspace.subspace.docstrings import with_shared_docs
from idspace.subspace.kernel_base import KernelSubspace
from idspace.subspace.kernel_weights import newton_weights, validated_weights
from idspace.subspace.kernels import Kernel, KernelFunction, gram_variance, kernel_name, kernel_sum
from idspace.subspace.landmarks import EXACT_UP_TO
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import Space
from idspace.subspace.tuning import Validation


@with_shared_docs
class KDDA(KernelSubspace):
    """Kernel direct discriminant analysis.

    It first whitens S_b, which discards its null space, and then keeps the directions with the least
    within-class scatter. This is equation 8 of Liu and Feng (2013). For u within the range of S_b::

        maximise    u' S_b u / u' (S_w + r I) u

    {kernel_scatters}
    `eigenvalues_` holds u' S_b u / u' (S_t + r I) u.

    ``KDDA(**KDDA.PRINTED)`` is the method as printed, without the ridge. Under it, the names of the kernels
    mean the base kernels of Liu and Feng.

    Parameters
    ----------
    {n_components}
    {ridge}
    {output}
    {balanced}
    {kernel}
    {width}
    {degree_and_coef0}
    {kernel_scaling}
    {n_landmarks}

    Attributes
    ----------
    {classes_}
    {solution_attributes}
    {width_}
    {kernel_}
    {input_attributes}

    References
    ----------
    J. Lu, K. N. Plataniotis and A. N. Venetsanopoulos, "Face Recognition Using Kernel Direct Discriminant
    Analysis Algorithms", IEEE Transactions on Neural Networks 14(1), 2003.

    {liu_2013}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from idspace.subspace import KDDA
    >>> X, y = load_wine(return_X_y=True)
    >>> model = make_pipeline(KDDA(), KNeighborsClassifier(1)).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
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


@with_shared_docs
class MKFD(KernelSubspace):
    """Multiple kernel Fisher discriminant analysis.

    It learns a weight w_m for each base kernel k_m, and solves Fisher's criterion under their sum, which is
    equation 1 of Liu and Feng (2013)::

        k(x, z) = sum_m w_m k_m(x, z)
        S_b u = lambda (S_t + r I) u

    {kernel_scatters}

    ``MKFD(**MKFD.PRINTED)`` is the method as printed. The default finds the weights by leave-one-out on
    normalised kernels, because Newton's scheme may not converge, and uses the solver of `KLDA`.

    Parameters
    ----------
    {n_components}
    kernels : sequence, default=("linear", "gaussian", "polynomial")
        The base kernels. Each is a name or a function as `KLDA` takes them, but not "precomputed". It may
        also be a pair of one and the columns that it looks at, as a slice, indices or a mask.
    weights : {"validated", "newton", "equal"} or sequence of float, default="validated"
        "validated" searches by leave-one-out, and always converges. "newton" is the procedure of the
        paper's section 3.5. A sequence gives one weight for each kernel.
    normalize : bool, default=True
        Whether each base kernel is first scaled to a total variance of 1.
    solver : {"ridge", "direct"}, default="ridge"
        "ridge" solves as `KLDA` does, and "direct" as `KDDA` and the paper do.
    tol : float, default=0.005
        Newton's scheme stops after a step that is no longer than this.
    max_iter : int, default=100
        The most steps that the search for weights may take.
    {ridge}
    {output}
    {balanced}
    {width}
    {degree_and_coef0}
    {kernel_scaling}
    {n_landmarks}

    Attributes
    ----------
    weights_ : ndarray of shape (n_kernels,)
        The weight of each base kernel, after any normalisation.
    kernels_ : list of Kernel
        The base kernels, with their normalisation and weights applied.
    n_iter_ : int
        The number of steps that the search for weights took.
    {classes_}
    {solution_attributes}
    {width_}
    {input_attributes}

    References
    ----------
    {liu_2013}

    Examples
    --------
    One kernel looks at noise and the other at the measurements, which get the larger weight:

    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from idspace.subspace import MKFD
    >>> X, y = load_iris(return_X_y=True)
    >>> noise = np.random.default_rng(0).normal(size=X.shape)
    >>> kernels = [("gaussian", slice(0, 4)), ("gaussian", slice(4, 8))]
    >>> model = MKFD(kernels=kernels).fit(np.hstack([noise, X]), y)
    >>> int(model.weights_.argmax())
    1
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
        unsized = [self._base_kernel(entry, samples.shape[1]) for entry in self.kernels]
        scaling, bases = self._choose(samples, validate, unsized)

        rows = self._rows_for_weights(labels, validate)
        scaled = scaling(samples[rows])
        grams = [kernel_sum([base], scaled, scaled).astype(float, copy=False) for base in bases]
        variances = [gram_variance(gram) if self.normalize else 1.0 for gram in grams]
        for gram, variance in zip(grams, variances, strict=True):
            gram /= variance
        self.weights_, self.n_iter_ = self._find_weights(grams, labels[rows], validate)

        self.kernels_ = [
            replace(base, weight=float(weight / variance))
            for base, weight, variance in zip(bases, self.weights_, variances, strict=True)
        ]
        return Projection(scaling, kernels=tuple(kernel for kernel in self.kernels_ if kernel.weight))

    def _base_kernel(self, entry: Any, n_features: int) -> Kernel:
        """The kernel that an entry of `kernels` describes, still without its gamma and weight."""
        name, columns = entry if isinstance(entry, tuple | list) else (entry, None)
        if kernel_name(name) == "precomputed":
            raise ValueError(
                "base kernels cannot be precomputed: pass functions, or sum the matrices for KLDA"
            )
        if columns is not None:
            try:
                columns = np.arange(n_features)[columns].ravel().tolist()
            except IndexError as error:
                raise ValueError(f"the columns of a base kernel do not fit the features: {error}") from error
        return Kernel(kernel_name(name), degree=self.degree, coef0=self.coef0, columns=columns)

    def _rows_for_weights(self, labels: Array, validate: Validation) -> Array:
        """The validation subset. Newton's scheme takes all samples as the paper does, if they are few."""
        if str(self.weights) == "newton" and len(labels) <= EXACT_UP_TO:
            return np.arange(len(labels))
        return validate.rows

    def _find_weights(self, grams: list[Array], labels: Array, validate: Validation) -> tuple[Array, int]:
        """The weights and the number of steps taken. "validated" also settles the ridge again."""
        if not isinstance(self.weights, str):
            given = np.array(self.weights, dtype=float)
            if given.shape == (len(grams),) and given.min() >= 0 and given.any():
                return given, 1
        elif self.weights == "equal":
            return np.full(len(grams), 1 / len(grams)), 1
        elif self.weights == "newton":
            return newton_weights(grams, labels, self.balanced, self.tol, self.max_iter)
        elif self.weights == "validated":
            weights, ridge, steps = validated_weights(grams, validate, self._fixed_ridge, self.max_iter)
            self._settle_ridge(ridge)
            return weights, steps
        raise ValueError('weights must be "validated", "newton", "equal" or a number from 0 for each kernel')

    def _solve(self, space: Space) -> Solution:
        if self.solver == "direct":
            return direct(space, self._settings)
        return ratio(space, space.priors, self._settings)
