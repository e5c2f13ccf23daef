"""What all the estimators share: checking input, coding labels, and transforming."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from idspace.arrays import Array
from idspace.subspace.criteria import Settings
from idspace.subspace.projection import Projection
from idspace.subspace.tuning import USUAL_RIDGE

Rule = tuple[str, Callable[[Any], bool]]
COUNT: Rule = "a whole number from 1", lambda value: isinstance(value, Integral) and int(value) >= 1
NUMBER: Rule = "a number", lambda value: isinstance(value, Real) and bool(np.isfinite(float(value)))
FROM_ZERO: Rule = "a number from 0", lambda value: NUMBER[1](value) and value >= 0
POSITIVE: Rule = "a number above 0", lambda value: NUMBER[1](value) and value > 0
SHARE: Rule = "a number from 0 to 1", lambda value: FROM_ZERO[1](value) and value <= 1
# What a parameter may be, in whichever estimator: a rule for numbers, then the other values.
ALLOWED: dict[str, tuple[Rule | None, tuple[object, ...]]] = {
    **dict.fromkeys(["k1", "k2", "n_neighbors", "max_iter"], (COUNT, ())),
    **dict.fromkeys(["beta", "deformation", "threshold", "tol", "whiten_between"], (FROM_ZERO, ())),
    **dict.fromkeys(
        ["balanced", "class_sums"], (("True or False", lambda value: isinstance(value, bool | np.bool_)), ())
    ),
    "n_components": (COUNT, (None,)),
    "n_landmarks": (COUNT, ("auto", None)),
    "n_principal": (COUNT, ("auto", "classes")),
    "ridge": (FROM_ZERO, ("auto",)),
    "between": (POSITIVE, ("auto",)),
    "width": (POSITIVE, ("auto", "mean-distance")),
    "gamma": (POSITIVE, (None,)),
    "degree": (POSITIVE, ()),
    "coef0": (NUMBER, ()),
    "self_training": (SHARE, ()),
    "scaling": (None, ("auto", "none", "features", "samples")),
    "graph": (None, ("consistent", "knn")),
    "criterion": (None, ("ratio", "discrepancy")),
    "solver": (None, ("ridge", "direct")),
    "output": (None, ("weighted", "plain", "mahalanobis")),
}
FLOATS = [np.float64, np.float32]


class Subspace(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    supervised = True
    n_components: int | None
    # For the estimators that do not take these as parameters.
    ridge: float | str = USUAL_RIDGE
    output: str = "plain"
    whiten_between: float = 1
    balanced: bool = False

    def transform(self, X: ArrayLike) -> Array:
        """The templates of `X`, shape (n_samples, n_components_)."""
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
        """Checked samples, each one's class as an index into `classes_` or -1 if unlabelled, and groups."""
        check_parameters(self)
        if not self.supervised:
            samples = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
            return samples, np.zeros(len(samples), int), None
        marker = getattr(self, "unlabeled", None)
        samples, targets = validate_data(self, X, y, dtype=FLOATS, reset=first)
        check_consistent_length(samples, groups)
        known = np.ones(len(targets), bool)
        if marker is not None:
            known = targets.astype(str) != str(marker) if targets.dtype.kind in "OUS" else targets != marker
        if targets.dtype.kind == "f" and (targets % 1).any():
            raise ValueError("Unknown label type: continuous. y must hold one class label for each sample.")
        if targets.dtype.kind == "O" and not all(isinstance(label, str) for label in targets[known]):
            raise ValueError("Unknown label type: labels of dtype object must all be strings")
        names, codes = np.unique(targets[known], return_inverse=True)
        if allowed is not None:
            unexpected = names[~np.isin(names, allowed)]
            if unexpected.size:
                raise ValueError(f"y has labels that are not in classes: {unexpected.tolist()}")
        self.classes_: Array = (
            names if first else np.concatenate([self.classes_, np.setdiff1d(names, self.classes_)])
        )
        order = np.argsort(self.classes_)
        labels = np.full(len(targets), -1)
        labels[known] = order[np.searchsorted(self.classes_, names, sorter=order)][codes]
        return samples, labels, None if groups is None else np.asarray(groups)

    def _require_contrast(self, samples: Array) -> None:
        if self.supervised and len(self.classes_) < 2:
            raise ValueError(f"at least 2 labelled classes are needed; y has {len(self.classes_)} class(es)")
        if not (samples[-1] != samples[0]).any() and not np.ptp(samples, axis=0).any():
            raise ValueError("all samples are the same, so there is nothing to learn")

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
        count = self.n_components or (len(self.classes_) - 1 if self.supervised else 100)
        return Settings(count, self.ridge_ * self._ridge_unit, self.output, self.whiten_between)

    def _keep(self, values: Array, projection: Projection) -> None:
        """Store the result, with each direction's sign fixed by its largest weight."""
        if not values.size:
            raise ValueError("no direction meets the criterion: the kernel or threshold leaves none")
        largest = projection.weights[np.abs(projection.weights).argmax(axis=0), np.arange(len(values))]
        self.projection_ = projection.rescaled(np.where(largest < 0, -1, 1))
        self.eigenvalues_ = values
        self.n_components_ = self._n_features_out = len(values)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "projection_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        tags.input_tags.pairwise = str(getattr(self, "kernel", None)) == "precomputed"
        return tags


def check_parameters(estimator: BaseEstimator) -> None:
    for name, value in estimator.get_params(deep=False).items():
        if name in ALLOWED:
            rule, others = ALLOWED[name]
            if not ((rule and rule[1](value)) or (isinstance(value, str | None) and value in others)):
                choices = [*(rule[:1] if rule else ()), *map(repr, others)]
                raise ValueError(f"{name} must be {' or '.join(choices)}, not {value!r}")
