"""Choosing scaling, width and ridge from the training data, by closed-form leave-one-out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, group_members, unit
from idspace.subspace.kernels import centred_gram

# These bound the cost. Each trial takes an eigendecomposition of the subset's Gram matrix.
MAX_SAMPLES = 700
SEARCH_SAMPLES = 400  # for a kernel's scaling and width, which take several trials and need less precision
ROWS_INSPECTED = 200  # by `scalings_to_try`

# These were chosen by comparing variants on the sets of docs/results.md.
RIDGES = np.geomspace(1e-1, 1e-7, 13)  # relative to the total variance
WIDTHS = 0.02, 0.08, 0.25, 1.0, 4.0, 16.0  # relative to the mean squared distance
USUAL_RIDGE = 1e-3  # where the data gives no way to choose
USUAL_WIDTH = 4.0  # likewise, and where the search starts
SCALING_GAIN = 0.003  # the gain in merit for which a scaling replaces a simpler one
WIDTH_GAIN = 0.0003  # the gain in merit for which the search goes on to the next width
RIDGE_GAIN = 0.0003  # the gain in merit for which a ridge replaces a larger one
MARGIN_SLOPE = 4  # how steeply a sample's merit rises with its margin
FEW_CLASSES = 5  # up to this many, outputs are compared as they are, and above it by direction
MIN_CLASSES = 25  # large classes are thinned so that the subset has room for this many
UNEVEN_FEATURES = 2.5  # features are uneven if the largest deviation is this many times a low one
LOW_QUANTILE = 0.1  # of the features' deviations, which counts as a low one
UNEVEN_SAMPLES = 0.1  # samples are uneven if their deviations vary by this share of their mean
MIN_FEATURES_PER_SAMPLE = 16  # a sample with fewer is never standardised on its own

# These guard against rounding.
MIN_RIDGE = 1e-10
LEVERAGE_JITTER = 1e-12


class Trial(NamedTuple):
    """How well a ridge did. The merit lies from -1 to 1, or is -inf if nothing could be validated."""

    merit: float
    ridge: float


class Choice(NamedTuple):
    """The outcome of a search."""

    scaling: str
    width: float
    ridge: float


class Validation:
    """Leave-one-group-out ridge regression onto the classes, on a bounded subset of the samples.

    The regression spans the same subspace as the ridge Fisher discriminant, and one eigendecomposition
    serves every ridge. Without groups, each sample is a group of its own.
    """

    def __init__(self, labels: Array, groups: Array | None, most_samples: int = MAX_SAMPLES) -> None:
        self._all_labels, self._all_groups = labels, groups
        self.rows = _subset(labels, most_samples)
        self._share = len(self.rows) / np.count_nonzero(labels >= 0)
        self._labels = _renumbered(labels[self.rows])
        group_ids = np.arange(len(self.rows)) if groups is None else _renumbered(groups[self.rows])

        # A class with one group cannot be recognised once that is left out, so it is not scored.
        class_group_pairs = np.unique([self._labels, group_ids], axis=1)
        groups_per_class = np.bincount(class_group_pairs[0])
        self._scored = (groups_per_class[self._labels] > 1) & (len(groups_per_class) > 1)

        # A fold holds the rows of all groups of one size, shape (groups, size), to solve them in one call.
        by_size = defaultdict(list)
        for members in group_members(group_ids):
            if self._scored[members].any():
                by_size[len(members)].append(members)
        self.folds = [np.array(same_size) for same_size in by_size.values()]

    def for_searching(self) -> Validation:
        """A quicker validation on fewer samples, or this one if it has few."""
        if len(self.rows) <= SEARCH_SAMPLES:
            return self
        return Validation(self._all_labels, self._all_groups, SEARCH_SAMPLES)

    def __call__(self, gram: Array, ridge: float | None = None) -> Trial:
        """The best ridge for the Gram matrix of `rows`, or how well the given `ridge` does.

        Ridges are meant for all the samples. A ridge acts as a prior, so on the subset it counts for more.
        """
        centred = centred_gram(gram)
        if not self.folds or not centred.trace() > 0:
            return Trial(-np.inf, USUAL_RIDGE if ridge is None else ridge)
        subset_ridges = RIDGES if ridge is None else np.array([max(ridge / self._share, MIN_RIDGE)])
        outputs = self._held_out_outputs(centred, subset_ridges)
        merits = [self._merit(each[self._scored]) for each in outputs]
        if ridge is not None:
            return Trial(merits[0], ridge)
        best = Trial(-np.inf, USUAL_RIDGE)
        for merit, candidate in zip(merits, RIDGES, strict=True):
            if merit > best.merit + RIDGE_GAIN:
                best = Trial(merit, float(candidate * self._share))
        return best

    def _held_out_outputs(self, centred: Array, ridges: Array) -> Array:
        """What a regression fitted without its group gives for each row: (ridges, rows, classes)."""
        values, vectors = np.linalg.eigh(centred)
        values = values.clip(0)
        shrinkages = values / (values + ridges[:, None] * values.sum())
        targets = np.eye(self._labels.max() + 1)[self._labels]
        targets -= targets.mean(axis=0)
        # One wide product for all the ridges is far quicker than a narrow one for each.
        shrunk_targets = shrinkages[:, None] * (targets.T @ vectors)
        residuals = targets - np.tensordot(shrunk_targets, vectors, axes=(2, 1)).transpose(0, 2, 1)
        for fold in self.folds:
            residuals[:, fold] = _left_out(residuals[:, fold], vectors[fold], shrinkages)
        return np.asarray(targets - residuals)

    def _merit(self, outputs: Array) -> float:
        """A smooth accuracy: the mean tanh of the right class's margin over the best other class."""
        if outputs.shape[1] > FEW_CLASSES:
            outputs = unit(outputs)
        is_right = self._labels[self._scored, None] == np.arange(outputs.shape[1])
        margins = outputs[is_right] - np.where(is_right, -np.inf, outputs).max(axis=1)
        return float(np.mean(np.tanh(MARGIN_SLOPE * margins)))


