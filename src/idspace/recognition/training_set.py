"""What a subspace is trained on: a bounded share of the observations, and augmented copies of some."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from idspace.arrays import Array, group_means, group_members, owners, spread_out
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache, Blocks
from idspace.recognition.likeness import usual_likeness
from idspace.recognition.matchers import BlockModel, Matcher
from idspace.recognition.parts import Parts, by_block
from idspace.recognition.selection import Selection, Shift

ObservationT = TypeVar("ObservationT", bound=AnyObservation)

# These bound the time of a fit, which grows with the square of the rows, to a few seconds a block.
MOST_PEOPLE = 500
MOST_SAMPLES = 4_000
MOST_UNLABELLED = 1_000
MOST_ROWS_WITH_COPIES = 2_500
# On the sets of docs/results.md, a person with more recordings than this gains nothing from copies.
FEW_RECORDINGS = 8
UNLABELLED = -1


def training_subset(observations: Sequence[ObservationT], features: Features[Any]) -> list[ObservationT]:
    """The observations to train on: all of them, or a bounded share of a large gallery.

    Their digests order them, so that the model does not depend on the order of enrollment.
    """

    def rows(observation: AnyObservation) -> int:
        return 1 if features.pools else observation.size

    by_person: dict[str | None, list[ObservationT]] = {}
    for observation in sorted(observations, key=lambda each: each.digest):
        by_person.setdefault(observation.person, []).append(observation)
    people = list(by_person.values())[:MOST_PEOPLE]
    everything = [observation for own in people for observation in own]
    if sum(map(rows, everything)) <= MOST_SAMPLES:
        return everything

    chosen = []
    for own in people:
        within_share = np.cumsum([rows(observation) for observation in own]) <= MOST_SAMPLES / len(people)
        chosen += own[: max(2, int(within_share.sum()))]  # two, to show how recordings differ
    return chosen


class TrainingSet:
    """The rows of labelled `observations`, of their augmented copies, and of `unlabelled` observations.

    Attributes
    ----------
    blocks : list of Parts
        For each block, all the rows of each of the labelled observations.
    labels : ndarray
        Each training row's person, rising, or at the end UNLABELLED.
    """

    def __init__(
        self,
        features: Features[Any],
        observations: Sequence[AnyObservation],
        unlabelled: Sequence[AnyObservation],
        cache: BlockCache,
    ) -> None:
        self._features = features
        self._people = np.unique([str(each.person) for each in observations], return_inverse=True)[1]
        labelled = cache.blocks(features, observations)
        self.blocks = by_block(labelled)
        self._labelled = _thinned(labelled, MOST_SAMPLES)
        self._unlabelled = _thinned(cache.blocks(features, unlabelled), MOST_UNLABELLED)
        (first_copies,) = cache.augmented(features, observations[:1])
        self._originals = self._worth_copying(len(first_copies[0])) if first_copies else []
        self._copies = cache.augmented(features, [observations[index] for index in self._originals])

        # A part is the rows of one observation, or the copies of one. The rows are sorted by person.
        count = len(observations)
        part_groups = np.array([*range(count), *self._originals, *range(count, count + len(unlabelled))])
        part_labels = np.concatenate([self._people, np.full(len(unlabelled), UNLABELLED)])[part_groups]
        self._order = np.lexsort([part_labels, part_labels == UNLABELLED])
        self._parts = [*self._labelled, *self._copies, *self._unlabelled]
        part_of_row = self._order[owners(self._parts[part][0] for part in self._order)]
        self.labels, self._groups = part_labels[part_of_row], part_groups[part_of_row]
        self._is_copy = (part_of_row >= count) & (self.labels != UNLABELLED)

    def rows(self, index: int) -> Array:
        """The training rows of one block, as a new array."""
        parts = [blocks[index] for blocks in self._parts]
        if self._copies:
            # Centre the copies on the person's mean, so that they add within-person variation without
            # pulling that mean toward the observation that they were made from.
            observation_means = Parts(parts[: len(self._labelled)]).means
            person_means = group_means(observation_means, self._people)
            for part, original in enumerate(self._originals, len(self._labelled)):
                parts[part] = parts[part] + (
                    person_means[self._people[original]] - observation_means[original]
                )
        return np.concatenate([parts[part] for part in self._order])

    def selection(self, is_kept: Array) -> Selection:
        """The rows that are left with only some of the labelled observations, and all unlabelled ones."""
        has_row = np.concatenate([is_kept, np.ones(len(self._unlabelled), bool)])[self._groups]
        kept = np.flatnonzero(has_row)
        labels = self.labels[kept]
        numbers = np.where(
            labels == UNLABELLED, UNLABELLED, np.unique(self._people[is_kept]).searchsorted(labels)
        )
        people_with_copies = labels[self._is_copy[kept]]
        moved = np.intersect1d(self._people[~is_kept], people_with_copies)
        shifts = [self._shift(person, is_kept, kept) for person in moved]
        return Selection(kept, numbers, self._groups[kept], shifts)

    def _shift(self, person: int, is_kept: Array, kept_rows: Array) -> Shift:
        """From the mean of all of a person's observations to the mean of those that are kept."""
        is_theirs = self.labels == person
        sources = np.flatnonzero(is_theirs & ~self._is_copy)
        observations, of_row, sizes = np.unique(
            self._groups[sources], return_inverse=True, return_counts=True
        )
        change = is_kept[observations] / is_kept[observations].sum() - 1 / len(observations)
        return Shift(
            np.flatnonzero((is_theirs & self._is_copy)[kept_rows]), sources, (change / sizes)[of_row]
        )

    def ready_block(
        self, index: int, weight: float, matcher: Matcher, is_kept: Array | None = None
    ) -> BlockModel:
        """The model of a block that is matched as it is, from all labelled observations or some."""
        kept = slice(None) if is_kept is None else is_kept
        means = self.blocks[index].means[kept]
        likeness = 0 if self._features.has_known_scores else usual_likeness(means, self._people[kept])
        return matcher.ready_block(means.shape[1], weight, likeness)

    def _worth_copying(self, copies_of_each: int) -> list[int]:
        """The observations to make copies of: as many of each person as there is room for."""
        people = group_members(self._people)
        if len(people) == 1:
            return []
        room = MOST_ROWS_WITH_COPIES - sum(len(blocks[0]) for blocks in self._labelled)
        each = max(0, room // (len(people) * copies_of_each))
        few = [own for own in people if len(own) <= FEW_RECORDINGS]
        return [int(index) for own in few for index in own[spread_out(len(own), each)]]


def _thinned(observations: list[Blocks], most_rows: int) -> list[Blocks]:
    """With fewer samples of each observation, if they have over `most_rows` in all."""
    if sum(len(blocks[0]) for blocks in observations) <= most_rows:
        return observations
    each = max(1, most_rows // len(observations))
    return [[block[spread_out(len(block), each)] for block in blocks] for blocks in observations]
