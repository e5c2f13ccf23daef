"""The enrolled people as rows, and scoring probes against them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from idspace.arrays import Array, batches, split_like, squared_distances
from idspace.recognition.search import best_of, joined, top_inner_products

MOST_SCORES = 2**24  # held at once
DISTANCE_BATCH = 64  # probes, each of up to 64 samples


class References(ABC):
    """Each person's reference, which a matcher makes from their templates."""

    def __init__(self, references: Mapping[str, Array]) -> None:
        self.people = list(references)
        self.rows = np.concatenate(list(references.values()))
        self._bounds = np.cumsum([0, *map(len, references.values())])  # between people's rows

    @abstractmethod
    def scores(self, probes: Sequence[Array]) -> Array:
        """Each probe's score against each person, of shape (probes, people). Higher is more alike."""

    def of(self, person: str) -> Self:
        """The references of one person alone."""
        first, stop = self._bounds[self.columns[person] :][:2]
        return type(self)({person: self.rows[first:stop]})

    def best(self, probes: Sequence[Array], count: int) -> tuple[Array, Array]:
        """The columns and the scores of each probe's `count` best people, best first."""
        return joined(best_of(self.scores(batch), count) for batch in batches(probes, self.batch_size))

    @property
    def batch_size(self) -> int:
        """How many probes can be scored at once in bounded memory."""
        return max(1, MOST_SCORES // len(self.rows))

    @property
    def score_unit(self) -> float:
        """What scores must be divided by to be comparable with those of another model."""
        return 1.0

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each person's place in `people`."""
        return {person: column for column, person in enumerate(self.people)}


class MeanReferences(References):
    """One row for each person, whose inner product with a probe is the score."""

    def scores(self, probes: Sequence[Array]) -> Array:
        return np.asarray(np.concatenate(probes) @ self.rows.T)

    def best(self, probes: Sequence[Array], count: int) -> tuple[Array, Array]:
        return top_inner_products(np.concatenate(probes), self.rows, count)


class SampleReferences(References):
    """One row for each sample of each person."""

    def scores(self, probes: Sequence[Array]) -> Array:
        """Minus the root of equation 39 of the MAKSDA paper, so that one sample gives plain distance.

        That is the median, over the probe's samples, of the squared distance to the person's nearest sample.
        """
        rows = self.rows.astype(float)
        medians = []
        for batch in batches(probes, DISTANCE_BATCH):
            distances = squared_distances(np.concatenate(batch, dtype=float), rows)
            nearest = np.minimum.reduceat(distances, self._bounds[:-1], axis=1)
            medians += [np.median(own, axis=0) for own in split_like(nearest, batch)]
        return np.asarray(-np.sqrt(medians))

    @property
    def score_unit(self) -> float:
        """The spread of the references, since a distance has no scale of its own."""
        return float(np.sqrt(self.rows.var(axis=0).sum())) or 1.0
