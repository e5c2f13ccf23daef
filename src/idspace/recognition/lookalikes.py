"""Observations that look far more like someone else than like the person they are filed under."""

from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array
from idspace.recognition.matchers import CosineMatcher
from idspace.recognition.model import Model
from idspace.recognition.references import MeanReferences, References
from idspace.recognition.training import Trained

# Cosines. `benchmarks/thresholds.py` measures how seldom a rightly filed recording meets both.
ALIKE = 0.75  # above nearly every impostor score
FAR_MORE = 0.3  # the lead over the person's own score
SELDOM = 0.001  # the share of newcomers who may be pointed out for no reason


def mistaken_for(
    references: References, probes: Sequence[Array], people: Sequence[str | None], alike: float = ALIKE
) -> list[str | None]:
    """For each probe, whom it looks far more like than its own person, if anyone.

    `references` must have been made without the probes. Distances have no fixed scale, and are not judged.
    """
    if not isinstance(references, MeanReferences) or not probes:
        return [None] * len(probes)
    others: list[str | None] = []
    for probe, person, (column,), (score,) in zip(probes, people, *references.best(probes, 1), strict=True):
        own_column = references.columns.get(str(person))
        own_score = 0 if own_column is None else probe[0] @ references.rows[own_column]
        is_mistaken = score >= alike and score - own_score >= FAR_MORE
        others.append(references.people[column] if is_mistaken else None)
    return others


def alike_under(model: Model, people: int, is_pretrained: bool) -> float:
    """The score from which two recordings are very alike. Under some models, all scores are high."""
    if model.features.has_known_scores and not is_pretrained:
        return ALIKE
    return max(ALIKE, model.threshold(SELDOM, against=people))


def held_out_mistakes(trained: Trained, new: set[str], is_pretrained: bool) -> dict[str, str]:
    """Whom each training observation whose digest is in `new` is mistaken for, by its digest.

    A model believes what it was taught, so each half of them is judged by a model trained without it.
    """
    if not isinstance(trained.model.matcher, CosineMatcher):
        return {}
    folds = trained.folds
    judged = np.array(
        [index for own in folds.people for index in own if folds.members[index].digest in new], int
    )
    mistakes: dict[str, str] = {}
    for half in (judged[::2], judged[1::2]):
        if half.size and (fold := folds.without(half, probed=half)):
            references, probed = fold.references(), fold.probed.observations
            alike = alike_under(trained.model, len(references.people), is_pretrained)
            others = mistaken_for(references, fold.probes(), [each.person for each in probed], alike)
            mistakes |= {each.digest: other for each, other in zip(probed, others, strict=True) if other}
    return mistakes
