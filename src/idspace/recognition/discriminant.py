"""The default subspace: a ridge discriminant for one block of features."""

import numpy as np

from idspace.arrays import Array, group_means
from idspace.features.vectors import Features
from idspace.subspace.kernels import Scaling
from idspace.subspace.projection import Projection

MOST_COMPONENTS = 128
FEW_PEOPLE_SPREAD = 0.25  # of strangers' scores against one or two people, who give no way to measure it
ONE_PERCENT = 2.326  # standard deviations
OUTSIDE = 1.0  # in people: the weight of what lies outside the discriminant directions


def fit_discriminant(rows: Array, labels: Array, features: Features, block: int) -> tuple[Projection, float]:
    """Whiten the sum over people of S_w + between S_b, plus a ridge, and keep the span of their means.

    Also returns the factor on a sample's distance from the centre that stands for all that lies outside
    that span. With few people it is what tells a stranger from a member; with many it fades.
    """
    from idspace.subspace.eigen import low_rank_leading, solve_ridge

    means, counts = group_means(rows, labels), np.bincount(labels).astype(np.float32)
    centre, people = means.mean(axis=0), len(means)
    spread = np.empty((len(rows) + people, rows.shape[1]), np.float32)
    within = np.subtract(rows, means[labels], out=spread[: len(rows)])
    within /= np.sqrt(counts)[labels, None]
    means -= centre
    spread[len(rows) :] = np.sqrt(features.between) * means
    variance = float(np.vdot(within, within) + np.vdot(means, means)) / people
    if np.vdot(means, means) <= 1e-10 * np.vdot(centre, centre):
        # One person gives no direction: a sample's score then falls with its distance from them,
        # and meets the built-in 1% threshold where the nearest 1% of strangers lie.
        reach = features.stranger_distances[block] * np.sinh(ONE_PERCENT * FEW_PEOPLE_SPREAD)
        return Projection(
            Scaling(centre), np.zeros((len(centre), 1), np.float32), np.ones(1, np.float32)
        ), 1 / reach
    ridge = features.ridge * variance
    if len(spread) > spread.shape[1]:
        solved = ridge * solve_ridge((spread.T @ spread).astype(float), ridge, means.T)
    else:  # the same through Woodbury's identity, on the smaller matrix
        solved = means.T - spread.T @ solve_ridge(
            (spread @ spread.T).astype(float), ridge, spread @ means.T
        ).astype(np.float32)
    values, weights = low_rank_leading(
        (means @ solved).astype(float), solved, MOST_COMPONENTS, negligible=1e-5
    )
    typical = np.sqrt(values.sum() / people)  # the length of a person's template
    projection = Projection(
        Scaling(centre), (weights / typical).astype(np.float32), np.zeros(len(values), np.float32)
    )
    return projection, float(np.sqrt(OUTSIDE / np.vdot(means, means)))
