"""Manifold adaptive kernel semi-supervised discriminant analysis."""

from typing import Any, ClassVar

from idspace.subspace.adaptive_kernel import deformation_matrix
from idspace.subspace.criteria import Solution, discrepancy
from idspace.subspace.eigen import plus_ridge
from idspace.subspace.kernel_base import KernelSubspace
from idspace.subspace.kernels import KernelFunction
from idspace.subspace.spaces import Space


class MAKSDA(KernelSubspace):
    """max between S_b - S_t - beta X L X', in the space of the manifold adaptive kernel (equation 36).

    That kernel is the base kernel under the norm I + deformation X M X', with the M of equation 34,
    so it enters as the eigenproblem's constraint. `deformation=0` gives the base kernel.

    The printed `between=1` has no positive eigenvalue, and picks the directions in which the data hardly
    varies. As printed: `MAKSDA(**MAKSDA.PRINTED)`. docs/estimators.md describes the other parameters.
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
        roughness, norm = self.beta * space.roughness(self.n_neighbors, self.graph), None
        if self.deformation:
            bend = self.deformation * deformation_matrix(space.distances, space.labels, self.k1, self.k2)
            norm = plus_ridge(space.nodes.T @ bend @ space.nodes, 1)
        return discrepancy(space, self.between, roughness, self._settings, norm)
