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

# These bound time and memory. An exact fit holds several square matrices with a row for each sample.
EXACT_UP_TO = 5_000  # samples
BATCH_ROWS = 4_096

# These were chosen by comparing variants on the sets of docs/results.md.
MIN_LANDMARKS = 2_000
MAX_LANDMARKS = 4_000
LANDMARKS_PER_CLASS = 3
FEW_LANDMARKS = 4  # up to this many in a class, the landmarks average all its samples between them
MANY_LANDMARKS = 50  # above this many in a class, each landmark is one sample
SAMPLES_PER_LANDMARK = 8  # between those two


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


def automatic_count(n_samples: int, n_classes: int) -> int:
    """The number of landmarks for n_landmarks="auto". As many as there are samples means an exact fit."""
    if n_samples <= EXACT_UP_TO:
        return n_samples
    return int(np.clip(LANDMARKS_PER_CLASS * n_classes, MIN_LANDMARKS, MAX_LANDMARKS))


def landmark_space(
    samples: Array, labels: Array, feature_map: Projection, count: int, supervised: bool, balanced: bool
) -> Space:
    """The span of up to `count` landmarks. Each has the label of the samples that it is the mean of."""
    groups = _landmark_groups(labels if supervised else np.full(len(labels), -1), count)
    landmarks = np.vstack([feature_map.scaling(samples[group]).mean(axis=0) for group in groups])
    landmark_labels = labels[[group[0] for group in groups]]
    gram = kernel_sum(feature_map.kernels, landmarks, landmarks)

    moments = Moments(gram.mean(axis=0), balanced)
    moments.expect(labels)
    for start in range(0, len(samples), BATCH_ROWS):
        batch = slice(start, start + BATCH_ROWS)
        scaled = feature_map.scaling(samples[batch])
        moments.add(kernel_sum(feature_map.kernels, scaled, landmarks), labels[batch])
    return LandmarkSpace(moments, replace(feature_map, basis=landmarks), gram, landmark_labels)


def _landmark_groups(labels: Array, count: int) -> list[Array]:
    """Small random groups within a class, whose means span the class better than single samples do."""
    random = np.random.default_rng(0)
    groups = []
    for members in group_members(labels, random.permutation(len(labels))):
        n_groups = max(1, round(count * len(members) / len(labels)))
        unlabelled = labels[members[0]] < 0
        if unlabelled or n_groups > MANY_LANDMARKS:
            # Means would crowd at the centre of a large, curved class, or of a mix of classes.
            members = members[:n_groups]
        elif n_groups > FEW_LANDMARKS:
            members = members[: n_groups * SAMPLES_PER_LANDMARK]
        groups += np.array_split(members, n_groups)

    # Every class got at least one group, so there may be too many.
    kept = np.sort(random.permutation(len(groups))[:count])
    return [groups[index] for index in kept]
