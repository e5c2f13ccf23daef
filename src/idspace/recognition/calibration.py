"""Measuring impostor scores. Only people whom a model was not trained on score as strangers do."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache
from idspace.recognition.folds import Described, Folds
from idspace.recognition.model import Model
from idspace.recognition.references import MOST_SCORES, References
from idspace.recognition.thresholds import fit_tail
from idspace.work import tracked

FOLDS = 5
FEWEST_PEOPLE = 3  # a fold must leave two people to train on
MOST_PROBES = 10  # of one person, so that nobody's scores outweigh the others'
ENOUGH_LEFT_OUT = 90  # people; a large gallery takes only as many folds as it needs to reach this
# Enrolled people who were not trained on: this many give more scores than the folds would.
ENOUGH_UNSEEN = 200
MOST_UNSEEN = 5_000


def unseen_people(
    model: Model, labelled: Sequence[AnyObservation], folds: Folds, cache: BlockCache
) -> Described:
    """One observation of each person whom `model` was not trained on, if they are enough to calibrate it."""
    seen = {each.person for each in folds.members}
    unseen = one_of_each_person([each for each in labelled if each.person not in seen])[:MOST_UNSEEN]
    if len(unseen) < ENOUGH_UNSEEN:
        return Described([], [])
    return Described(unseen, model.templates(unseen, cache))


def calibrated(model: Model, folds: Folds, unseen: Described, enrolled_people: int) -> Model:
    """`model` with its impostor tail, from people who are `unseen` in training, or else from `folds`."""
    if unseen.observations:
        scores = scores_among_unseen(model, *unseen)
        scores, people, gallery_size = scores.ravel(), len(scores), enrolled_people
    else:
        scores, people, gallery_size = held_out_scores(folds), len(folds.people), len(folds.people)
    return replace(model, tail=fit_tail(scores, model.matcher.unbounded, model.prior, people, gallery_size))


def held_out_scores(folds: Folds) -> Array:
    """Leave people out of training in turn, and score them against the others."""
    people = folds.people
    if len(people) < FEWEST_PEOPLE:
        return np.empty(0)
    count = min(FOLDS, len(people), math.ceil(FOLDS * ENOUGH_LEFT_OUT / len(people)))
    scores = [np.empty(0)]
    for first in tracked(range(count), "Calibrating"):
        strangers = people[first::FOLDS]
        probed = [own[spread_out(len(own), MOST_PROBES)] for own in strangers]
        if fold := folds.without(np.concatenate(strangers), np.concatenate(probed)):
            scores.append(fold.references().scores(fold.probes()).ravel())
    return np.concatenate(scores)


def one_of_each_person[ObservationT: AnyObservation](
    observations: Sequence[ObservationT],
) -> list[ObservationT]:
    """One observation of each person, whatever the order of `observations`."""
    in_order = sorted(observations, key=lambda each: each.digest)
    return list({each.person: each for each in in_order}.values())


def scores_among_unseen(model: Model, unseen: Sequence[AnyObservation], templates: Sequence[Array]) -> Array:
    """The scores of some of `unseen` against all the other people among them, with a row for each."""
    references = model.references(unseen, templates)
    probed = spread_out(len(unseen), max(ENOUGH_UNSEEN, 2 * MOST_SCORES // len(references.rows)))
    probes = model.as_probes([templates[index] for index in probed])
    return impostor_scores(references, probes, [unseen[index] for index in probed])


def impostor_scores(
    references: References, probes: Sequence[Array], origins: Sequence[AnyObservation]
) -> Array:
    """Each probe's scores against all but its own person. `origins` are the probes' observations."""
    own_columns = np.array([references.columns[str(each.person)] for each in origins])
    is_impostor = own_columns[:, None] != np.arange(len(references.people))
    return np.reshape(references.scores(probes)[is_impostor], (len(probes), -1))
