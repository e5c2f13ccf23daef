"""The MAKSDA paper's kernel baselines. docs/estimators.md describes the parameters that they share."""

from typing import Any, ClassVar

from scipy import sparse

from idspace.subspace.criteria import Solution, ratio, scaled_output
from idspace.subspace.eigen import leading, plus_ridge, positive_part
from idspace.subspace.graphs import intrinsic_graph, laplacian, nearest_graph, penalty_graph
from idspace.subspace.kernel_base import KernelSubspace
from idspace.subspace.kernels import KernelFunction
from idspace.subspace.spaces import Space


class KPCA(KernelSubspace):
    """Kernel principal components: max S_t. It uses no labels."""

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
        return values[: self._settings.count], space.project(directions[:, : self._settings.count])


class KLDA(KernelSubspace):
    """Kernel linear discriminant analysis: max S_b / (S_t + ridge)."""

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


class KLPP(KernelSubspace):
    """Kernel locality preserving projections: max X S X' / (X D X' + ridge). It uses no labels.

    S is the graph of `n_neighbors` nearest neighbours, and D holds its degrees.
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
        degrees = space.scatter(sparse.diags_array(graph.sum(axis=1)))
        denominator = plus_ridge(degrees, self._settings.ridge * degrees.trace())
        values, directions = leading(space.scatter(graph), denominator, self._settings.count)
        return values, space.project(directions)


class KMFA(KernelSubspace):
    """Kernel marginal Fisher analysis: max X L_p X' / (X L_c X' + ridge).

    L_c joins each sample to its `k1` nearest of the same class, and L_p each class's `k2` nearest pairs
    with other classes.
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
        graphs = (
            space.weighted(intrinsic_graph(space.distances, space.labels, self.k1)),
            penalty_graph(space.distances, space.labels, self.k2),
        )
        # Each graph's scatter is per edge, which is the scale of S_t and so of the ridge.
        compact, apart = (
            space.scatter(laplacian(graph)) * len(space.labels) / max(1, graph.sum()) for graph in graphs
        )
        # Adding the numerator to the denominator keeps the eigenvectors, and admits a singular X L_c X'.
        denominator = plus_ridge(compact + apart, self._settings.ridge * space.variance)
        values, directions = leading(apart, denominator, self._settings.count)
        return values, scaled_output(space, directions, self._settings)


class KSDA(KernelSubspace):
    """Kernel semi-supervised discriminant analysis: max S_b / (S_t + beta X L X' + ridge).

    L is the Laplacian of a neighbour graph over all samples, those whose label is `unlabeled` included.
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
        roughness = self.beta * space.roughness(self.n_neighbors, self.graph)
        return ratio(space, space.priors, self._settings, roughness)
