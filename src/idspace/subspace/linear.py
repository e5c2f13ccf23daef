"""The linear estimators: MMC, PCA+LDA and SDA."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from idspace.arrays import Array
from idspace.subspace.criteria import Solution, discrepancy, ratio, scaled_output
from idspace.subspace.docstrings import with_shared_docs
from idspace.subspace.eigen import leading, plus_ridge, positive_part
from idspace.subspace.graphs import roughness
from idspace.subspace.linear_base import LinearSubspace
from idspace.subspace.spaces import Space


@with_shared_docs
class MMC(LinearSubspace):
    """Linear discriminant analysis by the maximum margin criterion, tr(S_b - S_w).

    It follows Algorithm 1 of Balazia and Sojka (2016), which whitens the total scatter and then
    diagonalises the scatter of the class means m_c about the mean m::

        sum_c (m_c - m)(m_c - m)' u = lambda (S_t + r I) u

    {scatters}

    ``MMC(**MMC.PRINTED)`` is the method as printed, for which Euclidean distance between templates is the
    Mahalanobis distance of equation 6. The default adds the ridge, because whitening noise ruins data with
    many features, and has no threshold, because that can leave no direction.

    Parameters
    ----------
    {n_components}
    {ridge}
    {linear_scaling}
    threshold : float, default=0
        Directions whose eigenvalue lambda is below it are dropped. The paper has 1/2.
    {output}
    {balanced}

    Attributes
    ----------
    {classes_}
    {solution_attributes}
    {input_attributes}

    References
    ----------
    {balazia_2016}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from idspace.subspace import MMC
    >>> X, y = load_wine(return_X_y=True)
    >>> model = make_pipeline(MMC(), KNeighborsClassifier(1)).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True

    It can also learn a batch at a time, and a batch may bring new classes:

    >>> mmc = MMC().partial_fit(X[y < 2], y[y < 2])
    >>> mmc.partial_fit(X[y == 2], y[y == 2]).transform(X).shape
    (178, 2)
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
        kept = values[values >= self.threshold]
        return kept, projection.rescaled(np.ones(len(kept)))


@with_shared_docs
class PCALDA(LinearSubspace):
    """Linear discriminant analysis on the leading principal components.

    It follows Algorithm 2 of Balazia and Sojka (2016). With the principal axes as the columns of P, the
    directions are P v, where::

        P' S_b P v = lambda P' (S_t + r I) P v

    {scatters}

    ``PCALDA(**PCALDA.PRINTED)`` is the method as printed.

    Parameters
    ----------
    {n_components}
    n_principal : int, "auto" or "classes", default="auto"
        The number of principal components. "classes" takes one for each class, as the paper does. "auto"
        takes all whose variance is above r, and at least one for each class.
    class_sums : bool, default=False
        Whether the criterion takes the scatters of the paper's equation 3, in which every class weighs
        alike but the mean is that of all samples. The output is still scaled by the scatter of all samples.
        It has no effect with `balanced`.
    {ridge}
    {linear_scaling}
    {output}
    {balanced}

    Attributes
    ----------
    {classes_}
    {solution_attributes}
    {input_attributes}

    References
    ----------
    {balazia_2016}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from idspace.subspace import PCALDA
    >>> X, y = load_wine(return_X_y=True)
    >>> model = make_pipeline(PCALDA(n_principal=8), KNeighborsClassifier(1)).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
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

    @property
    def fits_scatters(self) -> bool:
        """Whether `fit_scatters` will do. The paper's class sums need the samples."""
        return super().fits_scatters and (self.balanced or not self.class_sums)

    def _solve(self, space: Space) -> Solution:
        settings = self._settings
        ridge = settings.ridge * space.variance
        between, total = self._scatters(space)
        variances, axes = positive_part(total)
        axes = axes[:, : self._count_principal(variances, ridge)]
        # S_b against S_t has the same eigenvectors as S_b against S_w, and S_t is never singular here.
        denominator = plus_ridge(axes.T @ total @ axes, ridge)
        values, directions = leading(axes.T @ between @ axes, denominator, settings.count)
        return values, scaled_output(space, axes @ directions, settings)

    def _scatters(self, space: Space) -> tuple[Array, Array]:
        """The criterion's S_b and S_t."""
        if self.class_sums and not self.balanced:
            between = space.means.T @ space.means / len(space.counts)
            return between, space.scatter(sparse.diags_array(space.balancing_weights))
        return space.between, space.total

    def _count_principal(self, variances: Array, ridge: float) -> int:
        if not isinstance(self.n_principal, str):
            return self.n_principal
        if self.n_principal == "classes":
            return len(self.classes_)
        return max(len(self.classes_), int(np.count_nonzero(variances > ridge)))


@with_shared_docs
class SDA(LinearSubspace):
    """Semi-supervised discriminant analysis, which keeps neighbouring samples close.

    The roughness J = X L X' comes from the Laplacian L of a neighbour graph over all samples, and
    unlabelled samples enter through it alone. The two criteria are equations 12 and 15 of Wang et al.
    (2013)::

        ratio          S_b u = lambda (S_t + beta J + r I) u
        discrepancy    (between S_b - S_t - beta J) u = lambda u

    {scatters}
    Under "ratio", the scatter that the output whitens includes beta J.

    ``SDA(**SDA.PRINTED)`` is the method as printed.

    Parameters
    ----------
    {n_components}
    criterion : {"ratio", "discrepancy"}, default="ratio"
        Which of the two problems is solved.
    {manifold_graph}
    {between}
    {unlabeled}
    {ridge}
    {linear_scaling}
    {output}
    {balanced}

    Attributes
    ----------
    {classes_}
    {solution_attributes}
    {input_attributes}

    References
    ----------
    {cai_2007}

    {wang_2013}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from idspace.subspace import SDA
    >>> X, y = load_wine(return_X_y=True)
    >>> y[::2] = -1  # Half of the samples have no label.
    >>> model = SDA(unlabeled=-1).fit(X, y)
    >>> model.classes_
    array([0, 1, 2])
    >>> model.transform(X).shape
    (178, 2)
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

    @property
    def fits_scatters(self) -> bool:
        """Never, since the neighbour graph needs the samples."""
        return False

    def _solve(self, space: Space) -> Solution:
        penalty = self.beta * roughness(space, self.n_neighbors, self.graph)
        if self.criterion == "ratio":
            return ratio(space, space.priors, self._settings, penalty)
        return discrepancy(space, self.between, penalty, self._settings)
