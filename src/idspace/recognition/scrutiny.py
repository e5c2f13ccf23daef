"""A second look at a match, where the threshold alone cannot be trusted.

A threshold is set on strangers who were recorded as most members were. Someone who was enrolled from another
camera differs from the others mostly by that camera, so every stranger before it looks like them. Who is
unusual in that way cannot be told from who is unusual in person. So a match with any unusual member must also
hold as it would if they were alone in a gallery, where only the distance from their own recordings counts.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.kinds.kind import Kind
from idspace.kinds.observation import AnyObservation
from idspace.recognition.matchers import CosineMatcher
from idspace.recognition.method import Method
from idspace.recognition.recogniser import Recogniser
from idspace.recognition.thresholds import ImpostorTail

# Distances from the centre of a model's training data, as multiples of the median member's.
UNUSUAL_MEMBER = 1.18  # up to a quarter of the members of one camera exceed it, and nearly all of another
FAR_OUT = 1.5  # few recordings of one camera exceed it
LEAST_WEIGHT = 0.05  # of a block in that distance; one that hardly counts in a score may still show a camera
TOO_FEW_TO_COMPARE = 3  # people; among so few, nobody is known to be usual
PEOPLE_COMPARED = 31  # give the median
MOST_RECORDINGS = 8  # of one person
MOST_KEPT = 200  # galleries of one person, each of which holds their mean features
EMBEDDING_CAUTION = 0.5  # on the rate, since a network finds the faces of a poor camera alike

# Where features have no built-in distances, a probe may lie as far from a person as their recordings do from
# each other, and farther by this over the root of the features' number. More than 128 are seldom independent.
SPREAD_MARGIN, MOST_DIMENSIONS = 3.5, 128
# Among vectors of length 1, a camera's offset shows as a spread that is under this share of the usual one.
TIGHT_SPREAD = 0.7

UNUSUAL_MEMBER_REASON = (
    "the recordings of {person} are unlike the others', as if from another camera, "
    "and this one is not close enough to them to rule out a stranger there"
)
NOT_CLOSE_REASON = "it is not close enough to the recordings of {person} to rule out a stranger"
UNUSUAL_PROBE_REASON = (
    "it is unlike all the gallery's recordings, as if from another camera, view or clothing"
)


class Match(NamedTuple):
    """A probe and its score against a person."""

    probe: AnyObservation
    templates: Array  # the probe's
    person: str
    score: float


class Scrutiny:
    """Finds reasons not to trust a score. It reads a person's recordings only when it needs them.

    Parameters
    ----------
    recogniser : Recogniser
        What gave the score.
    kind : Kind
        That of the recordings.
    observations_of : callable
        Gives a person's observations.
    templates_of : callable
        Gives the templates of some of those.
    lone_tail : ImpostorTail, optional
        Of a pretrained model, the tail of a gallery of one person.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        kind: Kind[Any],
        observations_of: Callable[[str], Sequence[Any]],
        templates_of: Callable[[list[Any]], Sequence[Array]],
        lone_tail: ImpostorTail | None = None,
    ) -> None:
        self._model, self._people = recogniser.model, recogniser.people
        self._features = kind.default_features()  # the built-in distances are theirs, whatever the method
        self._observations_of, self._templates_of = observations_of, templates_of
        self._lone_tail = lone_tail
        self._has_offsets = isinstance(self._model.matcher, CosineMatcher)  # the papers' matcher keeps none
        self._templates: dict[str, Array] = {}
        self._alone = lru_cache(MOST_KEPT)(self._gallery_of_one)

    def reason(self, match: Match, threshold: float, rate: float) -> str | None:
        """Why the probe gets no name, where there is more to say than that its score is too low."""
        if match.score > threshold:
            return self.objection(match, rate)
        return UNUSUAL_PROBE_REASON if self._is_far_out(match.templates) else None

    def objection(self, match: Match, rate: float) -> str | None:
        """Why the probe may not be given the person's name at this error `rate`, if it may not."""
        if len(self._people) == 1:
            return None
        is_unusual = self._has_offsets and self._unusualness(self._own(match.person)) > UNUSUAL_MEMBER
        if not self._features.has_known_scores or self._features.stranger_distance(0) is None:
            holds = not self._has_offsets or self._is_within_spread(match, is_unusual)
            return None if holds else UNUSUAL_MEMBER_REASON.format(person=match.person)

        # A pretrained model's threshold holds among few people too, since it was measured on others.
        is_small = len(self._people) <= TOO_FEW_TO_COMPARE
        cannot_compare = not self._lone_tail and (is_small or not self._has_offsets)
        if not (is_unusual or cannot_compare) or self._holds_alone(match, rate):
            return None
        return (UNUSUAL_MEMBER_REASON if is_unusual else NOT_CLOSE_REASON).format(person=match.person)

    def _holds_alone(self, match: Match, rate: float) -> bool:
        """Whether the probe would get the name if the person were alone in a gallery."""
        if self._lone_tail:
            return match.score > self._model.matcher.bounded(self._lone_tail.quantile(rate, 1))
        alone = self._alone(match.person)
        threshold = alone.model.threshold(rate * (EMBEDDING_CAUTION if alone.model.has_embedding else 1))
        return bool(alone.scores(alone.model.probes([match.probe])).item() > threshold)

    def _is_far_out(self, templates: Array) -> bool:
        can_tell = self._has_offsets and len(self._people) > TOO_FEW_TO_COMPARE
        return can_tell and self._unusualness(templates) > FAR_OUT

    def _unusualness(self, templates: Array) -> float:
        """The root mean square over the blocks. Those that are matched as they are have no centre."""
        weights = [
            0 if self._model.features.is_ready(index) else max(block.weight, LEAST_WEIGHT)
            for index, block in enumerate(self._model.blocks)
        ]
        usual = self._usual_offsets
        ratios = np.divide(self._offsets(templates), usual, out=np.ones(len(usual)), where=usual > 0)
        return float(np.sqrt(np.square(ratios) @ weights / sum(weights))) if any(weights) else 1

    def _offsets(self, templates: Array) -> Array:
        # A pretrained subspace has learned to ignore views and clothes, so a camera stands out better there.
        return CosineMatcher.offsets(self._model.blocks, templates, within_subspace=bool(self._lone_tail))

    @cached_property
    def _usual_offsets(self) -> Array:
        offsets = [self._offsets(templates) for templates in self._of_some_people]
        return np.asarray(np.quantile(offsets, 0.5, axis=0, method="lower"))

    def _is_within_spread(self, match: Match, is_unusual: bool) -> bool:
        """Only the first block is used. Of vectors, that is the vectors themselves."""
        templates = self._own(match.person)
        own = self._first_block(templates)
        if len(own) > 1:
            spread = _spread(own)
            if not is_unusual and spread >= TIGHT_SPREAD * self._usual_spread:
                return True
            spread = spread if is_unusual else self._usual_spread
        elif is_unusual and self._usual_spread:
            spread = self._usual_spread
        else:
            return not self._is_far_out(templates)
        distance = np.linalg.norm(self._first_block(match.templates) - own.mean(axis=0))
        return bool(distance <= spread * (1 + SPREAD_MARGIN / np.sqrt(min(own.shape[1], MOST_DIMENSIONS))))

    def _first_block(self, templates: Array) -> Array:
        return templates[:, : len(self._model.blocks[0].origin)]

    @cached_property
    def _usual_spread(self) -> float:
        spreads = [_spread(self._first_block(each)) for each in self._of_some_people if len(each) > 1]
        return float(np.median(spreads)) if spreads else 0

    def _gallery_of_one(self, person: str) -> Recogniser:
        from idspace.recognition.training import fit

        own = self._some_observations(person)
        model = fit(Method("alone", self._features, None, CosineMatcher()), own, self._model.layout)
        return Recogniser(model, model.enroll(own))

    @cached_property
    def _of_some_people(self) -> list[Array]:
        return [self._own(self._people[index]) for index in spread_out(len(self._people), PEOPLE_COMPARED)]

    def _own(self, person: str) -> Array:
        """A row for each of some of a person's observations."""
        if person not in self._templates:
            self._templates[person] = np.vstack(self._templates_of(self._some_observations(person)))
        return self._templates[person]

    def _some_observations(self, person: str) -> list[AnyObservation]:
        return sorted(self._observations_of(person), key=lambda each: each.digest)[:MOST_RECORDINGS]


def _spread(rows: Array) -> float:
    """How far a further row is expected to lie from the mean of these."""
    return float(np.sqrt(rows.var(axis=0, ddof=1).sum() * (1 + 1 / len(rows))))
