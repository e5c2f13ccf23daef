"""The discriminative manifold adaptive kernel (Wang et al., 2013, equations 29-35)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from idspace.arrays import Array
from idspace.subspace.base import FLOATS, Subspace
from idspace.subspace.docstrings import with_shared_docs
from idspace.subspace.eigen import plus_ridge, positive_part
from idspace.subspace.graphs import intrinsic_graph, laplacian, penalty_graph
from idspace.subspace.kernel_base import MATRICES_HELD
from idspace.subspace.kernels import Kernel, KernelFunction, gram_distances, kernel_name, kernel_sum
from idspace.subspace.memory import check_memory


def deformation_matrix(distances: Array, labels: Array, k1: int, k2: int) -> Array:
    """M = L_p^-1/2 L_c L_p^-1/2 (equation 34). L_p is always singular, so its root is taken on its range."""
    penalty = laplacian(penalty_graph(distances, labels, k2))
    values, vectors = positive_part(penalty.toarray())
    inverse_root = vectors / np.sqrt(values) @ vectors.T
    intrinsic = laplacian(intrinsic_graph(distances, labels, k1))
    return np.asarray(inverse_root @ (intrinsic @ inverse_root))


@with_shared_docs
class ManifoldAdaptiveKernel(Subspace):
    """A kernel that is deformed to follow the classes of the training data.

    This is equation 35 of Wang et al. (2013)::

        k~(x, z) = k(x, z) - k_x' (I + M K)^-1 M k_z,    M = deformation L_p^-1/2 L_c L_p^-1/2

    K is the Gram matrix of the base kernel k on the training samples, and k_x holds its values between
    them and x. L_c and L_p are the Laplacians of the intrinsic graph and the penalty graph.

    Once fitted, it is a kernel function of any two sets of samples. The estimators of this package also
    take it unfitted, as their `kernel`.

    Parameters
    ----------
    kernel : {"gaussian", "linear", "polynomial", "sigmoid"} or callable, default="gaussian"
        The base kernel, as `KLDA` takes it. It cannot be precomputed.
    {deformation}
    {unlabeled}
    gamma : float, default=None
        The base kernel's coefficient. None means 1 / the mean squared distance between samples.
    {degree_and_coef0}

    Attributes
    ----------
    {classes_}
    samples_ : ndarray of shape (n_training_samples, n_features_in_)
        The training samples.
    correction_ : ndarray of shape (n_training_samples, n_training_samples)
        The matrix (I + M K)^-1 M.
    kernel_ : Kernel
        The base kernel, with the `gamma` that was used.
    {input_attributes}

    References
    ----------
    {wang_2013}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from idspace.subspace import ManifoldAdaptiveKernel
    >>> X, y = load_iris(return_X_y=True)
    >>> kernel = ManifoldAdaptiveKernel().fit(X[::2], y[::2])
    >>> kernel(X[:5], X[:3]).shape
    (5, 3)
    >>> SVC(kernel=kernel).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.8
    True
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
        """Learn the deformation.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training samples.
        y : array-like of shape (n_samples,)
            The class of each sample.

        Returns
        -------
        self : object
            The fitted kernel.
        """
        samples, labels, _ = self._read(X, y, groups=None)
        self._require_contrast(samples)
        check_memory(len(samples), MATRICES_HELD, "fit it on a few thousand samples")
        if self._precomputed:
            raise ValueError("the base kernel cannot be precomputed: pass a function, or use MAKSDA")
        self.samples_ = samples.astype(float)
        self._n_features_out = len(samples)

        mean_squared_distance = 2 * self.samples_.var(axis=0).sum()
        gamma = self.gamma or 1 / mean_squared_distance
        self.kernel_ = Kernel(kernel_name(self.kernel), gamma, self.degree, self.coef0)
        gram = self._base_kernel(self.samples_, self.samples_)
        m = self.deformation * deformation_matrix(gram_distances(gram), labels, self.k1, self.k2)
        self.correction_ = np.linalg.solve(plus_ridge(m @ gram, 1), m)
        return self

    def __call__(self, a: ArrayLike, b: ArrayLike) -> Array:
        """Evaluate the kernel between two sets of samples.

        Parameters
        ----------
        a : array-like of shape (n_a, n_features)
            The samples of the rows.
        b : array-like of shape (n_b, n_features)
            The samples of the columns.

        Returns
        -------
        gram : ndarray of shape (n_a, n_b)
            The kernel's values.
        """
        check_is_fitted(self)
        a = np.asarray(a, dtype=float)
        b = np.asarray(b, dtype=float)
        a_to_training = self._base_kernel(a, self.samples_)
        b_to_training = self._base_kernel(b, self.samples_)
        return np.asarray(self._base_kernel(a, b) - a_to_training @ self.correction_ @ b_to_training.T)

    def transform(self, X: ArrayLike) -> Array:
        """Evaluate the kernel against the training samples, for a next step with a precomputed kernel.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        gram : ndarray of shape (n_samples, n_training_samples)
            The kernel's values.
        """
        check_is_fitted(self)
        return self(validate_data(self, X, reset=False, dtype=FLOATS), self.samples_)

    def _base_kernel(self, a: Array, b: Array) -> Array:
        return kernel_sum([self.kernel_], a, b)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "correction_")
