"""The criteria that linear and kernel estimators share. Each gives eigenvalues and a Projection.

`output` scales the components. "plain" leaves them as the eigenproblem gives them. "mahalanobis" whitens
their total scatter, so that Euclidean distance is Mahalanobis distance. "weighted" then shrinks each by
the share of it that lies between classes, so that a weak component adds little noise to a distance.
"""

import numpy as np

from idspace.arrays import Array
from idspace.subspace.base import rescaled
from idspace.subspace.eigen import leading, plus_ridge, positive_part, whitener
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import Space

Solution = tuple[Array, Projection]
LEAST_SPREAD = 1e-8  # of S_w against S_b, which is 0 with one sample in each class


def ratio(
    space: Space, weights: Array, ridge: float, count: int, output: str, penalty: Array | None = None
) -> Solution:
    """max S_b / (S_t + penalty + ridge). Its components come with the denominator whitened."""
    values, projection = space.fisher(weights, ridge, count, penalty)
    return values, rescaled(projection, np.sqrt(values)) if output == "weighted" else projection


def discrepancy(
    space: Space,
    between: float | str,
    penalty: Array,
    ridge: float,
    count: int,
    output: str,
    norm: Array | None = None,
) -> Solution:
    """max between S_b - S_t - penalty, over directions of length 1 under `norm`.

    A direction scores above 0 only if its Fisher ratio is above 1 / between; the rest are noise in which
    the data hardly varies. "auto" just admits the ratios that matter, and keeps only those directions.
    """
    weight = between
    if isinstance(weight, str):
        ratios = space.fisher(space.priors, ridge, count, penalty)[0]
        weight = 1.05 / max(ratios[-1], ratios[0] / 10)
    values, directions = leading(weight * space.between - space.total - penalty, norm, count)
    keep = values > (0 if between == "auto" else -np.inf)
    return values[keep], finished(space, directions[:, keep], ridge, output)


def finished(space: Space, directions: Array, ridge: float, output: str) -> Projection:
    if output != "plain":
        white = whitener(directions.T @ plus_ridge(space.total, ridge * space.variance) @ directions)
        directions = directions @ white
    if output == "weighted":
        rows = space.between_rows @ directions
        shares, turn = leading(rows.T @ rows, None, directions.shape[1])
        directions = directions @ turn * np.sqrt(shares.clip(1e-6 * shares[0]))
    return space.project(directions)


def direct(space: Space, ridge: float, count: int, output: str) -> Solution:
    """max S_b / (S_w + ridge) within the range of S_b. The eigenvalues are S_b's share of S_t."""
    rows = space.between_rows
    values, vectors = positive_part(rows @ rows.T)
    white = rows.T @ vectors / values  # U, with U' S_b U = I
    within = white.T @ plus_ridge(space.total, ridge * space.variance) @ white - np.eye(len(values))
    spreads, turn = (part[..., :count] for part in np.linalg.eigh(within))
    spreads = spreads.clip(LEAST_SPREAD)
    return 1 / (1 + spreads), finished(space, white @ turn / np.sqrt(spreads), ridge, output)
