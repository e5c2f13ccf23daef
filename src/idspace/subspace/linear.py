"""MMC, PCA+LDA and SDA. docs/estimators.md describes the parameters that estimators share."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from idspace.subspace.criteria import Solution, discrepancy, ratio, scaled_output
from idspace.subspace.eigen import leading, plus_ridge, positive_part
from idspace.subspace.linear_base import LinearSubspace
from idspace.subspace.spaces import Space


class MMC(LinearSubspace):
    """Maximum margin criterion: max tr(S_b - S_w), by Algorithm 1 of the MMC paper.

    Whitens S_t + ridge, then diagonalises S_b = sum_c (m_c - m)(m_c - m)'. Directions whose eigenvalue
    is under `threshold` are dropped. As printed: `MMC(**MMC.PRINTED)`, for which Euclidean distance is
    the Mahalanobis distance of equation 6.
    """

    PRINTED: ClassVar[dict[str, Any]] = {
        "ridge": 0,
        "scaling": "none",
        "threshold": 0.5,
        "output": "mahalanobis",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        ridge: float | str = "auto",
        scaling: str = "auto",
        threshold: float = 0.0,
        output: str = "weighted",
        whiten_between: float = 1,
        balanced: bool = False,
    ) -> None:
        self.n_components = n_components
        self.ridge = ridge
        self.scaling = scaling
        self.threshold = threshold
        self.output = output
        self.whiten_between = whiten_between
        self.balanced = balanced

    def _solve(self, space: Space) -> Solution:
        values, projection = ratio(space, np.ones(len(space.counts)), self._settings)
        values = values[values >= self.threshold]
        return values, projection.rescaled(np.ones(len(values)))


class PCALDA(LinearSubspace):
    """LDA on the leading principal components: Algorithm 2 of the MMC paper.

    `n_principal` is their number: "classes" as printed, or "auto" for those whose variance is above the
    ridge. `class_sums` weighs every class alike, as equation 3 does. As printed: `PCALDA(**PCALDA.PRINTED)`.
    """

    PRINTED: ClassVar[dict[str, Any]] = {
        "n_principal": "classes",
        "class_sums": True,
        "ridge": 0,
        "scaling": "none",
        "output": "mahalanobis",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_principal: int | str = "auto",
        class_sums: bool = False,
        ridge: float | str = "auto",
        scaling: str = "auto",
        output: str = "weighted",
        whiten_between: float = 1,
        balanced: bool = False,
    ) -> None:
        self.n_components = n_components
        self.n_principal = n_principal
        self.class_sums = class_sums
        self.ridge = ridge
        self.scaling = scaling
        self.output = output
        self.whiten_between = whiten_between
        self.balanced = balanced

    def _solve(self, space: Space) -> Solution:
        classes, ridge = len(space.counts), self._settings.ridge * space.variance
        between, total = space.between, space.total
        if self.class_sums and not self.balanced:
            shares = space.balancing_weights
            between, total = space.means.T @ space.means / classes, space.scatter(sparse.diags_array(shares))
        variances, principal = positive_part(total)
        named = {"classes": classes, "auto": max(classes, np.count_nonzero(variances > ridge))}
        principal = principal[
            :, : named[self.n_principal] if isinstance(self.n_principal, str) else self.n_principal
        ]
        # S_b against S_t has the eigenvectors of S_b against S_w, and S_t is never singular here.
        between, total = (principal.T @ scatter @ principal for scatter in (between, total))
        values, directions = leading(between, plus_ridge(total, ridge), self._settings.count)
        return values, scaled_output(space, principal @ directions, self._settings)


class SDA(LinearSubspace):
    """Semi-supervised discriminant analysis, with J = X L X' over a graph of all samples.

    "ratio": max S_b / (S_t + beta J + ridge), equation 12 of the MAKSDA paper.
    "discrepancy": max between S_b - S_t - beta J, equation 15. As printed: `SDA(**SDA.PRINTED)`.
    Samples whose label is `unlabeled` enter through J alone.
    """

    PRINTED: ClassVar[dict[str, Any]] = {
        "beta": 1,
        "between": 1,
        "graph": "knn",
        "ridge": 0,
        "scaling": "none",
        "output": "plain",
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        criterion: str = "ratio",
        beta: float = 0.1,
        between: float | str = "auto",
        n_neighbors: int = 5,
        graph: str = "consistent",
        unlabeled: object = None,
        ridge: float | str = "auto",
        scaling: str = "auto",
        output: str = "weighted",
        whiten_between: float = 1,
        balanced: bool = False,
    ) -> None:
        self.n_components = n_components
        self.criterion = criterion
        self.beta = beta
        self.between = between
        self.n_neighbors = n_neighbors
        self.graph = graph
        self.unlabeled = unlabeled
        self.ridge = ridge
        self.scaling = scaling
        self.output = output
        self.whiten_between = whiten_between
        self.balanced = balanced

    def _solve(self, space: Space) -> Solution:
        roughness = self.beta * space.roughness(self.n_neighbors, self.graph)
        if self.criterion == "ratio":
            return ratio(space, space.priors, self._settings, roughness)
        return discrepancy(space, self.between, roughness, self._settings)
