"""Manifold adaptive kernel semi-supervised discriminant analysis."""

from typing import Any, ClassVar

from idspace.subspace.adaptive_kernel import deformation_matrix
from idspace.subspace.criteria import Solution, discrepancy
from idspace.subspace.docstrings import with_shared_docs
from idspace.subspace.eigen import plus_ridge
from idspace.subspace.graphs import roughness
from idspace.subspace.kernel_base import KernelSubspace
from idspace.subspace.kernels import KernelFunction
from idspace.subspace.spaces import Space


@with_shared_docs
class MAKSDA(KernelSubspace):
    """Manifold adaptive kernel semi-supervised discriminant analysis.

    It maximises a discrepancy in the space of the `ManifoldAdaptiveKernel`, as in equation 36 of Wang et
    al. (2013). That space is the base kernel's under another norm, so the problem is::

        (between S_b - S_t - beta J) u = lambda (I + deformation X M X') u

    {kernel_scatters}
    The columns of X are the samples there. J = X L X' is the roughness over a neighbour graph of all
    samples, labelled or not. M is the matrix of equation 34, which `balanced` does not change. The ridge
    enters only the choice of `between` and the scaling of the output.

    ``MAKSDA(**MAKSDA.PRINTED)`` is the method as printed. The default differs in `between`, the consistent
    graph and self-training.

    Parameters
    ----------
    {n_components}
    {deformation}
    {between}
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
    {wang_2013}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from idspace.subspace import MAKSDA
    >>> X, y = load_wine(return_X_y=True)
    >>> y[::2] = -1  # Half of the samples have no label.
    >>> model = MAKSDA(unlabeled=-1).fit(X, y)
    >>> model.classes_
    array([0, 1, 2])
    >>> model.transform(X).shape
    (178, 2)
    """

    PRINTED: ClassVar[dict[str, Any]] = {
        "between": 1,
        "beta": 1,
        "graph": "knn",
        "self_training": 0,
        "scaling": "none",
        "output": "plain",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k1: int = 6,
        k2: int = 15,
        deformation: float = 1,
        between: float | str = "auto",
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
        self.k1 = k1
        self.k2 = k2
        self.deformation = deformation
        self.between = between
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
        norm = None
        if self.deformation:
            m = self.deformation * deformation_matrix(space.distances, space.labels, self.k1, self.k2)
            norm = plus_ridge(space.nodes.T @ m @ space.nodes, 1)
        return discrepancy(space, self.between, penalty, self._settings, norm)
