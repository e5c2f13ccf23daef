"""Learning how far to trust each block, from a gallery's own recordings.

As MKFD weighs kernels, this weighs the blocks' scores by Fisher's criterion. A probe's score against its own
person and its best score against anyone else should lie far apart, measured by their spread. Every probe is
scored by a model that has not seen it.
"""

from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.recognition.calibration import FEWEST_PEOPLE
from idspace.recognition.folds import Fold, Folds

FOLDS = 3
MOST_PROBES = 500  # of one fold
FEWEST_PROBES = 8  # with fewer, the features' own weights stay
MIXES = np.linspace(0.1, 1, 10)  # how far the weights may move toward one block in one step
LEAST_GAIN = 0.1  # the share by which other weights must improve the criterion, since it is itself noisy
ENOUGH_SEPARATION = 3  # about one error in a thousand; weights that reach it are left alone
TINY = 1e-12  # keeps a spread above zero

type Trial = tuple[Array, Array]  # scores of shape (probes, people, blocks), and which are genuine


def held_out_weights(folds: Folds, prior: Sequence[float]) -> list[float]:
    """The shares of the blocks. A third of each person's observations is left out in turn."""
    people = folds.people
    trials = []
    for first in range(FOLDS if len(people) >= FEWEST_PEOPLE else 0):
        left_out = np.array([index for own in people if len(own) > 1 for index in own[first::FOLDS]], int)
        probed = left_out[spread_out(len(left_out), MOST_PROBES)]
        if probed.size and (fold := folds.without(left_out, probed)):
            trials.append(block_scores(fold))
    return fisher_weights(trials, prior)


def block_scores(fold: Fold) -> Trial:
    """The scores of the probes, which are of enrolled people, in each block alone."""
    scores = []
    for weights in np.eye(len(fold.model.blocks)).tolist():
        alone = fold._replace(model=fold.model.with_weights(weights))
        references = alone.references()
        scores.append(references.scores(alone.probes()))
    probed_people = np.array([[each.person] for each in fold.probed.observations])
    return np.stack(scores, axis=-1), probed_people == references.people


def fisher_weights(trials: Sequence[Trial], prior: Sequence[float]) -> list[float]:
    """The shares that best separate the scores of `trials`, found by steps from `prior` toward each block."""
    if sum(len(scores) for scores, _ in trials) < FEWEST_PROBES:
        return list(prior)
    # Blocks' scores may differ greatly in their spread, so the steps are taken in units of that.
    spreads = np.concatenate([scores[~is_genuine] for scores, is_genuine in trials]).std(axis=0) + TINY
    best = np.array(prior) * spreads / (prior @ spreads)
    for block in np.eye(len(prior)):
        candidates = [(1 - mix) * best + mix * block for mix in MIXES]
        merits = [_separation(trials, each / spreads) for each in candidates]
        current = _separation(trials, best / spreads)
        if current < ENOUGH_SEPARATION and max(merits) > current + LEAST_GAIN * abs(current):
            best = candidates[int(np.argmax(merits))]
    return [float(share) for share in best / spreads / (best / spreads).sum()]


def _separation(trials: Sequence[Trial], weights: Array) -> float:
    """The root of Fisher's ratio, with its sign, between genuine scores and each probe's best impostor's."""
    summed = [(scores @ weights, is_genuine) for scores, is_genuine in trials]
    genuine = np.concatenate([scores[is_genuine] for scores, is_genuine in summed])
    rivals = np.concatenate(
        [np.where(is_genuine, -np.inf, scores).max(axis=1) for scores, is_genuine in summed]
    )
    return float((genuine.mean() - rivals.mean()) / np.sqrt(genuine.var() + rivals.var() + TINY))
