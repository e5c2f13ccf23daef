"""One-to-one figures, from genuine and impostor scores. A score at or above a threshold is accepted."""

from bisect import bisect_left
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array
from idspace.metrics.scores import checked, highest_rejected


def far_frr(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array, Array]:
    """The false accept rate and the false reject rate at every threshold.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.

    Returns
    -------
    thresholds : ndarray of shape (n_thresholds,)
        Every distinct score in rising order, and then infinity, which accepts nothing.
    far : ndarray of shape (n_thresholds,)
        The share of impostor scores at or above each threshold.
    frr : ndarray of shape (n_thresholds,)
        The share of genuine scores below each threshold.
    """
    genuine, impostor = _sorted(genuine, impostor)
    thresholds = np.unique(np.concatenate([genuine, impostor]))
    far = _count_accepted(impostor, thresholds) / len(impostor)
    frr = np.searchsorted(genuine, thresholds) / len(genuine)
    return np.append(thresholds, np.inf), np.append(far, 0), np.append(frr, 1)


def det(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    """The detection error trade-off (DET) curve.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.

    Returns
    -------
    fmr : ndarray of shape (n_thresholds,)
        The false match rate, rising from 0 to 1.
    fnmr : ndarray of shape (n_thresholds,)
        The false non-match rate at each.
    """
    _, far, frr = far_frr(genuine, impostor)
    return far[::-1], frr[::-1]


def roc(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    """The receiver operating characteristic (ROC) curve.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.

    Returns
    -------
    far : ndarray of shape (n_thresholds,)
        The false accept rate, rising from 0 to 1.
    tar : ndarray of shape (n_thresholds,)
        The true accept rate at each.
    """
    far, frr = det(genuine, impostor)
    return far, 1 - frr


def auc(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The area under the ROC curve.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.

    Returns
    -------
    auc : float
        The chance that a genuine score is above an impostor score, with a tie counting half.

    Examples
    --------
    >>> from idspace.metrics import auc
    >>> auc([0.9, 0.4], [0.5, 0.1])
    0.75
    """
    genuine, impostor = _sorted(genuine, impostor)
    below = np.searchsorted(impostor, genuine, "left").mean()
    below_or_tied = np.searchsorted(impostor, genuine, "right").mean()
    return float((below + below_or_tied) / 2 / len(impostor))


def eer(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The equal error rate.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.

    Returns
    -------
    eer : float
        The rate at which the ROC curve, drawn straight between its points, has as many false accepts as
        false rejects. It is 0.5 if all scores are equal.

    Examples
    --------
    >>> from idspace.metrics import eer
    >>> eer([0.9, 0.8, 0.7, 0.3], [0.6, 0.2, 0.1, 0.0])
    0.25
    """
    genuine_sorted, impostor_sorted = _sorted(genuine, impostor)

    def rates(score: np.generic, side: Literal["left", "right"]) -> tuple[float, float]:
        """FAR and FRR with the threshold at `score` ("left"), or just above it ("right")."""
        far = 1 - int(impostor_sorted.searchsorted(score, side)) / len(impostor_sorted)
        frr = int(genuine_sorted.searchsorted(score, side)) / len(genuine_sorted)
        return far, frr

    def has_crossed(score: np.generic) -> bool:
        far, frr = rates(score, "right")
        return frr >= far

    # The two rates cross as the threshold passes one score. Bisection finds it without building the curve.
    candidates = []
    for scores in (genuine_sorted, impostor_sorted):
        index = bisect_left(scores, True, key=has_crossed)
        if index < len(scores):
            candidates.append(scores[index])
    crossing = min(candidates)

    far_before, frr_before = rates(crossing, "left")
    far_after, frr_after = rates(crossing, "right")
    gap_before = far_before - frr_before
    gap_after = frr_after - far_after
    return far_before + (far_after - far_before) * gap_before / (gap_before + gap_after)


def fnmr_at_fmr(genuine: ArrayLike, impostor: ArrayLike, fmr: float = 0.01) -> float:
    """The false non-match rate at a given false match rate.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.
    fmr : float, default=0.01
        The highest false match rate allowed, from 0 to under 1.

    Returns
    -------
    fnmr : float
        The lowest false non-match rate of any threshold that keeps to `fmr`.
    """
    # As a Python float, the limit would be rounded to the precision of the genuine scores.
    limit = np.float64(highest_rejected(checked(impostor, "impostor"), fmr))
    return float(np.mean(checked(genuine, "genuine") <= limit))


def recall_precision(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    """The curve of precision against recall.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.

    Returns
    -------
    recall : ndarray of shape (n_distinct_scores,)
        The share of genuine scores that are accepted, rising to 1.
    precision : ndarray of shape (n_distinct_scores,)
        The share of accepted scores that are genuine, at each.
    """
    far, tar = roc(genuine, impostor)
    # The curve's first point accepts nothing, so it has no precision.
    recall = tar[1:]
    false_accepts_per_genuine = far[1:] * np.size(impostor) / np.size(genuine)
    return recall, recall / (recall + false_accepts_per_genuine)


def mean_average_precision(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The area under the curve of precision against recall.

    Parameters
    ----------
    genuine : array-like
        The scores of comparisons between samples of one person.
    impostor : array-like
        The scores of comparisons between different people.

    Returns
    -------
    map : float
        The area, taken in steps as scikit-learn's `average_precision_score` takes it.
    """
    genuine, impostor = _sorted(genuine, impostor)
    true_accepts = _count_accepted(genuine, thresholds=genuine)
    false_accepts = _count_accepted(impostor, thresholds=genuine)
    return float(np.mean(true_accepts / (true_accepts + false_accepts)))


def _sorted(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    """Both sets of scores, checked, flat, in rising order and of one dtype."""
    genuine = checked(genuine, "genuine")
    impostor = checked(impostor, "impostor")
    dtype = np.result_type(genuine, impostor)
    return np.sort(np.asarray(genuine, dtype), axis=None), np.sort(np.asarray(impostor, dtype), axis=None)


def _count_accepted(sorted_scores: Array, thresholds: Array) -> Array:
    """How many of the scores are at or above each threshold."""
    return len(sorted_scores) - np.searchsorted(sorted_scores, thresholds)
