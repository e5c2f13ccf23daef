"""Learning how far to trust each block, from a gallery's own recordings.

As MKFD weighs kernels, this weighs the blocks' scores by Fisher's criterion: genuine and impostor scores
should lie far apart, measured by their spread. Each is scored by a model that has not seen it.
"""

from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array, group_members, spread_out
from idspace.errors import IdspaceError
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache
from idspace.recognition.calibration import FEWEST_PEOPLE, Refit
from idspace.recognition.model import Model

FOLDS = 3
MOST_PROBES = 500  # of one fold
PRIOR_PROBES = 10  # how many probes the features' own weights are worth
JITTER = 1e-3  # of each block's variance; it keeps two blocks that say the same from cancelling each other


def held_out_weights(
    model: Model, members: Sequence[AnyObservation], refit: Refit, cache: BlockCache
) -> list[float]:
    """The shares of `model`'s blocks. A third of each person's observations is left out in turn."""
    members = sorted(members, key=lambda each: each.digest)
    people = group_members(np.array([each.person for each in members]))
    trials = []
    for fold in range(FOLDS if len(people) >= FEWEST_PEOPLE else 0):
        left_out = [int(index) for own in people if len(own) > 1 for index in own[fold::FOLDS]]
        if not left_out:
            continue
        rest = [members[index] for index in np.setdiff1d(range(len(members)), left_out)]
        probes = [members[left_out[index]] for index in spread_out(len(left_out), MOST_PROBES)]
        try:
            trained = refit(rest)
        except IdspaceError:
            continue  # the others may be too few for this method
        trials.append(
            block_scores(
                trained, rest, trained.templates(rest, cache), probes, trained.templates(probes, cache)
            )
        )
    return fisher_weights(trials, [block.weight for block in model.blocks])


def block_scores(
    model: Model,
    enrolled: Sequence[AnyObservation],
    enrolled_templates: Sequence[Array],
    probes: Sequence[AnyObservation],
    probe_templates: Sequence[Array],
) -> tuple[Array, Array]:
    """The genuine and the impostor scores of `probes`, with a column for each block."""
    scores = []
    for weights in np.eye(len(model.blocks)).tolist():
        alone = model.with_weights(weights)
        references = model.matcher.references_type(alone.references(enrolled, enrolled_templates))
        scores.append(references.scores([alone.probe(templates) for templates in probe_templates]))
    is_genuine = np.array([[each.person] for each in probes]) == references.people
    by_block = np.stack(scores, axis=-1)
    return by_block[is_genuine], by_block[~is_genuine]


def fisher_weights(trials: Sequence[tuple[Array, Array]], prior: Sequence[float]) -> list[float]:
    """The shares, none below 0, that best separate the `block_scores` of `trials`. Few leave the `prior`."""
    from scipy.optimize import nnls

    if not trials:
        return list(prior)
    genuine, impostor = (np.concatenate(scores, dtype=float) for scores in zip(*trials, strict=True))
    scatter = np.cov(genuine.T, bias=True) + np.cov(impostor.T, bias=True)
    scatter += np.diag(JITTER * scatter.diagonal() + np.finfo(float).eps)
    gap = genuine.mean(axis=0) - impostor.mean(axis=0)
    # With scatter = L L', least squares on L' w = L^-1 gap maximises Fisher's ratio.
    lower = np.linalg.cholesky(scatter)
    weights, _ = nnls(lower.T, np.linalg.solve(lower, gap))
    if not weights.any():
        return list(prior)
    trust = len(genuine) / (len(genuine) + PRIOR_PROBES)
    return [float(share) for share in trust * weights / weights.sum() + (1 - trust) * np.array(prior)]
