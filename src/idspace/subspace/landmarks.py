"""Nystrom's approximation: the span of a few landmarks, with statistics streamed over all samples."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from idspace.arrays import Array, group_members, squared_distances
from idspace.subspace.eigen import whitener
from idspace.subspace.kernels import kernel_sum
from idspace.subspace.moments import Moments
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import Space

EXACT_UP_TO = 5_000  # samples
BATCH = 4_096


class LandmarkSpace(Space):
    """The span of the landmarks, which are also its nodes.

    `moments` are those of the samples' kernel values at the landmarks, and `gram` is the landmarks' own.
    """

    def __init__(self, moments: Moments, feature_map: Projection, gram: Array, labels: Array) -> None:
        mean, class_means, total = moments.statistics()
        self._mean = moments.origin + mean
        self._gram = gram
        self._feature_map = feature_map
        self._to_coordinates = whitener(gram)
        self.balanced = moments.balanced
        self.counts = moments.counts
        self.labels = labels
        self.means = class_means @ self._to_coordinates
        self.total = self._to_coordinates.T @ total @ self._to_coordinates
        self.variance = float(self.total.trace())

    @cached_property
    def nodes(self) -> Array:  # type: ignore[override]
        return np.asarray((self._gram - self._mean) @ self._to_coordinates)

    @cached_property
    def distances(self) -> Array:  # type: ignore[override]
        return squared_distances(self.nodes, self.nodes)

    def project(self, directions: Array) -> Projection:
        weights = self._to_coordinates @ directions
        return replace(self._feature_map, weights=weights, offset=-self._mean @ weights)


def automatic_count(samples: int, classes: int) -> int:
    return samples if samples <= EXACT_UP_TO else int(np.clip(3 * classes, 2_000, 4_000))


def landmark_space(
    samples: Array, labels: Array, shell: Projection, count: int, supervised: bool, balanced: bool
) -> Space:
    """Graphs in this space join the landmarks, which keep their labels."""
    groups = _landmark_groups(labels if supervised else np.full(len(labels), -1), count)
    basis = np.vstack([shell.scaling(samples[group]).mean(axis=0) for group in groups])
    shell = replace(shell, basis=basis)
    gram = kernel_sum(shell.kernels, basis, basis)
    moments = Moments(gram.mean(axis=0), balanced)
    moments.expect(labels)
    for start in range(0, len(samples), BATCH):
        batch = slice(start, start + BATCH)
        moments.add(kernel_sum(shell.kernels, shell.scaling(samples[batch]), basis), labels[batch])
    return LandmarkSpace(moments, shell, gram, labels[[group[0] for group in groups]])


def _landmark_groups(labels: Array, count: int) -> list[Array]:
    """Small random groups within a class, whose means span the class better than single samples do."""
    random = np.random.default_rng(0)
    groups = []
    for members in group_members(labels, random.permutation(len(labels))):
        share = max(1, round(count * len(members) / len(labels)))
        # Means of many would crowd at the centre of a class that is large and bent.
        size = 1 if labels[members[0]] < 0 or share > 50 else 8 if share > 4 else len(members)
        groups += np.array_split(members[: share * size], share)
    return [groups[index] for index in np.sort(random.permutation(len(groups))[:count])]
