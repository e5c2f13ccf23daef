"""What all the estimators share: reading the input, keeping the solution, and transforming."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from idspace.arrays import Array
from idspace.subspace.criteria import Settings
from idspace.subspace.labels import class_numbers, is_labelled
from idspace.subspace.parameters import check_parameters
from idspace.subspace.projection import Projection
from idspace.subspace.tuning import USUAL_RIDGE

FLOATS = [np.float64, np.float32]  # input of any other type is converted to the first
UNSUPERVISED_COMPONENTS = 100  # the default where there are no classes to count


class Subspace(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The base of all estimators of this package. `supervised` says whether one uses labels."""

    supervised = True
    n_components: int | None
    classes_: Array

    # These values hold for the estimators that do not take them as parameters.
    ridge: float | str = USUAL_RIDGE
    output: str = "plain"
    whiten_between: float = 1
    balanced: bool = False
    unlabeled: object = None

    def transform(self, X: ArrayLike) -> Array:
        """Project samples onto the subspace.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The samples. For a precomputed kernel, their kernel values against the training samples.

        Returns
        -------
        templates : ndarray of shape (n_samples, n_components_)
            The samples' coordinates in the subspace.
        """
        check_is_fitted(self, "projection_")
        return self.projection_(validate_data(self, X, reset=False, dtype=FLOATS))

    def _read(
        self,
        X: ArrayLike,
        y: ArrayLike | None,
        groups: ArrayLike | None,
        first: bool = True,
        allowed: ArrayLike | None = None,
    ) -> tuple[Array, Array, Array | None]:
        """Check the parameters and the input, and set `classes_`, or extend it after the `first` batch.

        Returns the samples, their labels and their groups. A label is an index into `classes_`, or -1 for
        an unlabelled sample. To an unsupervised estimator, all samples are of one class.
        """
        check_parameters(self.get_params(deep=False))
        if not self.supervised:
            samples = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
            return samples, np.zeros(len(samples), int), None

        samples, targets = validate_data(self, X, y, dtype=FLOATS, reset=first)
        check_consistent_length(samples, groups)
        labelled = is_labelled(targets, self.unlabeled)
        classes = np.unique(targets[labelled])
        if allowed is not None:
            unexpected = classes[~np.isin(classes, allowed)]
            if unexpected.size:
                raise ValueError(f"y has labels that are not in classes: {unexpected.tolist()}")
        if not first:
            classes = np.concatenate([self.classes_, np.setdiff1d(classes, self.classes_)])
        self.classes_ = classes
        labels = class_numbers(targets, labelled, classes)
        return samples, labels, None if groups is None else np.asarray(groups)

    def _require_contrast(self, samples: Array) -> None:
        """Refuse data in which there is nothing to tell apart."""
        if self.supervised and len(self.classes_) < 2:
            raise ValueError(f"at least 2 labelled classes are needed; y has {len(self.classes_)} class(es)")
        # Comparing two samples nearly always settles it, and saves a pass over them all.
        if np.array_equal(samples[0], samples[-1]) and not np.ptp(samples, axis=0).any():
            raise ValueError("all samples are the same, so there is nothing to learn")

    @property
    def fits_scatters(self) -> bool:
        """Whether it can learn from scatter matrices alone, as only some linear estimators can."""
        return False

    @property
    def _precomputed(self) -> bool:
        return str(getattr(self, "kernel", None)) == "precomputed"

    @property
    def _ridge_unit(self) -> float:
        """The share of the total variance that a ridge of 1 stands for."""
        return 1 / len(self.classes_) if self.balanced else 1

    @property
    def _fixed_ridge(self) -> float | None:
        """The given ridge as a share of the total variance, or None if it is to be chosen."""
        return None if isinstance(self.ridge, str) else self.ridge * self._ridge_unit

    def _settle_ridge(self, chosen: float) -> None:
        """Set `ridge_` to the given ridge, or else to the `chosen` share of the total variance."""
        self.ridge_ = chosen / self._ridge_unit if isinstance(self.ridge, str) else self.ridge

    @property
    def _settings(self) -> Settings:
        """What the criteria need to know, once `ridge_` is settled."""
        default_count = len(self.classes_) - 1 if self.supervised else UNSUPERVISED_COMPONENTS
        return Settings(
            count=self.n_components or default_count,
            ridge=self.ridge_ * self._ridge_unit,
            output=self.output,
            whiten_between=self.whiten_between,
        )

    def _keep(self, values: Array, projection: Projection) -> None:
        """Store the solution. An eigenvector's sign is arbitrary, so its largest weight is made positive."""
        if not values.size:
            raise ValueError("no direction meets the criterion: the kernel or threshold leaves none")
        largest_rows = np.abs(projection.weights).argmax(axis=0)
        largest_weights = projection.weights[largest_rows, np.arange(len(values))]
        self.projection_ = projection.rescaled(np.where(largest_weights < 0, -1, 1))
        self.eigenvalues_ = values
        self.n_components_ = len(values)
        self._n_features_out = len(values)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "projection_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        tags.input_tags.pairwise = self._precomputed
        return tags
