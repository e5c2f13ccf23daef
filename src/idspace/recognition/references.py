"""Enrolled people as rows, and scoring probes against them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array, squared_distances
from idspace.recognition.search import best_of, top_inner_products


@dataclass(frozen=True)
class References:
    people: list[str]
    rows: Array  # one for each person, or with `starts` one for each of their samples
    starts: Array | None = None

    @classmethod
    def of(cls, people: dict[str, Array], nearest: bool) -> "References":
        starts = np.cumsum([0, *map(len, people.values())])[:-1] if nearest else None
        return cls(list(people), np.concatenate(list(people.values())), starts)

    def scores(self, probes: Sequence[Array]) -> Array:
        """(probes, people): a cosine, or minus a distance.

        That is equation 39 of the MAKSDA paper: the median, over the probe's samples, of the squared
        distance to the person's nearest sample. Its root is taken, so one sample gives plain distance.
        """
        if self.starts is None:
            return np.asarray(np.concatenate(probes) @ self.rows.T)
        rows, results = self.rows.astype(float), []
        for first in range(0, len(probes), 64):
            batch = probes[first : first + 64]
            nearest = np.minimum.reduceat(
                squared_distances(np.concatenate(batch, dtype=float), rows), self.starts, axis=1
            )
            results += [
                np.median(part, axis=0) for part in np.split(nearest, np.cumsum([len(p) for p in batch])[:-1])
            ]
        return np.asarray(-np.sqrt(results))

    def best(
        self, probes: Sequence[Array], count: int, scale: Array | None = None, shift: Array | None = None
    ) -> tuple[Array, Array]:
        """Indices and scores of each probe's `count` best people, after each person's `scale` and `shift`."""
        if self.starts is None and scale is None:
            return top_inner_products(np.concatenate(probes), self.rows, count)
        step = max(1, 2**24 // len(self.rows))
        batches = (self.scores(probes[first : first + step]) for first in range(0, len(probes), step))
        indices, scores = zip(
            *(best_of(s if scale is None else s * scale + shift, count) for s in batches), strict=True
        )
        return np.concatenate(indices), np.concatenate(scores)
