"""The criteria that linear and kernel estimators share. Each gives eigenvalues and a Projection."""

from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array
from idspace.subspace.eigen import fewest_rows, leading, plus_ridge, positive_part, whitener
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import Space

type Solution = tuple[Array, Projection]

# Floors that keep a scale finite and above zero. S_w is 0 when each class has one sample.
MIN_WITHIN_SCATTER = 1e-8  # relative to S_b or S_t
MIN_BETWEEN_SHARE = 1e-6  # relative to that of the strongest component
# For between="auto". Both were chosen by comparing variants on the sets of docs/results.md.
WEAKEST_USEFUL_RATIO = 0.1  # relative to the largest Fisher ratio
BETWEEN_MARGIN = 1.05  # lifts the weakest useful direction just above zero


@dataclass(frozen=True)
class Settings:
    """The parameters that every criterion takes, with the automatic choices made."""

    count: int  # the most components to find
    ridge: float  # as a share of the total variance
    output: str
    whiten_between: float


def ratio(space: Space, weights: Array, settings: Settings, penalty: Array | None = None) -> Solution:
    """Maximise S_b / (S_t + penalty + ridge), where S_b gives the class means these `weights`."""
    values, projection, class_means = space.fisher(weights, settings.ridge, settings.count, penalty)
    if settings.output != "plain" and settings.whiten_between != 1:
        between_rows = class_means * np.sqrt(space.priors)[:, None]
        projection = projection.mixed(_rewhitening(between_rows, settings.whiten_between))
    if settings.output == "weighted":
        projection = projection.rescaled(np.sqrt(values))
    return values, projection


def discrepancy(
    space: Space, between: float | str, penalty: Array, settings: Settings, norm: Array | None = None
) -> Solution:
    """Maximise between S_b - S_t - penalty, over directions u with u' norm u = 1.

    A direction scores above 0 only if its Fisher ratio is above 1 / between. The others are noise in which
    the data hardly varies. "auto" takes a weight that just admits the useful ratios, and drops the others.
    """
    if isinstance(between, str):
        ratios = space.fisher(space.priors, settings.ridge, settings.count, penalty).values
        weight = BETWEEN_MARGIN / max(ratios[-1], WEAKEST_USEFUL_RATIO * ratios[0])
        threshold = 0.0
    else:
        weight = between
        threshold = -np.inf
    values, directions = leading(weight * space.between - space.total - penalty, norm, settings.count)
    kept = values > threshold
    return values[kept], scaled_output(space, directions[:, kept], settings)


def direct(space: Space, settings: Settings) -> Solution:
    """Maximise S_b / (S_w + ridge) within the range of S_b. The eigenvalues are S_b's share of S_t."""
    rows = fewest_rows(space.between_rows)
    values, vectors = positive_part(rows @ rows.T)
    whitening = rows.T @ vectors / values  # U, with U' S_b U = I
    total = plus_ridge(space.total, settings.ridge * space.variance)
    within = whitening.T @ total @ whitening - np.eye(len(values))

    # The best directions have the least within-class scatter, and eigh gives those first.
    spreads, rotation = np.linalg.eigh(within)
    spreads = spreads[: settings.count].clip(MIN_WITHIN_SCATTER)
    directions = whitening @ rotation[:, : settings.count] / np.sqrt(spreads)
    return 1 / (1 + spreads), scaled_output(space, directions, settings)


def scaled_output(space: Space, directions: Array, settings: Settings) -> Projection:
    """The projection onto the span of `directions`, with its components scaled as `output` asks."""
    if settings.output == "plain":
        return space.project(directions)
    total = plus_ridge(space.total, settings.ridge * space.variance)
    directions = directions @ whitener(directions.T @ total @ directions)
    between_rows = space.between_rows @ directions
    if settings.output == "weighted":
        shares, rotation = leading(between_rows.T @ between_rows, None, directions.shape[1])
        shrinkage = np.sqrt(shares.clip(MIN_BETWEEN_SHARE * shares[0]))
        directions = directions @ rotation * shrinkage * _stretch(shares, settings.whiten_between)
    elif settings.whiten_between != 1:
        directions = directions @ _rewhitening(between_rows, settings.whiten_between)
    return space.project(directions)


def _rewhitening(between_rows: Array, whiten_between: float) -> Array:
    """The matrix that takes components which whiten S_t to components which whiten S_w + whiten_between S_b.

    `between_rows` is B with S_b = B'B in the components. The matrix is symmetric, so it does not rotate them.
    """
    shares, axes = np.linalg.eigh(between_rows.T @ between_rows)
    return np.asarray(axes * _stretch(shares, whiten_between) @ axes.T)


def _stretch(shares: Array, whiten_between: float) -> Array:
    """(S_w + whiten_between S_b)^-1/2 along axes where S_t is 1 and S_b is `shares`."""
    variances = 1 - (1 - whiten_between) * shares
    return np.asarray(1 / np.sqrt(variances.clip(MIN_WITHIN_SCATTER)))
