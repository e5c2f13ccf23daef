"""One-to-one figures, from genuine and impostor scores. A score at or above a threshold is accepted."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array


def checked(scores: ArrayLike, name: str) -> Array:
    values = np.asarray(scores)
    values = values if values.dtype.kind == "f" else values.astype(float)
    if not values.size:
        raise ValueError(f"there are no {name} scores")
    if np.isnan(values.min()):
        raise ValueError(f"the {name} scores hold NaN")
    return values


def _sorted(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    pair = checked(genuine, "genuine"), checked(impostor, "impostor")
    first, second = (np.sort(scores.astype(np.result_type(*pair), copy=False), axis=None) for scores in pair)
    return first, second


def far_frr(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array, Array]:
    """Rising thresholds, with the false accept and false reject rate at each. The last accepts nothing."""
    genuine, impostor = _sorted(genuine, impostor)
    thresholds = np.unique(np.concatenate([genuine, impostor]))
    far = (len(impostor) - np.searchsorted(impostor, thresholds)) / len(impostor)
    frr = np.searchsorted(genuine, thresholds) / len(genuine)
    return np.append(thresholds, np.inf), np.append(far, 0), np.append(frr, 1)


def det(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    """Rising FMR, and the FNMR at each."""
    _, far, frr = far_frr(genuine, impostor)
    return far[::-1], frr[::-1]


def roc(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    """Rising false accept rate, and the true accept rate at each."""
    far, frr = det(genuine, impostor)
    return far, 1 - frr


def auc(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The area under the ROC curve: the chance that a genuine score is the higher, ties counting half."""
    genuine, impostor = _sorted(genuine, impostor)
    beaten = (
        np.searchsorted(impostor, genuine, "left").mean() + np.searchsorted(impostor, genuine, "right").mean()
    )
    return float(beaten / 2 / len(impostor))


def eer(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """Where the ROC curve, straight between its points, has FAR = FRR. All scores equal gives 0.5."""
    pair = genuine, impostor = _sorted(genuine, impostor)

    def rates(threshold: np.generic, above: bool) -> tuple[float, float]:
        """FAR and FRR at a threshold, or just above it."""
        rejected = [int(s.searchsorted(threshold, "right" if above else "left")) / len(s) for s in pair]
        return 1 - rejected[1], rejected[0]

    def crossed(threshold: np.generic) -> bool:
        far, frr = rates(threshold, above=True)
        return frr >= far

    # The curve crosses on the step of one score, which bisection finds without building the curve.
    score = min(scores[i] for scores in pair if (i := bisect_left(scores, True, key=crossed)) < len(scores))
    (far, frr), (next_far, next_frr) = rates(score, above=False), rates(score, above=True)
    return far + (next_far - far) * (far - frr) / (far - frr + next_frr - next_far)


def highest_rejected(impostor: Array, rate: float) -> float:
    """The score above which at most `rate` of `impostor` lie."""
    if not 0 <= rate < 1:
        raise ValueError(f"a rate lies from 0 to under 1, not {rate}")
    place = impostor.size - 1 - min(int(rate * impostor.size + 1e-9), impostor.size - 1)
    return float(np.partition(impostor, place, axis=None)[place])


def fnmr_at_fmr(genuine: ArrayLike, impostor: ArrayLike, fmr: float = 0.01) -> float:
    """The lowest FNMR of a threshold whose FMR is at most `fmr`."""
    limit = np.float64(highest_rejected(checked(impostor, "impostor"), fmr))
    return float(np.mean(checked(genuine, "genuine") <= limit))


def recall_precision(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Array, Array]:
    """Rising recall, and the precision at each."""
    far, accepted = (rates[1:] for rates in roc(genuine, impostor))
    return accepted, accepted / (accepted + far * np.size(impostor) / np.size(genuine))


def mean_average_precision(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The area under the recall/precision curve, taken in steps as scikit-learn's average precision is."""
    pair = _sorted(genuine, impostor)
    right, wrong = (len(scores) - np.searchsorted(scores, pair[0]) for scores in pair)
    return float(np.mean(right / (right + wrong)))
