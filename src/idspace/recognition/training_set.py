"""What a subspace is trained on: a bounded share of the observations, and augmented copies of some."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from idspace.arrays import Array, group_means, group_members, owners, spread_out
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache, Blocks
from idspace.recognition.likeness import usual_likeness
from idspace.recognition.matchers import BlockModel, Matcher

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


class TrainingBlock(NamedTuple):
    """One block's training data, as an estimator takes it."""

    rows: Array
    labels: Array  # each row's person, or UNLABELLED
    groups: Array  # each row's observation, so that validation leaves out a whole one


class TrainingSet:
    """The blocks of labelled `observations`, of their augmented copies, and of `unlabelled` observations."""

    def __init__(
        self,
        features: Features[Any],
        observations: Sequence[AnyObservation],
        unlabelled: Sequence[AnyObservation],
        cache: BlockCache,
    ) -> None:
        self._features = features
        self._labels = np.unique([str(each.person) for each in observations], return_inverse=True)[1]
        self._labelled = _thinned(cache.blocks(features, observations), MOST_SAMPLES)
        self._unlabelled = _thinned(cache.blocks(features, unlabelled), MOST_UNLABELLED)
        (first_copies,) = cache.augmented(features, observations[:1])
        self._originals = self._worth_copying(len(first_copies[0])) if first_copies else []
        self._copies = cache.augmented(features, [observations[index] for index in self._originals])
        self.block_count = len(self._labelled[0])

    def ready_block(self, index: int, weight: float, matcher: Matcher) -> BlockModel:
        """The model of a block that is matched as it is."""
        means = np.stack([blocks[index].mean(axis=0) for blocks in self._labelled])
        likeness = 0 if self._features.has_known_scores else usual_likeness(means, self._labels)
        return matcher.ready_block(means.shape[1], weight, likeness)

    def block(self, index: int) -> TrainingBlock:
        """The training data of one block."""
        parts = [blocks[index] for blocks in self._labelled]
        observation_means = np.stack([part.mean(axis=0) for part in parts])
        person_means = group_means(observation_means, self._labels)
        # Centre the copies on the person's mean, so that they add within-person variation without
        # pulling that mean toward the observation that they were made from.
        for original, copies in zip(self._originals, self._copies, strict=True):
            parts.append(copies[index] - observation_means[original] + person_means[self._labels[original]])
        parts += [blocks[index] for blocks in self._unlabelled]

        labelled, unlabelled = len(self._labelled), len(self._unlabelled)
        labels = np.array([*self._labels, *self._labels[self._originals], *[UNLABELLED] * unlabelled])
        groups = np.array([*range(labelled), *self._originals, *range(labelled, labelled + unlabelled)])
        part_of_row = owners(parts)
        return TrainingBlock(np.vstack(parts), labels[part_of_row], groups[part_of_row])

    def _worth_copying(self, copies_of_each: int) -> list[int]:
        """The observations to make copies of: as many of each person as there is room for."""
        people = group_members(self._labels)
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
