"""The kernel methods that Wang et al. (2013) compare MAKSDA with."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from idspace.arrays import Array
from idspace.subspace.criteria import Solution, ratio, scaled_output
from idspace.subspace.docstrings import with_shared_docs
from idspace.subspace.eigen import leading, plus_ridge, positive_part
from idspace.subspace.graphs import (
    degree_matrix,
    intrinsic_graph,
    laplacian,
    nearest_graph,
    penalty_graph,
    roughness,
    weighted,
)
from idspace.subspace.kernel_base import KernelSubspace
from idspace.subspace.kernels import KernelFunction
from idspace.subspace.spaces import Space


@with_shared_docs
class KPCA(KernelSubspace):
    """Kernel principal component analysis. It uses no labels.

    It finds the directions of most variance, from the total scatter S_t in the kernel's feature space::

        S_t u = lambda u

    It has no ridge, and `ridge_` has no effect on its directions. ``KPCA(**KPCA.PRINTED)`` is the method
    as printed.

    Parameters
    ----------
    {n_components_unsupervised}
    {kernel}
    {width}
    {degree_and_coef0}
    {kernel_scaling}
    {n_landmarks}

    Attributes
    ----------
    {solution_attributes}
    {width_}
    {kernel_}
    {input_attributes}

    References
    ----------
    B. Schoelkopf, A. Smola and K.-R. Mueller, "Nonlinear Component Analysis as a Kernel Eigenvalue
    Problem", Neural Computation 10(5), 1998.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from idspace.subspace import KPCA
    >>> X, _ = load_digits(return_X_y=True)
    >>> KPCA(10).fit(X[:300]).transform(X[300:]).shape
    (1497, 10)
    """

    supervised = False
    PRINTED: ClassVar[dict[str, Any]] = {"scaling": "none"}

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: str | KernelFunction = "gaussian",
        width: float | str = "auto",
        gamma: float | None = None,
        degree: float = 2,
        coef0: float = 1,
        scaling: str = "auto",
        n_landmarks: int | str | None = "auto",
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.width = width
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling
        self.n_landmarks = n_landmarks

    def _solve(self, space: Space) -> Solution:
        values, directions = positive_part(space.total)
        count = self._settings.count
        return values[:count], space.project(directions[:, :count])


@with_shared_docs
class KLDA(KernelSubspace):
    """Kernel linear discriminant analysis.

    It finds the directions in which the classes' means hold the largest share of the variance::

        S_b u = lambda (S_t + r I) u

    {kernel_scatters}

    ``KLDA(**KLDA.PRINTED)`` is the method as printed, without the ridge.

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
    G. Baudat and F. Anouar, "Generalized Discriminant Analysis Using a Kernel Approach", Neural
    Computation 12(10), 2000.

    Examples
    --------
    Two concentric circles, which no linear method can separate:

    >>> from sklearn.datasets import make_circles
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from idspace.subspace import KLDA
    >>> X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    >>> model = make_pipeline(KLDA(), KNeighborsClassifier(1)).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    PRINTED: ClassVar[dict[str, Any]] = {"ridge": 0, "scaling": "none", "output": "plain"}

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
        return ratio(space, space.priors, self._settings)


@with_shared_docs
class KLPP(KernelSubspace):
    """Kernel locality preserving projections. It uses no labels.

    It finds the directions in which neighbours stay close. With the samples in the kernel's feature space
    as the columns of X, their neighbour graph S and its diagonal matrix of degrees D::

        X S X' u = lambda (X D X' + r I) u

    ``KLPP(**KLPP.PRINTED)`` is the method as printed, without the ridge.

    Parameters
    ----------
    {n_components_unsupervised}
    n_neighbors : int, default=5
        The number of neighbours of each sample in the graph.
    ridge : float or "auto", default="auto"
        The regularisation r, as a share of the trace of X D X'. "auto" is 0.001.
    {kernel}
    {width}
    {degree_and_coef0}
    {kernel_scaling}
    {n_landmarks}

    Attributes
    ----------
    {solution_attributes}
    {width_}
    {kernel_}
    {input_attributes}

    References
    ----------
    X. He and P. Niyogi, "Locality Preserving Projections", Advances in Neural Information Processing
    Systems 16, 2003.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from idspace.subspace import KLPP
    >>> X, _ = load_digits(return_X_y=True)
    >>> KLPP(10).fit(X[:300]).transform(X[300:]).shape
    (1497, 10)
    """

    supervised = False
    PRINTED: ClassVar[dict[str, Any]] = {"ridge": 0, "scaling": "none"}

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_neighbors: int = 5,
        ridge: float | str = "auto",
        kernel: str | KernelFunction = "gaussian",
        width: float | str = "auto",
        gamma: float | None = None,
        degree: float = 2,
        coef0: float = 1,
        scaling: str = "auto",
        n_landmarks: int | str | None = "auto",
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.ridge = ridge
        self.kernel = kernel
        self.width = width
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling
        self.n_landmarks = n_landmarks

    def _solve(self, space: Space) -> Solution:
        graph = nearest_graph(space.distances, self.n_neighbors)
        degrees = space.scatter(degree_matrix(graph))
        denominator = plus_ridge(degrees, self._settings.ridge * float(degrees.trace()))
        values, directions = leading(space.scatter(graph), denominator, self._settings.count)
        return values, space.project(directions)


