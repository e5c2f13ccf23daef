"""Measuring impostor scores. Only people whom a model was not trained on score as strangers do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from idspace.arrays import Array, group_members, spread_out
from idspace.errors import IdspaceError
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache
from idspace.recognition.model import Model
from idspace.recognition.references import MOST_SCORES
from idspace.recognition.thresholds import fit_tail
from idspace.work import tracked

Refit = Callable[[Sequence[AnyObservation]], Model]

FOLDS = 5
FEWEST_PEOPLE = 3  # a fold must leave two people to train on
MOST_PROBES = 10  # of one person, so that nobody's scores outweigh the others'
# Enrolled people who were not trained on: this many give more scores than the folds would.
ENOUGH_UNSEEN = 200
MOST_UNSEEN = 5_000


def calibrated(model: Model, labelled: Sequence[AnyObservation], refit: Refit, cache: BlockCache) -> Model:
    """`model` with the impostor tail for a gallery of `labelled`, of which it was trained on some or all."""
    members = [each for each in labelled if each.digest in model.trained_on]
    seen = {each.person for each in members}
    unseen = {
        each.person: each
        for each in sorted(labelled, key=lambda each: each.digest)
        if each.person not in seen
    }
    if len(unseen) >= ENOUGH_UNSEEN:
        scores = _scores_of_unseen(model, list(unseen.values())[:MOST_UNSEEN], cache)
        scores, people, gallery_size = scores.ravel(), len(scores), len(seen) + len(unseen)
    else:
        scores, people, gallery_size = held_out_scores(members, refit, cache), len(seen), len(seen)
    return replace(
        model, tail=fit_tail(scores, model.matcher.unbounded, model.matcher.prior, people, gallery_size)
    )


def held_out_scores(members: Sequence[AnyObservation], refit: Refit, cache: BlockCache) -> Array:
    """Leave people out of training in turn, and score them against the others."""
    members = sorted(members, key=lambda each: each.digest)
    people = group_members(np.array([each.person for each in members]))
    folds = min(FOLDS, len(people)) if len(people) >= FEWEST_PEOPLE else 0
    scores = [np.empty(0)]
    for fold in tracked(range(folds), "Calibrating"):
        left_out = people[fold::folds]
        rest = [members[index] for index in np.setdiff1d(range(len(members)), np.concatenate(left_out))]
        strangers = [members[index] for own in left_out for index in own[spread_out(len(own), MOST_PROBES)]]
        try:
            model = refit(rest)
        except IdspaceError:
            continue  # a printed method may find no direction among fewer people
        scores.append(model.enroll(rest, cache).scores(model.probes(strangers, cache)).ravel())
    return np.concatenate(scores)


def _scores_of_unseen(model: Model, unseen: Sequence[AnyObservation], cache: BlockCache) -> Array:
    """The scores of some of `unseen`, one observation of each person, against all the others."""
    templates = model.templates(unseen, cache)
    references = model.matcher.references_type(model.references(unseen, templates))
    probed = spread_out(len(unseen), max(ENOUGH_UNSEEN, 2 * MOST_SCORES // len(references.rows)))
    scores = references.scores([model.probe(templates[index]) for index in probed])
    own_columns = np.array([references.columns[str(unseen[index].person)] for index in probed])
    is_impostor = own_columns[:, None] != np.arange(len(references.people))
    return np.reshape(scores[is_impostor], (len(probed), -1))
