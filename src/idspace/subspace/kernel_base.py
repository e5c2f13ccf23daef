"""Fitting a kernel estimator: settle the kernel, build its space, and solve."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import clone

from idspace.arrays import Array
from idspace.subspace.base import Subspace
from idspace.subspace.criteria import Solution
from idspace.subspace.gram_space import GramSpace
from idspace.subspace.kernel_choice import KernelOptions, choose_kernels
from idspace.subspace.kernels import Kernel, KernelFunction, Scaling, gram_matrix, kernel_name
from idspace.subspace.landmarks import automatic_count, landmark_space
from idspace.subspace.memory import check_memory
from idspace.subspace.projection import Projection
from idspace.subspace.self_training import adopt
from idspace.subspace.spaces import Space
from idspace.subspace.tuning import Validation

MATRICES_HELD = 8  # about how many Gram matrices' worth of memory a fit holds at once


class KernelSubspace(Subspace, ABC):
    """The base of the kernel estimators. A subclass states its criterion in `_solve`."""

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
    def _solve(self, space: Space) -> Solution:
        """The eigenvalues of the criterion, and the projection onto its directions."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Learn the subspace.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training samples. For a precomputed kernel, their square Gram matrix.
        y : array-like of shape (n_samples,), default=None
            The class of each sample. `KPCA` and `KLPP` ignore it, and the others require it.
        groups : array-like of shape (n_samples,), default=None
            Samples of one group, such as a recording, are left out together when automatic choices are
            made. Under metadata routing, ask for it with ``set_fit_request(groups=True)``.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        samples, labels, group_ids = self._read(X, y, groups)
        self._require_contrast(samples)
        basis_size = self._basis_size(samples)
        check_memory(basis_size, MATRICES_HELD, "set n_landmarks to a few thousand")
        feature_map = self._settle_kernel(samples, labels, Validation(labels, group_ids))
        if basis_size < len(samples):
            space = landmark_space(samples, labels, feature_map, basis_size, self.supervised, self.balanced)
        else:
            space = self._exact_space(samples, labels, feature_map)
        if not space.variance > 0:
            raise ValueError("the samples do not vary under this kernel: change its width or gamma")
        self._keep(*self._solve(space))
        return self

    def _basis_size(self, samples: Array) -> int:
        """The number of landmarks, or of samples if the fit is exact."""
        if self._precomputed and samples.shape[0] != samples.shape[1]:
            raise ValueError(f"a precomputed kernel must be square, not {samples.shape}")
        if self._precomputed or self.n_landmarks is None:
            return len(samples)
        if isinstance(self.n_landmarks, str):
            return automatic_count(len(samples), len(self.classes_) if self.supervised else 1)
        return min(self.n_landmarks, len(samples))

    def _exact_space(self, samples: Array, labels: Array, feature_map: Projection) -> Space:
        """The span of all samples in the kernel's space."""
        basis = feature_map.scaling(samples)
        gram = gram_matrix(feature_map.kernels, basis)
        if self.self_training and (labels < 0).any():
            labels = adopt(gram.astype(float, copy=False), labels, self.self_training)
        if self._precomputed:
            basis = basis[:, :0]  # The user brings the kernel values, so only the number of rows matters.
        return GramSpace(gram, labels, replace(feature_map, basis=basis), self.balanced)

    def _settle_kernel(self, samples: Array, labels: Array, validate: Validation) -> Projection:
        """The map into the kernel's space: a Projection with its scaling and kernels, and no weights yet."""
        kernel = self.kernel
        if hasattr(kernel, "fit"):
            kernel = clone(kernel).set_params(unlabeled=-1).fit(samples, labels)
        base = Kernel(kernel_name(kernel), degree=self.degree, coef0=self.coef0)
        scaling, kernels = self._choose(samples, validate, [base])
        self.kernel_ = kernels[0]
        return Projection(scaling, kernels=(self.kernel_,))

    def _choose(
        self, samples: Array, validate: Validation, kernels: list[Kernel]
    ) -> tuple[Scaling, list[Kernel]]:
        """Set `scaling_`, `width_` and `ridge_`. Returns the fitted scaling and the sized kernels."""
        options = KernelOptions(
            kernels,
            scaling=self.scaling,
            width=self.width,
            gamma=self.gamma,
            ridge=self._fixed_ridge,
            exact=self._basis_size(samples) == len(samples),
        )
        choice, scaling, sized_kernels = choose_kernels(options, samples, validate)
        self.scaling_ = choice.scaling
        self.width_ = choice.width
        self._settle_ridge(choice.ridge)
        return scaling, sized_kernels
