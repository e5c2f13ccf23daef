"""A second look at a match, where the threshold alone cannot be trusted.

A threshold is set on strangers who were recorded as most members were. Someone who was enrolled from another
camera differs from the others mostly by that camera, so every stranger before it looks like them. Who is
unusual in that way cannot be told from who is unusual in person. So a match with any unusual member must also
hold as it would if they were alone in a gallery, where only the distance from their own recordings counts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.kinds.kind import Kind
from idspace.kinds.observation import AnyObservation
from idspace.recognition.alone import LoneTest, lone_test
from idspace.recognition.matchers import CosineMatcher
from idspace.recognition.model import Model
from idspace.recognition.thresholds import ImpostorTail

# Distances from the centre of a model's training data, as multiples of the median member's.
UNUSUAL_MEMBER = 1.18  # up to a quarter of the members of one camera exceed it, and nearly all of another
UNUSUAL_PROBE = 1.5
LEAST_WEIGHT = 0.05  # of a block in that distance; one that hardly counts in a score may still show a camera
TOO_FEW_TO_COMPARE = 3  # people; among so few, nobody is known to be usual
PEOPLE_COMPARED = 31  # give the median
MOST_RECORDINGS = 8  # of one person
MOST_KEPT = 200  # lone tests, each of which holds the mean features of a person

UNUSUAL_MEMBER_REASON = (
    "the recordings of {person} are unlike the others', as if from another camera, "
    "and this one is not close enough to them to rule out a stranger there"
)
NOT_CLOSE_REASON = "it is not close enough to the recordings of {person} to rule out a stranger"
UNUSUAL_PROBE_REASON = (
    "it is unlike all the gallery's recordings, as if from another camera, view or clothing"
)


@dataclass(frozen=True, eq=False)
class Scrutiny:
    """Finds reasons not to trust a score. It reads a person's recordings only when they are matched.

    Parameters
    ----------
    model : Model
        The model that gave the score.
    kind : Kind
        That of the recordings.
    people : sequence of str
        Everyone who is enrolled under the model.
    observations_of : callable
        Gives a person's observations.
    templates_of : callable
        Gives the templates of some of those.
    lone_tail : ImpostorTail, optional
        Of a pretrained model, the tail of a gallery of one person.
    """

    model: Model
    kind: Kind[Any]
    people: Sequence[str]
    observations_of: Callable[[str], Sequence[AnyObservation]]
    templates_of: Callable[[Sequence[AnyObservation]], Sequence[Array]]
    lone_tail: ImpostorTail | None = None
    _lone_tests: dict[str, LoneTest] = field(default_factory=dict, repr=False)
    _offsets: dict[str, Array] = field(default_factory=dict, repr=False)

    def objection(self, probe: AnyObservation, person: str, score: float, rate: float) -> str | None:
        """Why `probe` may not be named `person` at this error `rate`, although its `score` passes."""
        if len(self.people) == 1:
            return None
        is_unusual = self._has_offsets and self._unusualness(self._offsets_of(person)) > UNUSUAL_MEMBER
        if self.lone_tail:
            holds = not is_unusual or score > self.model.matcher.bounded(
                self.lone_tail.quantile(rate, against=1)
            )
        elif is_unusual or not self._has_offsets or len(self.people) <= TOO_FEW_TO_COMPARE:
            verdict = self._lone_test(person)(probe, rate)
            holds = not is_unusual if verdict is None else verdict
        else:
            holds = True
        reason = UNUSUAL_MEMBER_REASON if is_unusual else NOT_CLOSE_REASON
        return None if holds else reason.format(person=person)

    def remark(self, templates: Array) -> str | None:
        """What may be why the probe with these `templates` matches nobody, other than being a stranger."""
        can_tell = self._has_offsets and len(self.people) > TOO_FEW_TO_COMPARE
        is_unusual = can_tell and self._unusualness(self._offsets_in([templates])) > UNUSUAL_PROBE
        return UNUSUAL_PROBE_REASON if is_unusual else None

    @property
    def _has_offsets(self) -> bool:
        """The papers' matcher keeps none, so under it every match gets the second look."""
        return isinstance(self.model.matcher, CosineMatcher)

    def _unusualness(self, offsets: Array) -> float:
        """The root mean square over the blocks. Those that are matched as they are have no centre."""
        weights = [
            0 if self.model.features.is_ready(index) else max(block.weight, LEAST_WEIGHT)
            for index, block in enumerate(self.model.blocks)
        ]
        ratios = np.divide(offsets, self._usual, out=np.ones(len(weights)), where=self._usual > 0)
        return float(np.sqrt(np.average(np.square(ratios), weights=weights))) if any(weights) else 1

    @cached_property
    def _usual(self) -> Array:
        some = [self.people[index] for index in spread_out(len(self.people), PEOPLE_COMPARED)]
        return np.asarray(np.quantile(list(map(self._offsets_of, some)), 0.5, axis=0, method="lower"))

    def _offsets_of(self, person: str) -> Array:
        if person not in self._offsets:
            self._offsets[person] = self._offsets_in(self.templates_of(self._some_of(person)))
        return self._offsets[person]

    def _offsets_in(self, templates: Sequence[Array]) -> Array:
        # A pretrained subspace has learned to ignore views and clothes, so a camera stands out better there.
        is_pretrained = self.lone_tail is not None
        return CosineMatcher.offsets(self.model.blocks, np.vstack(templates), within_subspace=is_pretrained)

    def _some_of(self, person: str) -> list[AnyObservation]:
        return sorted(self.observations_of(person), key=lambda each: each.digest)[:MOST_RECORDINGS]

    def _lone_test(self, person: str) -> LoneTest:
        if person not in self._lone_tests:
            if len(self._lone_tests) == MOST_KEPT:
                del self._lone_tests[next(iter(self._lone_tests))]
            features = self.kind.default_features()  # the built-in distances are theirs, whatever the method
            self._lone_tests[person] = lone_test(features, self._some_of(person), self.model.layout)
        return self._lone_tests[person]
