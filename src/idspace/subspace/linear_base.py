"""Fitting a linear estimator, at once or a batch at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array
from idspace.subspace.base import Subspace
from idspace.subspace.criteria import Solution
from idspace.subspace.gram_space import GramSpace
from idspace.subspace.kernels import Scaling, rough_centre
from idspace.subspace.landmarks import EXACT_UP_TO
from idspace.subspace.memory import check_memory
from idspace.subspace.moments import Moments
from idspace.subspace.parameters import check_parameters
from idspace.subspace.precision import working_dtype
from idspace.subspace.projection import Projection
from idspace.subspace.reservoir import Reservoir
from idspace.subspace.scatters import Scatters
from idspace.subspace.spaces import FeatureSpace, Space
from idspace.subspace.tuning import USUAL_RIDGE, Trial, Validation, scalings_to_try, search

MATRICES_HELD = 6  # about how many square matrices a fit holds at once


class LinearSubspace(Subspace, ABC):
    """The base of the linear estimators. A subclass states its criterion in `_solve`."""

    # Under metadata routing, `groups` is usually meant for the splitter, so it is taken only on request.
    __metadata_request__fit: ClassVar = {"groups": False}
    __metadata_request__partial_fit: ClassVar = {"groups": False}

    scaling: str
    _moments: Moments | None

    @abstractmethod
    def _solve(self, space: Space) -> Solution:
        """The eigenvalues of the criterion, and the projection onto its directions."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn the subspace.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training samples.
        y : array-like of shape (n_samples,)
            The class of each sample.
        groups : array-like of shape (n_samples,), default=None
            Samples of one group, such as a recording, are left out together when `ridge` and `scaling` are
            chosen. Under metadata routing, ask for it with ``set_fit_request(groups=True)``.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        samples, labels, group_ids = self._read(X, y, groups)
        self._require_contrast(samples)
        check_memory(min(samples.shape), MATRICES_HELD, "use fewer samples or fewer features")
        self._moments = None
        n_samples, n_features = samples.shape
        if n_features > n_samples:
            space = self._gram_space(samples, labels, group_ids)
        else:
            self._remember(samples, labels, group_ids)
            self._tune_on_subset()
            dtype = working_dtype(samples, self._settings.ridge)
            space = self._feature_space(self._accumulate(samples, labels, dtype), dtype)
        self._keep(*self._solve(space))
        return self

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, *, classes: ArrayLike | None = None
    ) -> Self:
        """Learn from one more batch, which may bring new classes.

        The estimator keeps a square matrix of the features, and up to 5,000 samples for neighbour graphs
        and automatic choices. It can transform once it has seen two classes.

        The result is that of one `fit` on all batches, with one exception. With ``balanced=True`` it is
        exact only if each batch brings whole new classes, or enlarges all known classes in the same
        proportion. Otherwise the class means are still exact, but a class that grew faster than the others
        has somewhat more than its share of the within-class scatter.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples of this batch.
        y : array-like of shape (n_samples,)
            The class of each sample.
        groups : array-like of shape (n_samples,), default=None
            As for `fit`. A group does not reach across batches.
        classes : array-like of shape (n_classes,), default=None
            The labels that `y` may hold, as scikit-learn's incremental classifiers take them. It is never
            required, and a class enters `classes_` only with its first sample.

        Returns
        -------
        self : object
            The updated estimator.
        """
        first = not hasattr(self, "classes_")
        if not first and self._moments is None:
            raise ValueError(
                "the earlier fit kept no class means and scatter: use partial_fit from the start"
            )
        if not first and self._moments is not None and self._moments.balanced != self.balanced:
            raise ValueError("balanced cannot change between batches: fit again from the start")
        samples, labels, group_ids = self._read(X, y, groups, first, classes)
        if first:
            self._moments = None
            check_memory(samples.shape[1], MATRICES_HELD, "use fit, which works on the Gram matrix")
        self._remember(samples, labels, group_ids)
        # Later batches may lower the ridge, so it cannot be relied on to hide the rounding of float32.
        moments = self._accumulate(samples, labels, np.float64)
        if len(self.classes_) > 1:
            self._tune_on_subset()
            self._keep(*self._solve(self._feature_space(moments, np.float64)))
        return self

    @property
    def fits_scatters(self) -> bool:
        """Whether `fit_scatters` will do: nothing is left to be chosen, and no sample is needed."""
        return not isinstance(self.ridge, str) and self.scaling in ("none", "features")

    def fit_scatters(self, scatters: Scatters) -> Self:
        """Learn the subspace from scatter matrices alone, however many samples and classes went into them.

        Parameters
        ----------
        scatters : Scatters
            Of two classes or more, gathered with the same `balanced` as this estimator has.

        Returns
        -------
        self : object
            The fitted estimator. Its `classes_` are numbers, in the order in which they were added.
        """
        check_parameters(self.get_params(deep=False))
        if scatters.n_classes < 2 or scatters.balanced != self.balanced:
            raise ValueError(f"the scatters must be of 2 classes or more, with balanced={self.balanced}")
        self.classes_ = np.arange(scatters.n_classes)
        if not self.fits_scatters:
            raise ValueError("this needs the samples: use fit, or else MMC with a given ridge and scaling")
        self.n_features_in_ = len(scatters.origin)
        self.scaling_, self.ridge_, self._moments = self.scaling, float(self.ridge), None
        no_samples, no_labels = np.empty((0, self.n_features_in_)), np.empty(0, int)
        space = FeatureSpace(scatters, self.scaling == "features", no_samples, no_labels, np.float64)
        self._keep(*self._solve(space))
        return self

    def _gram_space(self, samples: Array, labels: Array, groups: Array | None) -> Space:
        """The space for more features than samples, where the Gram matrix is smaller than the scatter."""

        @cache
        def gram_and_map(mode: str, in_float32: bool) -> tuple[Array, Projection]:
            scaling = Scaling.fit(samples, mode, dtype=np.float32 if in_float32 else np.float64)
            scaled = scaling(samples)
            return scaled @ scaled.T, Projection(scaling, basis=scaled)

        def gram_of(mode: str, rows: Array) -> Array:
            gram, _ = gram_and_map(mode, in_float32)
            return np.asarray(gram[np.ix_(rows, rows)], float)

        # The ridge is chosen on the matrix that the fit will use, so its precision must be guessed first.
        likely_ridge = USUAL_RIDGE if self._fixed_ridge is None else self._fixed_ridge
        in_float32 = working_dtype(samples, likely_ridge) is np.float32
        self._tune(samples, labels, groups, gram_of)
        if in_float32 and working_dtype(samples, self._settings.ridge) is np.float64:
            in_float32 = False
            self._tune(samples, labels, groups, gram_of)
        gram, feature_map = gram_and_map(self.scaling_, in_float32)
        return GramSpace(gram, labels, feature_map, self.balanced)

    def _remember(self, samples: Array, labels: Array, groups: Array | None) -> None:
        """Offer a batch to the subset that graphs and automatic choices use."""
        if self._moments is None:
            self._reservoir = Reservoir(EXACT_UP_TO)
        self._reservoir.add(samples, labels, groups)

    def _accumulate(self, samples: Array, labels: Array, dtype: type[np.floating]) -> Moments:
        """Add a batch to the moments."""
        if self._moments is None:
            self._moments = Moments(rough_centre(samples, dtype), self.balanced)
        self._moments.expect(labels)
        self._moments.add(samples, labels, dtype)
        return self._moments

    def _feature_space(self, moments: Moments, dtype: type[np.floating]) -> Space:
        """The space of all samples so far."""
        subset = self._reservoir
        return FeatureSpace(moments, self.scaling_ == "features", subset.samples, subset.labels, dtype)

    def _tune_on_subset(self) -> None:
        subset = self._reservoir

        def gram_of(mode: str, rows: Array) -> Array:
            scaled = Scaling.fit(subset.samples, mode)(subset.samples[rows])
            return np.asarray(scaled @ scaled.T)

        self._tune(subset.samples, subset.labels, subset.groups, gram_of, subset.share)

    def _tune(
        self,
        samples: Array,
        labels: Array,
        groups: Array | None,
        gram_of: Callable[[str, Array], Array],
        share: float = 1,
    ) -> None:
        """Set `scaling_` and `ridge_`, judged on `samples`, which are a `share` of all training samples.

        `gram_of(mode, rows)` gives the Gram matrix of some of the samples under a scaling.
        """
        if self.scaling == "samples":
            raise ValueError('scaling="samples" is not linear: use KLDA(kernel="linear", scaling="samples")')
        modes = scalings_to_try(samples, per_sample=False) if self.scaling == "auto" else [self.scaling]
        ridge = self._fixed_ridge
        if ridge is not None and len(modes) == 1:
            self.scaling_ = modes[0]
            self._settle_ridge(ridge)
            return

        validate = Validation(labels, groups)

        def attempt(mode: str, _width: float) -> Trial:
            return validate(gram_of(mode, validate.rows), ridge)

        choice = search(attempt, modes, widths=[1])
        self.scaling_ = choice.scaling
        # The ridge acts as a prior, whose weight falls in proportion as samples are added.
        self._settle_ridge(choice.ridge * share)
