"""One-to-many figures. A probe that failed counts as wrong at every rank."""

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array
from idspace.metrics.scores import checked, highest_rejected


def ranks(scores: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    """The rank of the right person for each probe of an enrolled person. Strangers are left out.

    Parameters
    ----------
    scores : array-like of shape (n_probes, n_people)
        Each probe's score against each enrolled person. A probe that failed has a row of -inf.
    truth : array-like of int of shape (n_probes,)
        The column of each probe's person, or -1 for a stranger.

    Returns
    -------
    best : ndarray of shape (n_enrolled_probes,)
        The rank, from 1, if the right person wins every tie. It is n_people + 1 for a failed probe.
    worst : ndarray of shape (n_enrolled_probes,)
        The rank if the right person loses every tie.
    """
    scores, truth = _checked(scores, truth)
    enrolled = truth >= 0
    scores = scores[enrolled]
    own = np.take_along_axis(scores, truth[enrolled, None], axis=1)
    best = (scores > own).sum(axis=1) + 1
    best[np.isneginf(own[:, 0])] = scores.shape[1] + 1
    worst = np.maximum(best, (scores >= own).sum(axis=1))
    return best, worst


def within_rank(first: Array, last: Array, k: int) -> Array:
    """Each probe's chance of being among the `k` best, if ties were broken at random.

    Parameters
    ----------
    first : ndarray of shape (n_probes,)
        Each probe's best rank, as `ranks` gives it.
    last : ndarray of shape (n_probes,)
        Each probe's worst rank.
    k : int
        The worst rank that counts as right.

    Returns
    -------
    chance : ndarray of shape (n_probes,)
        From 0 to 1.
    """
    n_tied = last - first + 1
    return np.asarray(((k - first + 1) / n_tied).clip(0, 1))


def rank_k(scores: ArrayLike, truth: ArrayLike, k: int = 1) -> float:
    """The identification rate at rank `k`. At rank 1 it is the correct classification rate (CCR).

    Parameters
    ----------
    scores : array-like of shape (n_probes, n_people)
        Each probe's score against each enrolled person. A probe that failed has a row of -inf.
    truth : array-like of int of shape (n_probes,)
        The column of each probe's person, or -1 for a stranger.
    k : int, default=1
        The worst rank that counts as right.

    Returns
    -------
    rate : float
        The share of enrolled probes whose person is among the `k` best. A tie counts as its chance.

    Examples
    --------
    >>> from idspace.metrics import rank_k
    >>> rank_k([[0.9, 0.1], [0.6, 0.4]], [0, 1])
    0.5
    """
    best, worst = ranks(scores, truth)
    n_people = np.shape(scores)[1]
    return float(within_rank(best, worst, min(k, n_people)).mean())


def cmc(scores: ArrayLike, truth: ArrayLike) -> Array:
    """The cumulative match characteristic (CMC) curve.

    Parameters
    ----------
    scores : array-like of shape (n_probes, n_people)
        Each probe's score against each enrolled person. A probe that failed has a row of -inf.
    truth : array-like of int of shape (n_probes,)
        The column of each probe's person, or -1 for a stranger.

    Returns
    -------
    rates : ndarray of shape (n_people,)
        `rank_k` for each k from 1 to the number of people.
    """
    best, worst = ranks(scores, truth)
    n_people = np.shape(scores)[1]
    # Each probe spreads its weight evenly over its tied ranks. Marking where that stretch starts and ends,
    # and summing the marks, gives the weight at each rank without a loop over the ranks.
    weight_per_rank = 1 / (worst - best + 1) / len(best)
    n_bins = n_people + 3  # a failed probe's stretch ends at index n_people + 2
    starts = np.bincount(best, weight_per_rank, n_bins)
    ends = np.bincount(worst + 1, weight_per_rank, n_bins)
    weight_at_rank = (starts - ends).cumsum()
    return np.asarray(weight_at_rank.cumsum()[1 : n_people + 1].clip(0, 1))


def fnir_at_fpir(scores: ArrayLike, truth: ArrayLike, fpir: float = 0.01) -> float:
    """The false negative identification rate at a given false positive identification rate.

    Parameters
    ----------
    scores : array-like of shape (n_probes, n_people)
        Each probe's score against each enrolled person. A probe that failed has a row of -inf.
    truth : array-like of int of shape (n_probes,)
        The column of each probe's person, or -1 for a stranger.
    fpir : float, default=0.01
        The highest share of strangers that may be given a name, from 0 to under 1. Failed probes of
        strangers are not counted.

    Returns
    -------
    fnir : float
        The share of enrolled probes that get no name or a wrong one, at the threshold that keeps to `fpir`.
    """
    scores, truth = _checked(scores, truth)
    top_scores = scores.max(axis=1)
    strangers = top_scores[(truth < 0) & (top_scores > -np.inf)]
    limit = highest_rejected(checked(strangers, "stranger"), fpir)
    accepted = top_scores[truth >= 0] > limit
    best, worst = ranks(scores, truth)
    return float(1 - np.mean(within_rank(best, worst, 1) * accepted))


def failure_rate(scores: ArrayLike) -> float:
    """The rate of failure to acquire.

    Parameters
    ----------
    scores : array-like of shape (n_probes, n_people)
        Each probe's score against each enrolled person. A probe that failed has a row of -inf.

    Returns
    -------
    rate : float
        The share of probes that gave no score.
    """
    top_scores = checked(scores, "probe").max(axis=1)
    return float(np.isneginf(top_scores).mean())


def _checked(scores: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    scores = checked(scores, "probe")
    truth = np.asarray(truth)
    shapes_agree = scores.ndim == 2 and truth.shape == scores.shape[:1]
    if not shapes_agree or truth.dtype.kind not in "iu" or truth.max() >= scores.shape[1]:
        raise ValueError("scores must be (probes, people), and truth a column number for each probe")
    if truth.max() < 0:
        raise ValueError("no probe is of an enrolled person")
    return scores, truth
