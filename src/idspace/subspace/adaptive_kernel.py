"""The discriminative manifold adaptive kernel (MAKSDA paper, equations 29-35)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from idspace.arrays import Array
from idspace.subspace.base import FLOATS, Subspace
from idspace.subspace.eigen import plus_ridge, positive_part
from idspace.subspace.graphs import gram_distances, intrinsic_graph, laplacian, penalty_graph
from idspace.subspace.kernels import Kernel, KernelFunction, kernel_name, kernel_sum
from idspace.subspace.memory import check_memory


def deformation_matrix(distances: Array, labels: Array, k1: int, k2: int) -> Array:
    """M = L_p^-1/2 L_c L_p^-1/2 (equation 34). L_p is always singular, so its root is taken on its range."""
    values, vectors = positive_part(laplacian(penalty_graph(distances, labels, k2)).toarray())
    root = vectors / np.sqrt(values) @ vectors.T
    return np.asarray(root @ (laplacian(intrinsic_graph(distances, labels, k1)) @ root))


class ManifoldAdaptiveKernel(Subspace):
    """k~(x, z) = k(x, z) - k_x' (I + M K)^-1 M k_z, with M scaled by `deformation`.

    Once fitted, it is a kernel function of two sets of samples, new ones too. `transform` gives the
    kernel against the training samples, for a pipeline that ends in `kernel="precomputed"`. The
    estimators of this package also take it unfitted, as their `kernel`.
    """

    def __init__(
        self,
        kernel: str | KernelFunction = "gaussian",
        *,
        k1: int = 6,
        k2: int = 15,
        deformation: float = 1,
        unlabeled: object = None,
        gamma: float | None = None,
        degree: float = 2,
        coef0: float = 1,
    ) -> None:
        self.kernel = kernel
        self.k1 = k1
        self.k2 = k2
        self.deformation = deformation
        self.unlabeled = unlabeled
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        samples, labels, _ = self._read(X, y, None)
        self._require_contrast(samples)
        check_memory(len(samples), 8, "fit it on a few thousand samples")
        if kernel_name(self.kernel) == "precomputed":
            raise ValueError("the base kernel cannot be precomputed: pass a function, or use MAKSDA")
        self.samples_, self._n_features_out = samples.astype(float), len(samples)
        gamma = self.gamma or 0.5 / self.samples_.var(axis=0).sum()
        self.kernel_ = Kernel(kernel_name(self.kernel), gamma, self.degree, self.coef0)
        gram = kernel_sum([self.kernel_], self.samples_, self.samples_)
        bend = self.deformation * deformation_matrix(gram_distances(gram), labels, self.k1, self.k2)
        self.correction_ = np.linalg.solve(plus_ridge(bend @ gram, 1), bend)
        return self

    def __call__(self, a: ArrayLike, b: ArrayLike) -> Array:
        check_is_fitted(self)
        a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
        to_a, to_b = (kernel_sum([self.kernel_], each, self.samples_) for each in (a, b))
        return np.asarray(kernel_sum([self.kernel_], a, b) - to_a @ self.correction_ @ to_b.T)

    def transform(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self(validate_data(self, X, reset=False, dtype=FLOATS), self.samples_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "correction_")
