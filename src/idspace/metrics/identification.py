"""One-to-many figures.

`scores` is (probes, people). `truth` gives each probe's column, or -1 for a stranger. A probe that failed
has a row of -inf, and counts as wrong at every rank.
"""

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array
from idspace.metrics.verification import checked, highest_rejected


def _checked(scores: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    scores, truth = checked(scores, "probe"), np.asarray(truth)
    if (
        scores.ndim != 2
        or truth.shape != scores.shape[:1]
        or truth.dtype.kind not in "iu"
        or truth.max() >= scores.shape[1]
    ):
        raise ValueError("scores must be (probes, people), and truth a column number for each probe")
    if truth.max() < 0:
        raise ValueError("no probe is of an enrolled person")
    return scores, truth


def ranks(scores: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    """The best and the worst rank of each enrolled probe's person. They differ under ties."""
    scores, truth = _checked(scores, truth)
    scores, truth = scores[truth >= 0], truth[truth >= 0]
    own = np.take_along_axis(scores, truth[:, None], axis=1)
    first = np.where(np.isneginf(own[:, 0]), scores.shape[1], (scores > own).sum(axis=1)) + 1
    return first, np.maximum(first, (scores >= own).sum(axis=1))


def within_rank(first: Array, last: Array, k: int) -> Array:
    """Each probe's chance of being among the first `k`, were ties broken at random."""
    return np.asarray(((k - first + 1) / (last - first + 1)).clip(0, 1))


def rank_k(scores: ArrayLike, truth: ArrayLike, k: int = 1) -> float:
    """The share of enrolled probes whose person is among the `k` best. Rank 1 is the papers' CCR."""
    return float(within_rank(*ranks(scores, truth), min(k, np.shape(scores)[-1])).mean())


def cmc(scores: ArrayLike, truth: ArrayLike) -> Array:
    """`rank_k` for each k from 1 to the number of people."""
    (first, last), people = ranks(scores, truth), np.shape(scores)[1]
    share = 1 / (last - first + 1) / len(first)
    slope = np.bincount(first, share, people + 3) - np.bincount(last + 1, share, people + 3)
    return np.asarray(slope.cumsum().cumsum()[1 : people + 1].clip(0, 1))


def fnir_at_fpir(scores: ArrayLike, truth: ArrayLike, fpir: float = 0.01) -> float:
    """The share of enrolled probes not named rightly, at the threshold that names `fpir` of the strangers."""
    scores, truth = _checked(scores, truth)
    best = scores.max(axis=1)
    limit = highest_rejected(checked(best[(truth < 0) & (best > -np.inf)], "stranger"), fpir)
    return float(1 - np.mean(within_rank(*ranks(scores, truth), 1) * (best[truth >= 0] > limit)))


def failure_rate(scores: ArrayLike) -> float:
    """The share of probes that gave no score."""
    return float(np.isneginf(checked(scores, "probe").max(axis=1)).mean())
