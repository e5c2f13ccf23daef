"""Fitting a method's subspace to one block, on all of a training set and then on selections of it."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from idspace.arrays import Array, group_members
from idspace.recognition.method import FixedMMC, Method
from idspace.recognition.parts import Parts
from idspace.recognition.selection import Selection
from idspace.recognition.training_set import UNLABELLED
from idspace.subspace.criteria import Settings, ratio
from idspace.subspace.gram_space import GramSpace
from idspace.subspace.kernels import Kernel, Scaling
from idspace.subspace.moments import Moments
from idspace.subspace.precision import working_dtype
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import FeatureSpace

MOST_COMPONENTS = 128  # of one block: a million people's references then take half a gigabyte a block


class BlockFitter(ABC):
    """Fits the subspace of one block. The first fit is of all its rows, and later fits reuse its work."""

    @abstractmethod
    def people(self, selection: Selection) -> Parts:
        """Each person's selected rows."""

    @abstractmethod
    def fit(self, selection: Selection) -> Projection:
        """The subspace of the selected rows. Raises `ValueError` if they have none."""


def block_fitter(method: Method, index: int, rows: Array, labels: Array) -> BlockFitter:
    """The fitter for block `index`, which takes over its `rows`. They must be sorted by their `labels`."""
    if method.fixed_mmc is None:
        return EstimatorFitter(method, index, rows)
    ridge = method.fixed_mmc.ridge * method.features.ridge_share(index)
    return MMCFitter(method.fixed_mmc._replace(ridge=ridge), rows, labels)


class EstimatorFitter(BlockFitter):
    """Fits any estimator. What it chooses by validation, it chooses only once."""

    def __init__(self, method: Method, index: int, rows: Array) -> None:
        self._method = method
        self._index = index
        self._rows = rows
        self._choices: dict[str, Any] = {}

    def people(self, selection: Selection) -> Parts:
        rows, labels = selection.rows_of(self._rows), selection.labels
        return Parts([rows[own] for own in group_members(labels) if labels[own[0]] != UNLABELLED])

    def fit(self, selection: Selection) -> Projection:
        estimator = self._method.subspace_for(self._index).set_params(**self._choices)
        limit_components(estimator, people=int(selection.labels.max()) + 1)
        estimator.fit(selection.rows_of(self._rows), selection.labels, selection.groups)
        self._choices = self._choices or _automatic_choices(estimator)
        return in_single_precision(estimator.projection_)


class MMCFitter(BlockFitter):
    """Solves MMC's criterion as `MMC.fit` does, but from one Gram matrix for all selections.

    That matrix is most of the cost of a fit. This class also does without scikit-learn, which takes longer
    to load than a small gallery does to train.
    """

    def __init__(self, mmc: FixedMMC, rows: Array, labels: Array) -> None:
        self._mmc = mmc
        self._people = [slice(own[0], own[-1] + 1) for own in group_members(labels)]
        dtype = working_dtype(rows, mmc.ridge / len(self._people))
        self._scaling = Scaling.fit(rows, "none", dtype=dtype)
        self._rows = rows.astype(dtype, copy=False)
        self._rows -= self._scaling.centre
        # With few features, a scatter matrix for each selection costs less than factorising the Gram matrix.
        is_wide = 2 * rows.shape[1] > len(rows)
        self._gram = self._rows @ self._rows.T if is_wide else None

    def people(self, selection: Selection) -> Parts:
        shares = self._over_all_rows(selection, 1 / np.bincount(selection.labels)[selection.labels])
        people = [own for own in self._people if shares[own].any()]
        means = np.empty((len(people), self._rows.shape[1]), np.float32)
        for own, mean in zip(people, means, strict=True):
            mean[:] = shares[own] @ self._rows[own]
        means += self._scaling.centre
        return Parts.of_means(means)

    def fit(self, selection: Selection) -> Projection:
        people = int(selection.labels.max()) + 1
        settings = Settings(
            count=self._mmc.n_components or min(people - 1, MOST_COMPONENTS),
            ridge=self._mmc.ridge / people,  # as `balanced` has it
            output="mahalanobis",
            whiten_between=self._mmc.whiten_between,
        )
        if self._gram is None:
            _, found = ratio(self._feature_space(selection), np.ones(people), settings)
            weights = found.weights
        else:
            _, found = ratio(self._gram_space(selection, self._gram), np.ones(people), settings)
            weights = (self._over_all_rows(selection, found.weights).T @ self._rows).T
        return in_single_precision(Projection(self._scaling, weights, found.offset))

    def _feature_space(self, selection: Selection) -> FeatureSpace:
        rows, dtype = selection.rows_of(self._rows), self._rows.dtype.type
        moments = Moments(np.zeros(rows.shape[1], dtype), balanced=True)
        moments.expect(selection.labels)
        moments.add(rows, selection.labels, dtype)
        return FeatureSpace(moments, False, rows, selection.labels, dtype)

    def _gram_space(self, selection: Selection, gram: Array) -> GramSpace:
        """As under a precomputed kernel, the directions stay combinations of the selected rows."""
        feature_map = Projection(self._scaling, kernels=(Kernel("precomputed"),), basis=self._rows[:, :0])
        return GramSpace(selection.gram_of(gram), selection.labels, feature_map, balanced=True)

    def _over_all_rows(self, selection: Selection, coefficients: Array) -> Array:
        return selection.over_all_rows(coefficients, len(self._rows)).astype(self._rows.dtype)


def limit_components(estimator: Any, people: int) -> None:
    """Bound the size of a template, unless the user has set it."""
    if estimator.n_components is None and estimator.supervised:
        estimator.set_params(n_components=min(people - 1, MOST_COMPONENTS))


def in_single_precision(projection: Projection) -> Projection:
    """Half the size to store and to read. A kernel's weights cancel each other, so they keep their digits."""
    if projection.kernels:
        return replace(projection, basis=projection.basis.astype(np.float32, copy=False))
    weights = projection.weights.astype(np.float32, copy=False)
    return replace(projection, scaling=projection.scaling.astype(np.float32), weights=weights)


def _automatic_choices(estimator: Any) -> dict[str, Any]:
    """The values that a fitted estimator chose for the parameters that were left to it."""
    automatic = [
        name for name, value in estimator.get_params().items() if str(value) in ("auto", "validated")
    ]
    return {name: getattr(estimator, f"{name}_") for name in automatic if hasattr(estimator, f"{name}_")}