def _left_out(residuals: Array, vectors: Array, shrinkages: Array) -> Array:
    """The residuals that each group would have if the regression were fitted without it.

    They are (I - H)^-1 times its `residuals` in the full fit, where H is its block of the hat matrix.
    Those are of shape (ridges, groups, size, classes), and `vectors` holds each group's rows of the
    eigenvectors.
    """
    _, size, samples = vectors.shape
    less_intercept = np.eye(size) * (1 + LEVERAGE_JITTER) - 1 / samples
    if size == 1:
        leverages = shrinkages @ np.square(vectors[:, 0]).T
        return np.asarray(residuals / (less_intercept - leverages)[..., None, None])
    leverages = np.array([(vectors * shrinkage) @ vectors.mT for shrinkage in shrinkages])
    return np.asarray(np.linalg.solve(less_intercept - leverages, residuals))


def _renumbered(values: Array) -> Array:
    """Numbers from 0 that are equal where `values` are."""
    return np.unique(values, return_inverse=True)[1]


def _subset(labels: Array, most_samples: int) -> Array:
    """The rows to validate on: all labelled ones if they are few, and otherwise some classes at random."""
    labelled = np.flatnonzero(labels >= 0)
    if len(labelled) <= most_samples:
        return labelled
    shuffled = np.random.default_rng(0).permutation(labelled)
    shuffled_labels = labels[shuffled]
    classes = list(dict.fromkeys(shuffled_labels.tolist()))  # in the order of their first appearance
    per_class = most_samples // min(len(classes), MIN_CLASSES)
    rows: list[int] = []
    for label in classes:
        rows.extend(shuffled[shuffled_labels == label][:per_class])
        if len(rows) >= most_samples:
            break
    return np.sort(rows[:most_samples])


def scalings_to_try(samples: Array, per_sample: bool) -> list[str]:
    """The scalings that would change these samples much, after "none". `per_sample` admits "samples"."""
    modes = ["none"]
    some = samples[:: max(1, len(samples) // ROWS_INSPECTED)]

    by_feature = some.std(axis=0)
    varying = by_feature[by_feature > 0]
    if varying.size and varying.max() > UNEVEN_FEATURES * np.quantile(varying, LOW_QUANTILE):
        modes.append("features")

    if per_sample and samples.shape[1] >= MIN_FEATURES_PER_SAMPLE:
        by_sample = some.std(axis=1)
        if by_sample.std() > UNEVEN_SAMPLES * by_sample.mean():
            modes.append("samples")
    return modes


def search(
    attempt: Callable[[str, float], Trial], scalings: Sequence[str], widths: Sequence[float]
) -> Choice:
    """Find the best scaling at the usual width, then move along the sorted `widths` while that helps."""
    start = widths.index(USUAL_WIDTH) if USUAL_WIDTH in widths else 0
    width = widths[start]
    scaling = scalings[0]
    best = attempt(scaling, width)
    for candidate in scalings[1:]:
        trial = attempt(candidate, width)
        if trial.merit > best.merit + SCALING_GAIN:
            scaling = candidate
            best = trial

    narrower = widths[:start][::-1]
    wider = widths[start + 1 :]
    for direction in (narrower, wider):
        for next_width in direction:
            trial = attempt(scaling, next_width)
            if not trial.merit > best.merit + WIDTH_GAIN:
                break
            width = next_width
            best = trial
        if width != widths[start]:
            break
    return Choice(scaling, width, best.ridge)
