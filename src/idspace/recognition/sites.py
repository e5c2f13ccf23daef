"""What a site does to scores, learned from unlabelled recordings made there.

A site makes everyone look more like some enrolled people and less like others. Z-norm removes that: each
person's scores are standardised over the site's recordings. That is right only if many people were
recorded there, so the correction fades out where the recordings do not show that they were.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.recognition.references import References

FEWEST_SCORED, MOST_SCORED = 10, 1_000  # recordings; within these, as many as memory allows
# These were chosen on `usf` and on simulated sites of few people, where the correction must do no harm.
VARIANCE_PRIOR = 20  # recordings' worth: how far each person's variance is drawn toward the common one
MARGIN = 0.25  # standard errors of a mean, which all scores give up so that its error lifts no stranger
CHANCE_MATCHES = 0.1  # the share of strangers who match someone clearly
TOO_FEW_PEOPLE = 3  # up to this many different people, there is no correction
HALF_TRUSTED = 2  # with this many more, there is half of it
TINY = 1e-12  # keeps a variance above 0


class SiteCorrection(NamedTuple):
    """A scale and a shift for each person's scores."""

    scale: Array
    shift: Array

    def __call__(self, scores: Array) -> Array:
        return np.asarray(scores * self.scale + self.shift)


def fit_site(references: References, probes: Sequence[Array]) -> SiteCorrection:
    """The correction of the site at which `probes` were recorded. With none, it changes nothing."""
    if not probes:
        return SiteCorrection(np.ones(len(references.people)), np.zeros(len(references.people)))
    count = min(max(references.batch_size, FEWEST_SCORED), MOST_SCORED)
    scores = references.scores([probes[index] for index in spread_out(len(probes), count)])
    means, variances = scores.mean(axis=0), scores.var(axis=0) + TINY
    trust = _trust(scores)

    scale = (variances + variances.mean() * VARIANCE_PRIOR / len(scores)) ** (-trust / 2)
    scale /= np.median(scale)
    usual = np.median(means)  # not their mean, which the site's own people raise
    trusted_means = usual + trust * (means - usual)
    margin = MARGIN * trust * np.sqrt(variances.mean() / len(scores))
    return SiteCorrection(scale, usual - margin - scale * trusted_means)


def _trust(scores: Array) -> float:
    """From 0 to 1: how sure it is that the people's mean scores show the site, and not who was recorded."""
    means = scores.mean(axis=0)
    noise = (scores - means).var() * len(scores) / max(1, len(scores) - 1) + TINY
    share_beyond_noise = max(0, 1 - noise / len(scores) / (means.var() + TINY))
    spare_people = max(0, _people_recorded(scores, noise) - TOO_FEW_PEOPLE)
    return float(share_beyond_noise * spare_people**2 / (spare_people**2 + HALF_TRUSTED**2))


def _people_recorded(scores: Array, noise: float) -> float:
    """A low estimate of how many different people the site's recordings show."""
    # One member's recordings share a best match, so count the effective number of best matches.
    best_matches = 1 / np.square(np.bincount(scores.argmax(axis=1)) / len(scores)).sum()

    # One stranger's recordings have many best matches, but no clear one. So count the members who are
    # matched clearly, less those that chance explains, and allow for as many strangers.
    centred = scores - scores.mean(axis=0)
    clear_score = np.sqrt(noise) * NormalDist().inv_cdf(1 - CHANCE_MATCHES / scores.shape[1])
    is_clear = centred.max(axis=1) > clear_score
    members = len(set(centred.argmax(axis=1)[is_clear])) - CHANCE_MATCHES * np.count_nonzero(~is_clear)
    return float(min(best_matches, 2 * members))
