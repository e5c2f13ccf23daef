"""What a site does to scores, learned from unlabelled recordings made there."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.recognition.references import References

MOST_RECORDINGS = 1_000
BY_CHANCE = 0.1  # of strangers, who match someone clearly
TOO_FEW, HALF_TRUSTED = 3, 2  # different people: no correction up to the first, half of it at both together


def site_correction(references: References, recordings: Sequence[Array]) -> tuple[Array, Array]:
    """A scale and a shift of each person's scores, from the site's `recordings` as probes.

    A site makes everyone look more like some enrolled people and less like others. Standardising each
    person's scores over the site removes that. It is right only if many people were recorded there,
    and fades out where the recordings do not show that.
    """
    count = max(10, min(MOST_RECORDINGS, 2**24 // len(references.rows)))
    scores = references.scores([recordings[i] for i in spread_out(len(recordings), count)])
    means, variances = scores.mean(axis=0), scores.var(axis=0) + 1e-12
    trust = _trust(scores)
    scale = (variances + variances.mean() * 20 / len(scores)) ** (-trust / 2)
    scale /= np.median(scale)
    # The means' own error would lift some strangers, so all scores give up a part of it.
    margin = 0.25 * trust * np.sqrt(variances.mean() / len(scores))
    usual = np.median(means)  # not their mean, which the site's own people raise
    return scale, usual - margin - scale * (usual + trust * (means - usual))


def _trust(scores: Array) -> float:
    """From 0 to 1: how sure it is that the people's mean scores show the site, and not who was recorded."""
    centred = scores - scores.mean(axis=0)
    noise = centred.var() * len(scores) / max(1, len(scores) - 1) + 1e-12
    # One enrolled person's recordings share a best match. One stranger's scatter, but match nobody clearly.
    variety = 1 / np.square(np.bincount(scores.argmax(axis=1)) / len(scores)).sum()
    clear = centred.max(axis=1) > np.sqrt(noise) * NormalDist().inv_cdf(1 - BY_CHANCE / scores.shape[1])
    members = len(set(centred.argmax(axis=1)[clear])) - BY_CHANCE * np.count_nonzero(~clear)
    enough = max(0, min(variety, 2 * members) - TOO_FEW) ** 2
    beyond_noise = max(0, 1 - noise / len(scores) / (scores.mean(axis=0).var() + 1e-12))
    return float(beyond_noise * enough / (enough + HALF_TRUSTED**2))
