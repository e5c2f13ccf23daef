"""Choosing scaling, width and ridge from the training data, by closed-form leave-one-out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, unit

MOST_SAMPLES = 1_000
RIDGES = np.geomspace(1e-1, 1e-7, 13)  # relative to the total variance
WIDTHS = 0.02, 0.08, 0.25, 1.0, 4.0, 16.0  # relative to the mean squared distance
USUAL_WIDTH, USUAL_RIDGE = 4.0, 1e-3
CLEAR_GAIN = 0.003


class Trial(NamedTuple):
    merit: float
    ridge: float


class Validation:
    """Leave-one-recording-out ridge regression onto the classes, on a bounded subset of whole classes.

    It has the span of the ridge Fisher discriminant, and one eigendecomposition serves every ridge.
    """

    def __init__(self, labels: Array, groups: Array | None) -> None:
        self.rows = _subset(labels)
        self.shrink = len(self.rows) / np.count_nonzero(labels >= 0)
        self.labels = np.unique(labels[self.rows], return_inverse=True)[1]
        ids = (
            np.arange(len(self.rows))
            if groups is None
            else np.unique(groups[self.rows], return_inverse=True)[1]
        )
        recordings = np.bincount(np.unique([self.labels, ids], axis=1)[0])
        # A class with one recording cannot be recognised once that is left out.
        self.scored = (recordings[self.labels] > 1) & (len(recordings) > 1)
        members = [np.flatnonzero(ids == each) for each in np.unique(ids[self.scored])]
        self.folds = [np.array([m for m in members if len(m) == size]) for size in {len(m) for m in members}]

    def __call__(self, gram: Array, ridge: float | None = None) -> Trial:
        """The best ridge for the Gram matrix of `rows`, or how well the given `ridge` does."""
        size = len(gram)
        centred = gram - gram.mean(axis=0)
        centred -= centred.mean(axis=1, keepdims=True)
        if not self.folds or not centred.trace() > 0:
            return Trial(-np.inf, USUAL_RIDGE if ridge is None else ridge)
        values, vectors = np.linalg.eigh(centred)
        values = values.clip(0)
        targets = np.eye(self.labels.max() + 1)[self.labels]
        targets -= targets.mean(axis=0)
        rotated, best = vectors.T @ targets, Trial(-np.inf, USUAL_RIDGE)
        parts = [vectors[fold] for fold in self.folds]
        for candidate in RIDGES if ridge is None else [max(ridge / self.shrink, 1e-10)]:
            gain = values / (values + candidate * values.sum())
            errors = targets - vectors @ (gain[:, None] * rotated)
            for fold, part in zip(self.folds, parts, strict=True):
                leverage = (part * gain) @ part.transpose(0, 2, 1) + 1 / size
                errors[fold] = np.linalg.solve(np.eye(fold.shape[1]) * (1 + 1e-12) - leverage, errors[fold])
            merit = self._merit((targets - errors)[self.scored])
            if merit > best.merit + 1e-9:
                best = Trial(merit, float(candidate * self.shrink) if ridge is None else ridge)
        return best

    def _merit(self, outputs: Array) -> float:
        """A smooth accuracy: the margin of the right class over the best other, squashed."""
        own = np.arange(len(outputs)), self.labels[self.scored]
        outputs = unit(outputs) if outputs.shape[1] > 5 else outputs  # few classes give too few angles
        right = outputs[own].copy()
        outputs[own] = -np.inf
        return float(np.mean(np.tanh(4 * (right - outputs.max(axis=1)))))


def _subset(labels: Array) -> Array:
    known = np.flatnonzero(labels >= 0)
    if len(known) <= MOST_SAMPLES:
        return known
    shuffled = np.random.default_rng(0).permutation(known)
    classes = list(dict.fromkeys(labels[shuffled].tolist()))[:MOST_SAMPLES]
    each = MOST_SAMPLES // min(len(classes), 25)
    return np.sort(
        np.concatenate([shuffled[labels[shuffled] == label][:each] for label in classes])[:MOST_SAMPLES]
    )


def scalings_to_try(samples: Array, per_sample: bool) -> list[str]:
    """Only those that would change something."""
    modes = ["none"]
    some = samples[:: max(1, len(samples) // 200)]
    spreads = some.std(axis=0)
    if spreads.any() and spreads.max() > 2.5 * np.quantile(spreads[spreads > 0], 0.1):
        modes.append("features")
    if per_sample and samples.shape[1] >= 16 and some.std(axis=1).std() > 0.1 * some.std(axis=1).mean():
        modes.append("samples")
    return modes


def search(
    attempt: Callable[[str, float], Trial], scalings: Sequence[str], widths: Sequence[float]
) -> tuple[str, float, float]:
    """The best scaling at the usual width, then a climb through the widths: scaling, width and ridge."""
    place = start = widths.index(USUAL_WIDTH) if USUAL_WIDTH in widths else 0
    scaling, best = scalings[0], attempt(scalings[0], widths[start])
    for other in scalings[1:]:
        if (trial := attempt(other, widths[start])).merit > best.merit + CLEAR_GAIN:
            scaling, best = other, trial
    for step in (-1, 1):
        while 0 <= place + step < len(widths):
            if not (trial := attempt(scaling, widths[place + step])).merit > best.merit + CLEAR_GAIN / 10:
                break
            place, best = place + step, trial
        if place != start:
            break
    return scaling, widths[place], best.ridge
