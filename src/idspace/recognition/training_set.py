"""The rows that a subspace is trained on: those of the observations, and augmented copies of some."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from idspace.arrays import Array, group_members, split_like, spread_out
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache, Blocks
from idspace.recognition.likeness import usual_likeness
from idspace.recognition.matchers import BlockModel, Matcher
from idspace.recognition.parts import by_block
from idspace.recognition.selection import Selection, Shift
from idspace.recognition.training_subset import MOST_SAMPLES

# These bound the time of a fit, which grows with the square of the rows.
MOST_UNLABELLED = 1_000
MOST_ROWS_WITH_COPIES = 2_500
# On the sets of docs/results.md, a person with more recordings than this gains nothing from copies.
FEW_RECORDINGS = 8
# Long feature vectors and many blocks get fewer rows, so that the pairs of rows take about this many
# multiplications. There may be as many copies again. On people 1-74 of `casia-b`, more gain nothing.
USUAL_PRODUCTS = 12_500_000_000
PRODUCTS_OF_SOLVING = 4_000  # for each pair and block, over all folds; the Gram matrix takes one a feature
FEWEST_ROWS = 3  # of a person with one recording, to show how their samples vary
UNLABELLED = -1


@dataclass(frozen=True)
class _Part:
    """The rows of one observation, or of its augmented copies."""

    blocks: Blocks
    label: int
    observation: int  # its index; the unlabelled ones follow the labelled ones
    mixing: Array | None = None  # turns each block into fewer rows, if it has too many
    is_copies: bool = False

    def rows(self, block: int) -> Array:
        return self.blocks[block] if self.mixing is None else self.mixing @ self.blocks[block]

    def __len__(self) -> int:
        return len(self.blocks[0] if self.mixing is None else self.mixing)


@dataclass(frozen=True)
class _Budget:
    """The number of rows that some observations share, if they have more samples than that."""

    rows: int
    averages: bool = False  # whether neighbouring samples are then averaged, or some are passed over
    fewest_each: int = 1

    def share(self, observations: int) -> int:
        """The rows of each of so many observations."""
        return max(self.fewest_each, self.rows // observations)

    def mixings(self, observations: list[Blocks]) -> list[Array | None]:
        """For each observation, the matrix that brings it down to its share, if it needs one."""
        sizes = [len(blocks[0]) for blocks in observations]
        if sum(sizes) <= self.rows:
            return [None] * len(sizes)
        mixing, share = _run_averager if self.averages else _row_picker, self.share(len(sizes))
        return [mixing(size, share) if size > share else None for size in sizes]

    def most_copies(self, own_rows: int) -> int:
        """There may be as many augmented copies as rows. A row beyond the budget takes the place of two."""
        excess = max(0, own_rows - self.rows)
        return max(0, min(self.rows - 2 * excess, MOST_ROWS_WITH_COPIES - own_rows))


class TrainingSet:
    """The rows of labelled `observations`, of their augmented copies, and of `unlabelled` observations.

    Where the samples are too many, some are passed over. If `pooled`, neighbouring ones are averaged instead.
    Once that leaves one row each, a subspace that `is_linear` needs only the observations' means.

    Attributes
    ----------
    blocks : list of Parts
        For each block, all the rows of each of the labelled observations, or their means if those will do.
    labels : ndarray
        Each training row's person, rising, or at the end UNLABELLED.
    """

    def __init__(
        self,
        features: Features[Any],
        observations: Sequence[AnyObservation],
        unlabelled: Sequence[AnyObservation],
        cache: BlockCache,
        pooled: bool = False,
        is_linear: bool = False,
    ) -> None:
        self._features = features
        self._people = np.unique([str(each.person) for each in observations], return_inverse=True)[1]
        people = int(self._people.max()) + 1
        budget = _pooled_budget(features, observations, cache, people) if pooled else _Budget(MOST_SAMPLES)
        means_will_do = pooled and is_linear and budget.share(len(observations)) == 1
        labelled = (cache.means if means_will_do else cache.blocks)(features, observations)
        self.blocks = by_block(labelled)
        self._unlabelled_count = len(unlabelled)

        parts = self._own_parts(labelled, budget)
        parts += self._augmented(observations, cache, budget.most_copies(own_rows=sum(map(len, parts))))
        parts.sort(key=lambda part: part.label)
        parts += _unlabelled_parts(cache.blocks(features, unlabelled), first_index=len(labelled))

        self._parts = parts
        sizes = list(map(len, parts))
        self.labels = np.repeat([part.label for part in parts], sizes)
        self._groups = np.repeat([part.observation for part in parts], sizes)
        self._is_copy = np.repeat([part.is_copies for part in parts], sizes)
        self._people_with_copies = {part.label for part in parts if part.is_copies}

    def rows(self, index: int) -> Array:
        """The training rows of one block, as a new array."""
        rows = np.empty((len(self.labels), self._parts[0].blocks[index].shape[1]), np.float32)
        # By person and observation. A person's own rows come before their copies.
        means: dict[int, dict[int, Array]] = {person: {} for person in self._people_with_copies}
        for part, place in zip(self._parts, split_like(rows, self._parts), strict=True):
            if part.is_copies:
                # Centre the copies on the person's mean, so that they add within-person variation without
                # pulling that mean toward the observation that they were made from.
                own = means[part.label]
                np.add(
                    part.blocks[index], np.mean([*own.values()], axis=0) - own[part.observation], out=place
                )
            else:
                place[:] = part.rows(index)
                if part.label in self._people_with_copies:
                    means[part.label][part.observation] = place.mean(axis=0)
        return rows

    def selection(self, is_kept: Array) -> Selection:
        """The rows that are left with only some of the labelled observations, and all unlabelled ones."""
        has_row = np.concatenate([is_kept, np.ones(self._unlabelled_count, bool)])[self._groups]
        kept = np.flatnonzero(has_row)
        labels = self.labels[kept]
        renumbered = np.unique(self._people[is_kept]).searchsorted(labels)
        renumbered[labels == UNLABELLED] = UNLABELLED
        people_with_copies = labels[self._is_copy[kept]]
        moved = np.intersect1d(self._people[~is_kept], people_with_copies)
        shifts = [self._shift(person, is_kept, kept) for person in moved]
        return Selection(kept, renumbered, self._groups[kept], shifts)

    def _shift(self, person: int, is_kept: Array, kept_rows: Array) -> Shift:
        """From the mean of all of a person's observations to the mean of those that are kept."""
        is_theirs = self.labels == person
        sources = np.flatnonzero(is_theirs & ~self._is_copy)
        observations, of_row, sizes = np.unique(
            self._groups[sources], return_inverse=True, return_counts=True
        )
        change = is_kept[observations] / is_kept[observations].sum() - 1 / len(observations)
        copies = np.flatnonzero((is_theirs & self._is_copy)[kept_rows])
        return Shift(copies, sources, weights=(change / sizes)[of_row])

    def ready_block(
        self, index: int, weight: float, matcher: Matcher, is_kept: Array | None = None
    ) -> BlockModel:
        """The model of a block that is matched as it is, from all labelled observations or some."""
        kept = slice(None) if is_kept is None else is_kept
        means = self.blocks[index].means[kept]
        likeness = 0 if self._features.has_known_scores else usual_likeness(means, self._people[kept])
        return matcher.ready_block(means.shape[1], weight, likeness)

    def _own_parts(self, labelled: list[Blocks], budget: _Budget) -> list[_Part]:
        """The observations that give rows. Where those are too many, each person has a bounded number."""
        people, mixings = group_members(self._people), budget.mixings(labelled)
        most_each = max(self._features.enough_recordings or len(labelled), 2 * budget.rows // len(people))
        return [
            _Part(labelled[index], person, index, mixings[index])
            for person, own in enumerate(people)
            for index in own[:most_each].tolist()
        ]

    def _augmented(
        self, observations: Sequence[AnyObservation], cache: BlockCache, most_copies: int
    ) -> list[_Part]:
        """The copies of as many observations as there is room for, spread evenly over the people.

        Within-person scatter is pooled, so the copies of some people serve all.
        """
        people = group_members(self._people)
        if len(people) == 1 or not most_copies:
            return []
        (first_copies,) = cache.augmented(self._features, observations[:1])
        if not first_copies:
            return []
        most_originals = most_copies // len(first_copies[0])
        few = [own for own in people if len(own) <= FEW_RECORDINGS]
        copied = [few[index] for index in spread_out(len(few), most_originals)]
        originals = [
            int(index) for own in copied for index in own[spread_out(len(own), most_originals // len(copied))]
        ]
        copies = cache.augmented(self._features, [observations[index] for index in originals])
        return [
            _Part(blocks, int(self._people[index]), index, is_copies=True)
            for index, blocks in zip(originals, copies, strict=True)
        ]


def _pooled_budget(
    features: Features[Any], observations: Sequence[AnyObservation], cache: BlockCache, people: int
) -> _Budget:
    (blocks,) = cache.blocks(features, observations[:1])
    products_a_pair = sum(block.shape[1] + PRODUCTS_OF_SOLVING for block in blocks)
    fewest_each = max(1, FEWEST_ROWS * people // len(observations))
    return _Budget(math.isqrt(USUAL_PRODUCTS // products_a_pair), averages=True, fewest_each=fewest_each)


def _unlabelled_parts(observations: list[Blocks], first_index: int) -> list[_Part]:
    mixings = _Budget(MOST_UNLABELLED).mixings(observations)
    return [
        _Part(blocks, UNLABELLED, first_index + index, mixings[index])
        for index, blocks in enumerate(observations)
    ]


@lru_cache(maxsize=256)
def _run_averager(samples: int, rows: int) -> Array:
    """The matrix that averages runs of neighbouring samples, of about equal lengths."""
    is_in_run = np.arange(rows)[:, None] == np.arange(samples) * rows // samples
    return np.asarray(is_in_run / is_in_run.sum(axis=1, keepdims=True), np.float32)


def _row_picker(samples: int, rows: int) -> Array:
    """The matrix that picks samples, spread evenly."""
    return np.asarray(spread_out(samples, rows)[:, None] == np.arange(samples), np.float32)
