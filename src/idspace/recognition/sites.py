"""What a site does to scores, learned from unlabelled recordings made there."""

from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.recognition.references import References

MOST_RECORDINGS = 1_000
TOO_FEW, HALF_TRUSTED = 3, 3  # different people: no correction up to the first, half of it at both together


def site_correction(references: References, recordings: Sequence[Array]) -> tuple[Array, Array]:
    """A scale and a shift of each person's scores, from the site's `recordings` as probes.

    A site makes everyone look more like some enrolled people and less like others. Standardising each
    person's scores over the site removes that. It is right only if many people were recorded there, so
    it fades out as the recordings' best matches become fewer, and it never widens scores on average.
    """
    count = max(10, min(MOST_RECORDINGS, 2**24 // len(references.rows)))
    scores = references.scores([recordings[i] for i in spread_out(len(recordings), count)])
    best = scores.argmax(axis=1)
    # The effective number of different best matches. One person's many recordings count as about one.
    variety = 1 / np.square(np.bincount(best) / len(best)).sum()
    trust = (enough := max(0, variety - TOO_FEW) ** 2) / (enough + HALF_TRUSTED**2)
    means, variances = scores.mean(axis=0), scores.var(axis=0) + 1e-12
    scale = (variances + variances.mean() * 20 / len(best)) ** (-trust / 2)
    scale /= np.median(scale)
    # The means' own error would lift some strangers, so all scores give up a part of it.
    margin = 0.25 * trust * np.sqrt(variances.mean() / len(best))
    usual = np.median(means)  # not their mean, which the site's own people raise
    return scale, usual - margin - scale * (usual + trust * (means - usual))