@with_shared_docs
class KMFA(KernelSubspace):
    """Kernel marginal Fisher analysis.

    It pulls neighbours of one class together, and pushes the nearest pairs of different classes apart. The
    intrinsic graph joins the former and the penalty graph the latter. With S_c and S_p as their scatters
    per edge::

        S_p u = lambda (S_c + S_p + r I) u

    {kernel_scatters}

    ``KMFA(**KMFA.PRINTED)`` is the method as Wang et al. (2013) use it, without the ridge and with smaller
    graphs.

    Parameters
    ----------
    {n_components}
    k1 : int, default=10
        The number of neighbours of its own class that the intrinsic graph joins to each sample.
    k2 : int, default=400
        The number of nearest pairs with other classes that the penalty graph joins for each class.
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
    S. Yan, D. Xu, B. Zhang, H.-J. Zhang, Q. Yang and S. Lin, "Graph Embedding and Extensions: A General
    Framework for Dimensionality Reduction", IEEE Transactions on Pattern Analysis and Machine Intelligence
    29(1), 2007.

    {wang_2013}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from idspace.subspace import KMFA
    >>> X, y = load_wine(return_X_y=True)
    >>> model = make_pipeline(KMFA(), KNeighborsClassifier(1)).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    PRINTED: ClassVar[dict[str, Any]] = {"k1": 6, "k2": 15, "ridge": 0, "scaling": "none", "output": "plain"}

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k1: int = 10,
        k2: int = 400,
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
        self.k1 = k1
        self.k2 = k2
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
        intrinsic = intrinsic_graph(space.distances, space.labels, self.k1)
        penalty = penalty_graph(space.distances, space.labels, self.k2)
        # Only the intrinsic graph needs balancing: the penalty graph has k2 edges for every class.
        compactness = _scatter_per_edge(space, weighted(space, intrinsic))
        separation = _scatter_per_edge(space, penalty)
        # Adding the numerator to the denominator keeps the eigenvectors, and admits a singular S_c.
        denominator = plus_ridge(compactness + separation, self._settings.ridge * space.variance)
        values, directions = leading(separation, denominator, self._settings.count)
        return values, scaled_output(space, directions, self._settings)


def _scatter_per_edge(space: Space, graph: sparse.csr_array) -> Array:
    """X L X' as a mean over the graph's edges, which puts it on the scale of S_t and so of the ridge."""
    return np.asarray(space.scatter(laplacian(graph)) * len(space.labels) / max(1, graph.sum()))


@with_shared_docs
class KSDA(KernelSubspace):
    """Kernel semi-supervised discriminant analysis.

    It is `KLDA` with a penalty on the roughness J = X L X', where L is the Laplacian of a neighbour graph
    over all samples, labelled or not::

        S_b u = lambda (S_t + beta J + r I) u

    {kernel_scatters}
    The scatter that the output whitens includes beta J.

    ``KSDA(**KSDA.PRINTED)`` is the method as printed, without the ridge, the consistent graph and
    self-training.

    Parameters
    ----------
    {n_components}
    {manifold_graph}
    {unlabeled}
    {self_training}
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
    {cai_2007}

    {wang_2013}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from idspace.subspace import KSDA
    >>> X, y = load_wine(return_X_y=True)
    >>> y[::2] = -1  # Half of the samples have no label.
    >>> model = KSDA(unlabeled=-1).fit(X, y)
    >>> model.classes_
    array([0, 1, 2])
    >>> model.transform(X).shape
    (178, 2)
    """

    PRINTED: ClassVar[dict[str, Any]] = {
        "beta": 1,
        "graph": "knn",
        "self_training": 0,
        "ridge": 0,
        "scaling": "none",
        "output": "plain",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        beta: float = 0.1,
        n_neighbors: int = 5,
        graph: str = "consistent",
        unlabeled: object = None,
        self_training: float = 0.8,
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
        self.beta = beta
        self.n_neighbors = n_neighbors
        self.graph = graph
        self.unlabeled = unlabeled
        self.self_training = self_training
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
        penalty = self.beta * roughness(space, self.n_neighbors, self.graph)
        return ratio(space, space.priors, self._settings, penalty)
